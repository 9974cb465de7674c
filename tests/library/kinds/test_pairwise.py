import pytest

from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.pairwise import Pairwise
from crowdqc_plugin.simulation.samples.pairwise import LIGHTEST_FIRST
from library.kinds.value_crowds import by_person, item, question, sample_crowd, votes

TAGS = '<Text name="u" value="$other"/><Pairwise name="q" toName="t,u"/>'


def wins(*pairs):
    return [{"winner": winner, "loser": loser} for winner, loser in pairs]


def row(label):
    return Pairwise().parse({"left": "b", "right": "a", "label": label})


def test_crowd_bt_gives_the_worked_example():
    answers = by_person(*[wins("ab", "bc", "ac")] * 2, wins("ba", "cb", "ac"))
    fit = Pairwise(method="crowd-bt").aggregate(answers, {})
    assert fit.tables["items"]["item"] == ["a", "b", "c"]
    assert fit.tables["items"]["score"] == pytest.approx([1.475, 0, -1.475], abs=0.01)
    assert fit.worker_details["reliability"] == pytest.approx([0.815, 0.815, 0.572], abs=0.01)
    assert fit.labels == wins("ab", "bc", "ac")


def test_a_row_names_its_winner_or_its_side():
    assert [row("a"), row("Right"), row("left")] == wins("ab", "ab", "ba")
    with pytest.raises(MalformedAnswer, match="neither"):
        row("c")


def test_a_draw_is_half_a_win_each_way():
    items = Pairwise().aggregate(by_person([row("tie")], [row("a")]), {}).tables["items"]
    assert (items["item"], items["wins"]) == (["a", "b"], [1.5, 0.5])


def test_on_a_form_the_items_are_the_task_data_and_the_result_points_at_itself():
    kind, data = question(TAGS), {"text": "x", "other": "y"}
    assert [kind.read(item(selected="right"), data)] == wins("yx")
    assert kind.write(*wins("yx"), data) == [
        {"from_name": "q", "to_name": "q", "type": "pairwise", "value": {"selected": "right"}}
    ]


def test_either_side_is_right_when_both_show_the_same():
    kind, data = question(TAGS), {"text": "x", "other": "x"}
    left, right = (kind.read(item(selected=side), data) for side in ("left", "right"))
    assert kind.matches(left, right)
    assert kind.aggregate(by_person([left], [right]), {}).confidence[0] == 1


@pytest.mark.parametrize("careless", [2, 5])
def test_guessers_never_turn_a_clear_order_round(careless):
    kind, rows, truths = sample_crowd("pairwise", tasks=600, careless=careless)
    fit = kind.aggregate(votes(rows), {})
    assert fit.tables["items"]["item"] == list(LIGHTEST_FIRST[::-1])
    assert sum(map(kind.matches, fit.labels, truths)) > 0.97 * 600


def test_votes_outweigh_an_order_that_they_contradict():
    fit = Pairwise().aggregate(by_person(*[wins("ab", "bc", "ca")] * 3), {})
    assert fit.labels == wins("ab", "bc", "ca")


def test_items_that_no_comparison_connects_are_warned_of():
    fit = Pairwise().aggregate(by_person(wins("ab", "cd")), {})
    assert "2 groups" in fit.warnings[0]
