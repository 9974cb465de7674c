import numpy as np
import pytest

from crowdqc_plugin.aggregation.hierarchy.steps import infer, levels_of
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.hierarchy import Hierarchy
from library.kinds.value_crowds import by_person, item, question, sample_crowd, votes

TAGS = """<Taxonomy name="q" toName="t">
<Choice value="Animal" alias="A"><Choice value="Cat"/><Choice value="Dog"/></Choice>
<Choice value="Plant"><Choice value="Fern"/></Choice></Taxonomy>"""


def test_the_steps_model_gives_the_worked_example():
    # Votes ax, ay and bx. Knowing 60% of two-way steps is passing 80% of them.
    task, nodes = np.zeros(3, int), np.array([[0, 2], [0, 3], [1, 4]])
    reach, _ = infer(levels_of(task, 1, nodes, np.full(6, 0.5)), task, np.full((3, 2), 0.6))
    assert reach[:, 1] == pytest.approx([0.360, 0.360, 0.225], abs=0.001)
    assert reach[2, 0] - reach[2, 1] == pytest.approx(0.056, abs=0.001)


@pytest.mark.parametrize(
    "cell", [["a", "b"], [["a", "b"]], "a > b", "a / b", "a|b", '[{"taxonomy": [["a", "b"]]}]']
)
def test_every_spelling_of_a_path_is_one_label(cell):
    assert Hierarchy().parse(cell) == ["a", "b"]


@pytest.mark.parametrize("cell", [[], [[]], ["a", ["b"]], ["a"] * 21])
def test_what_is_no_path_is_malformed(cell):
    with pytest.raises(MalformedAnswer):
        Hierarchy().parse(cell)


def test_a_path_must_follow_the_tree():
    assert question(TAGS).read(item(taxonomy=[["A", "Cat"]]), {}) == ["A", "Cat"]
    with pytest.raises(MalformedAnswer, match="Plant / Cat"):
        question(TAGS).read(item(taxonomy=[["Plant", "Cat"]]), {})


def test_the_label_is_a_full_path_with_the_deepest_certain_node_beside_it():
    kind, rows, _ = sample_crowd("hierarchy")
    shelves = ["Cookware", "Cookware", "Tableware"]
    rows += [(150, worker, ["Kitchen", shelf]) for worker, shelf in enumerate(shelves)]
    fit = kind.aggregate(votes(rows), {})
    assert fit.labels[150] == ["Kitchen", "Cookware"]
    assert fit.task_details["certain"][150] == ["Kitchen"]
    assert fit.task_details["certain"][0] == fit.labels[0]


def test_people_may_stop_at_an_inner_node():
    fit = question(TAGS).aggregate(by_person([["A"]], [["A"]], [["A", "Cat"]]), {})
    assert fit.labels == [["A"]]


def test_the_tolerance_forgives_the_last_steps_only():
    assert not Hierarchy().matches(["a", "x"], ["a", "y"])
    assert Hierarchy(tolerance=1).matches(["a"], ["a", "y"])
    assert not Hierarchy(tolerance=5).matches(["b", "y"], ["a", "y"])


def test_several_paths_are_a_set():
    kind, both = question(TAGS), [["A", "Cat"], ["Plant", "Fern"]]
    assert kind.read(item(taxonomy=both[::-1]), {}) == both
    assert not kind.matches(both[0], both)
    assert kind.aggregate(by_person(*[[both, both[0]]] * 3), {}).labels == [both, both[0]]
    rarely = [both, *[both[0]] * 20]
    assert kind.aggregate(by_person(*[rarely] * 3), {}).labels == rarely


def test_gold_with_several_paths_accepts_any_where_nobody_picks_several():
    assert Hierarchy().calibrated([["a"], ["b"]]).matches(["a"], [["a"], ["c"]])
