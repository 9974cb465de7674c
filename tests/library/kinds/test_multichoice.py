from random import Random

import pytest

from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.multichoice import Multichoice
from library.kinds.value_crowds import item, question, votes

TAGS = """<Choices name="q" toName="t" choice="multiple" {}>
<Choice value="m1" alias="ALIAS1"/><Choice value="m2"/></Choices>"""


@pytest.mark.parametrize(
    "cell",
    [
        ["y", "x"],
        ("x", "y", "x"),
        "y|x",
        " x | y ",
        '["y","x"]',
        "['x', 'y']",
        '{"choices":["y","x"]}',
    ],
)
def test_every_spelling_of_a_set_is_one_label(cell):
    assert Multichoice().parse(cell) == ["x", "y"]


def test_a_lone_name_is_a_set_of_one():
    assert Multichoice().parse("Food, drink") == ["Food, drink"]
    assert Multichoice().parse("[music]") == ["[music]"]


@pytest.mark.parametrize("cell", ['["x", "y', [["x"]], [None], [float("nan")], {"x": 1}])
def test_what_is_no_list_of_names_is_malformed(cell):
    with pytest.raises(MalformedAnswer):
        Multichoice().parse(cell)


def test_results_use_aliases():
    kind = question(TAGS.format(""))
    assert kind.read(item(choices=["m2", "ALIAS1"]), {}) == ["ALIAS1", "m2"]


def test_no_tick_is_an_answer_unless_one_is_required():
    assert question(TAGS.format("")).read([], {}) == []
    assert question(TAGS.format('required="true"')).read([], {}) is None


def test_one_slip_in_four_passes_by_default():
    assert Multichoice().matches(list("abc"), list("abcd"))
    assert not Multichoice().matches(list("ab"), list("abc"))
    assert not Multichoice(tolerance=0).matches(list("abc"), list("abcd"))


def test_each_persons_miss_and_false_alarm_rates_are_found():
    rng, people = Random(0), [(0.5, 0.01), (0.05, 0.2), (0.1, 0.02), (0.3, 0.05)]
    rows = []
    for task in range(400):
        truth = rng.sample(range(8), 2)
        for worker, (miss, alarm) in enumerate(people):
            odds = [1 - miss if option in truth else alarm for option in range(8)]
            rows.append((task, worker, [o for o, p in enumerate(odds) if rng.random() < p]))
    found = Multichoice().aggregate(votes(rows), {}).worker_details
    assert found["miss_rate"] == pytest.approx([miss for miss, _ in people], abs=0.05)
    assert found["false_alarm_rate"] == pytest.approx([alarm for _, alarm in people], abs=0.02)


def test_a_lone_tick_counts_in_a_crowd_that_misses_much_and_invents_nothing():
    rng = Random(0)
    truths = [sorted(rng.sample(range(10), 2)) for _ in range(300)]
    rows = [
        (task, worker, [option for option in truth if rng.random() < 0.5])
        for task, truth in enumerate(truths)
        for worker in range(3)
    ]
    rows += [(300, 0, [4]), (300, 1, []), (300, 2, [])]
    assert Multichoice().aggregate(votes(rows), {}).labels[300] == [4]
    assert Multichoice(method="majority").aggregate(votes(rows), {}).labels[300] == []
