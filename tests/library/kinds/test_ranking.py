from itertools import permutations
from random import Random

import numpy as np
import pytest
from scipy.stats import kendalltau

from crowdqc_plugin.aggregation.rankings.crowd_ordering import ABILITIES, expected_distance
from crowdqc_plugin.aggregation.rankings.lists import some_pairs
from crowdqc_plugin.errors import CrowdqcError, MalformedAnswer
from crowdqc_plugin.kinds.ranking import Ranking
from library.kinds.value_crowds import by_person, item, question, votes

TAGS = '<List name="l" value="$l"/><Ranker name="q" toName="l">{}</Ranker>'
BUCKETS = TAGS.format('<Bucket name="good"/><Bucket name="bad"/>')
DATA = {"l": [{"id": "x"}, {"id": 2}]}


def test_crowd_ordering_gives_the_worked_example():
    # The example's 4312 gives each item's place, which as an order is c, d, b, a.
    answers = by_person(*([list(order)] for order in ("abcd", "abcd", "bacd", "cdba")))
    fit = Ranking(method="crowd-ordering").aggregate(answers, {})
    assert fit.labels == [list("abcd")]
    assert fit.worker_details["ability"] == pytest.approx([0.776, 0.776, 0.318, 0], abs=0.01)


def test_the_expected_distance_equals_that_by_enumeration():
    distance = ((np.array(list(permutations(range(6)))) - np.arange(6)) ** 2).sum(axis=1)
    weights = np.exp(-np.outer(ABILITIES, distance))
    assert expected_distance(6) == pytest.approx(weights @ distance / weights.sum(axis=1))


def test_crowd_ordering_refuses_partial_rankings():
    with pytest.raises(CrowdqcError, match="default method"):
        Ranking(method="crowd-ordering").aggregate(by_person([list("abc")], [list("ab")]), {})


@pytest.mark.parametrize("length", [1, 2, 5, 6, 17, 200])
def test_the_sampled_pairs_stand_for_all_the_pairs(length):
    weight = sum(batch[3].sum() for batch in some_pairs(np.array([length])))
    assert weight == pytest.approx(length * (length - 1) / 2, rel=0.01)


@pytest.mark.parametrize(("items", "shown", "people"), [(30, 4, 200), (1000, 1000, 5)])
def test_the_default_takes_partial_rankings_and_long_lists(items, shown, people):
    rng = Random(0)
    lists = (rng.sample(range(items), shown) for _ in range(people))
    orders = [[sorted(some, key=lambda x: rng.gauss(x, items / 10))] for some in lists]
    (label,) = Ranking().aggregate(by_person(*orders), {}).labels
    assert kendalltau(label, range(items))[0] > 0.88


@pytest.mark.parametrize("cell", [["b", "a"], "b|a", "b > a", '[{"ranker": {"rk": ["b", "a"]}}]'])
def test_every_spelling_of_an_order_is_one_label(cell):
    assert Ranking().parse(cell) == ["b", "a"]


@pytest.mark.parametrize("ids", [["x"], ["x", "2", "x"], ["x", "2", "z"]])
def test_a_result_must_hold_each_of_the_tasks_items_once(ids):
    kind = question(TAGS.format(""))
    assert kind.read(item(ranker={"q": ["2", "x"]}), DATA) == ["2", "x"]
    with pytest.raises(MalformedAnswer):
        kind.read(item(ranker={"q": ids}), DATA)


def test_a_fifth_of_the_pairs_may_be_swapped():
    assert Ranking().matches(list("baced"), list("abcde"))
    assert not Ranking().matches(list("cbade"), list("abcde"))
    assert Ranking().matches(list("ae"), list("abcde"))


def test_buckets_are_read_voted_on_and_written():
    kind = question(BUCKETS)
    untouched = kind.read(item(ranker={"_": ["x", "2"], "good": [], "bad": []}), DATA)
    sorted_out = kind.read(item(ranker={"_": [], "good": ["2"], "bad": ["x"]}), DATA)
    assert not kind.matches(untouched, sorted_out)
    rows = [(0, 0, untouched), *((task, w, sorted_out) for task in (0, 2) for w in (1, 2, 3))]
    fit = kind.aggregate(votes(rows), {2: [sorted_out]})
    assert fit.labels == [sorted_out, None, sorted_out]
    assert fit.credit[0] < 0.1
    assert kind.write(sorted_out, DATA)[0]["value"] == {
        "ranker": {"_": [], "good": ["2"], "bad": ["x"]}
    }
