import numpy as np
import pytest

from crowdqc_plugin import Campaign, CrowdqcError
from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.assessment import assess
from crowdqc_plugin.budget import requallo
from crowdqc_plugin.budget.plan import fresh_plan, plan_work
from crowdqc_plugin.budget.tallies import count_votes, reliability
from crowdqc_plugin.kinds.choice import Choice
from crowdqc_plugin.rules import POLICIES, Rules
from crowdqc_plugin.trust.estimate import Trust

RATIO_3 = Rules(policy="requallo-ratio", requirement=3)


def question(*tasks):
    """Each task is a string of votes, with one place for each worker."""
    rows = [(t, w, vote) for t, votes in enumerate(tasks) for w, vote in enumerate(votes)]
    task, worker, label = zip(*rows, strict=True)
    size = max(map(len, tasks))
    answers = Answers(
        range(len(tasks)), range(size), np.array(task), np.array(worker), Column.of(label)
    )
    return assess(Choice(classes=("y", "n")), answers, {}, Rules())


def plan(rules, *tasks, trusts=None):
    mean = np.array(trusts or [0.8] * max(map(len, tasks)))
    return plan_work([question(*tasks)], Trust(mean, mean, mean, mean > 0, mean < 0), rules)


def test_fixed_overlap_buys_the_same_number_for_every_task_and_the_emptiest_first():
    found = plan(Rules(policy="fixed", overlap=3), "", "y", "yy", "yny", "yyyy")
    assert found.wanted.tolist() == [3, 2, 1, 0, 0]
    assert found.priority[0] > found.priority[1] > found.priority[2]


def test_dynamic_judgments_ask_again_at_a_confidence_of_0_694():
    trusts = [0.9, 0.8, 0.75]
    ahead, _, total = count_votes(question("yyn"), np.array(trusts))
    assert ahead / total == pytest.approx([0.694], abs=0.001)
    found = plan(Rules(policy="dynamic"), "yyn", "yyy", "y", trusts=trusts)
    assert found.wanted.tolist() == [1, 0, 2]


def test_dynamic_judgments_stop_at_the_cap():
    assert plan(Rules(policy="dynamic"), "ynynynyn", "ynynynyny").wanted.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("policy", "requirement", "votes_for"),
    [
        ("requallo-test", 0.2, [3, 4, 6, 7]),
        ("requallo-test", 0.1, [4, 6, 7, 9]),
        ("requallo-test", 0.05, [5, 7, 9, 10]),
        ("requallo-ratio", 4, [3, 4, 8, 12]),
        ("requallo-count", 5, [5, 4, 3, 4]),
    ],
)
def test_requallo_requirements(policy, requirement, votes_for):
    against = np.arange(4.0)
    totals = requallo.total_to_win(against, Rules(policy=policy, requirement=requirement))
    assert (totals - against).tolist() == votes_for


def test_requallo_expected_completeness_matches_the_worked_example():
    found = requallo.completeness(np.array([3.0, 2, 1, 1, 0]), np.array([1.0, 1, 1, 2, 0]), RATIO_3)
    assert found == pytest.approx([1, 0.71875, 0.5, 0.71875, 0])


def test_requallo_prefers_two_to_one_over_a_tie():
    found = plan(RATIO_3, "yyyn", "yyn", "yn")
    assert found.priority == pytest.approx([0, 0.281, 0.219], abs=0.001)
    assert found.wanted[0] == 0


def test_requallo_finishes_tasks_before_it_starts_more():
    campaign = Campaign("abcd", "yn", budget=7, policy="requallo-ratio", requirement=3)
    bought = []
    for worker in range(8):
        if task := campaign.next_task(worker):
            campaign.record(task, worker, "y")
            bought.append(task)
    assert [bought.count(task) for task in "abcd"] == [3, 3, 1, 0]


def test_reliability_makes_a_vote_at_80_percent_worth_0_6_and_turns_a_liar_round():
    votes = question("yyn")
    ahead, behind, _ = count_votes(votes, reliability(votes, np.array([0.8, 1, 0.3])))
    assert (ahead[0], behind[0]) == pytest.approx((0.6 + 1 + 0.4, 0))


def test_reliability_asks_more_of_weaker_people_and_the_same_of_perfect_ones():
    rules = Rules(policy="requallo-ratio", reliability=True)
    assert plan(rules, "yyy", "n", trusts=[1, 1, 1]).wanted[0] == 0
    assert plan(rules, "yyy", "n", trusts=[0.8, 0.8, 0.8]).wanted[0] == 2


def test_with_more_classes_requallo_holds_the_leader_against_its_nearest_rival():
    found = plan(RATIO_3, "aaabc", "aaabb", "aab", "aabc")
    assert (found.wanted > 0).tolist() == [False, True, True, True]
    assert found.priority[2] == found.priority[3]


@pytest.mark.parametrize("policy", POLICIES)
def test_a_new_task_is_planned_as_a_fit_would_plan_it(policy):
    rules = Rules(policy=policy)
    found = plan(rules, "", "yn")
    assert (found.priority[0], found.wanted[0]) == fresh_plan(rules)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"policy": "best"}, "Unknown policy"),
        ({"policy": "requallo-ratio", "requirement": 1}, "ratio"),
        ({"policy": "requallo-test", "requirement": 5}, "test level"),
        ({"max_answers": 2.5}, "whole number"),
        ({"target_confidence": "high"}, "target_confidence"),
        ({"pause_risk": float("nan")}, "pause_risk"),
        ({"mistake_costs": {"a": 3}}, "shape"),
        ({"mistake_costs": {"a": {"b": -1}}}, "labelling 'a' as 'b'"),
        ({"mistake_costs": {"a": {"a": 1}}}, "no mistake"),
    ],
)
def test_bad_rules_name_their_cause(settings, cause):
    with pytest.raises(CrowdqcError, match=cause):
        Rules(**settings)
