from dataclasses import replace

import numpy as np
import pytest

from crowdqc_plugin.aggregation.choices import fit_choices
from crowdqc_plugin.answers import Column
from crowdqc_plugin.assessment import STATUSES, assess
from crowdqc_plugin.kinds.choice import Choice
from crowdqc_plugin.rules import Rules
from library.choices.crowds import accuracy, from_rows, from_sheets, gold_of, simulated

MIXED = np.linspace(0.2, 0.95, 20)
CROWDS = {
    "equals": {"knowledge": [0.55] * 100},
    "mixed": {"knowledge": MIXED, "overlap": 3, "classes": 3},
    "half spammers": {"knowledge": [0.85, 0] * 10},
    "few experts": {"knowledge": [0.9] * 4 + [0.05] * 16, "overlap": 12, "classes": 4},
    "one stock answer": {"knowledge": [0.7, 0.7, 0] * 7, "habit": [-1, -1, 0] * 7, "classes": 3},
    "leaning both ways": {"knowledge": [0.5] * 20, "habit": [0, 1] * 10, "overlap": 3},
    "a rare class": {"knowledge": MIXED, "common": 0.9, "overlap": 3},
    "two votes": {"knowledge": MIXED, "overlap": 2},
    "many classes": {"knowledge": MIXED, "classes": 300, "overlap": 3},
}
crowds = pytest.mark.parametrize("name", CROWDS)


@crowds
def test_it_is_never_a_point_below_the_majority(name):
    answers, truth = simulated(tasks=2000, **CROWDS[name])
    plain = fit_choices(answers, {}, method="majority")
    assert accuracy(fit_choices(answers, {}), truth) >= accuracy(plain, truth) - 0.01


@pytest.mark.parametrize("name", ["half spammers", "few experts", "one stock answer", "two votes"])
def test_it_is_well_above_the_majority_where_people_differ(name):
    answers, truth = simulated(**CROWDS[name])
    plain = fit_choices(answers, {}, method="majority")
    assert accuracy(fit_choices(answers, {}), truth) > accuracy(plain, truth) + 0.05


@crowds
def test_gold_does_no_harm_and_makes_confidence_honest(name):
    answers, truth = simulated(tasks=2000, **CROWDS[name])
    found = fit_choices(answers, gold_of(truth, 150))
    right, stated = (np.array(found.labels) == truth)[150:], found.confidence[150:]
    without = (np.array(fit_choices(answers, {}).labels) == truth)[150:]
    assert right.mean() >= without.mean() - 0.005
    assert abs(stated.mean() - right.mean()) < 0.05
    assert np.mean((stated - right) ** 2) < right.var()


def test_gold_exposes_mistakes_that_everyone_shares():
    answers, truth = simulated([0.9] * 10)
    misleading = np.random.default_rng(1).random(len(truth)) < 0.2
    truth = np.where(misleading, 1 - truth, truth)
    assert fit_choices(answers, {}).confidence.mean() > 0.95
    assert fit_choices(answers, gold_of(truth, 150)).confidence[150:].mean() < 0.87


def test_single_votes_are_as_sure_as_their_authors_were_right_on_gold():
    answers, truth = simulated([0.9, 0.4], overlap=2)
    answers = answers.take((answers.task < 60) | (answers.task % 2 == answers.worker))
    stated = fit_choices(answers, gold_of(truth, 60)).confidence[60:]
    assert stated[0::2].mean() == pytest.approx(0.95, abs=0.08)
    assert stated[1::2].mean() == pytest.approx(0.7, abs=0.08)


def test_a_strangers_lone_vote_is_doubted_in_a_perfect_crowd():
    sheet = "a" * 300 + "b" * 3
    found = fit_choices(from_sheets(sheet, sheet, sheet, "-" * 303 + "a"), {})
    assert found.confidence[0] > 0.99
    assert found.confidence[-1] <= 0.9 + 1e-9


@pytest.mark.parametrize("history", ["ab" * 10, "a" * 20, "aaaab" * 20, "abc" * 3])
@pytest.mark.parametrize("disputes", [1, 3])
def test_two_equally_trusted_people_who_disagree_tie(history, disputes):
    answers = from_sheets(history + "a" * disputes, history + "b" * disputes)
    status = assess(Choice(), answers, {}, Rules()).status
    assert [STATUSES[code] == "tie" for code in status] == [False] * len(history) + [
        True
    ] * disputes


def test_the_person_with_the_better_gold_record_wins_a_dispute():
    gold = {task: ["ab"[task % 2]] for task in range(10)}
    found = fit_choices(from_sheets("ab" * 5 + "b", "abba" * 2 + "ab" + "a"), gold)
    assert (found.labels[-1], found.tied[-1]) == ("b", False)


def test_any_accepted_gold_label_counts_as_right():
    answers = from_sheets("a" * 20 + "x", "b" * 20 + "y", "c" * 20 + "z")
    found = fit_choices(answers, {task: ["a", "b"] for task in range(20)})
    chance = dict(zip(found.classes, found.probabilities[-1], strict=True))
    assert chance["x"] == pytest.approx(chance["y"], abs=0.02)
    assert chance["y"] > 2 * chance["z"]


def test_an_answer_earns_no_credit_from_its_own_vote():
    answers, _ = simulated([0.95] * 3 + [0], tasks=400, overlap=4)
    rows = zip(answers.task, answers.worker, answers.label.cells(), strict=True)
    found = fit_choices(from_rows([*rows, (400, 0, 1), (400, 3, 0)]), {})
    assert found.confidence[400] > 0.9
    assert found.credit[-2] == pytest.approx(0.5, abs=0.12), "only a guesser checks the expert"
    assert found.credit[-1] < 0.1


def test_a_models_predictions_help_as_one_more_annotator():
    answers, truth = simulated([0.5] * 10, overlap=2)
    predicted = np.where(np.random.default_rng(1).random(len(truth)) < 0.92, truth, 1 - truth)
    rows = list(zip(answers.task, answers.worker, answers.label.cells(), strict=True))
    rows += [(task, 10, label) for task, label in enumerate(predicted.tolist())]
    assert accuracy(fit_choices(from_rows(rows), {}), truth) > 0.9


@pytest.mark.parametrize("name", ["mixed", "a rare class", "one stock answer", "many classes"])
def test_warm_refits_end_where_a_cold_fit_does(name):
    answers, truth = simulated(tasks=600, **CROWDS[name])
    gold, arrival = gold_of(truth, 20), np.random.default_rng(0).random(len(answers))
    warm = None
    for now in np.linspace(0, 1, 25):
        warm = fit_choices(answers.take(arrival <= now), gold, start=warm)
    cold = fit_choices(answers, gold)
    assert np.mean(np.array(warm.labels) == cold.labels) > 0.985
    assert np.abs(warm.confidence - cold.confidence).mean() < 0.01


def test_a_warm_start_survives_new_people_classes_and_tasks():
    start = fit_choices(from_sheets("bcb", "bcc"), {})
    grown = [("bcb", "bcc", "bcc"), ("bcb", "bcc", "acc"), ("bcbb", "bccb", "bcc-")]
    for answers in (from_sheets(*sheets) for sheets in grown):
        assert fit_choices(answers, {}, start=start).labels[:3] == ["b", "c", "c"]


def test_a_cold_fit_repeats_exactly():
    answers, truth = simulated(**CROWDS["mixed"])
    one, other = (fit_choices(answers, gold_of(truth, 10)) for _ in range(2))
    assert (one.probabilities == other.probabilities).all()


def test_renaming_the_classes_changes_no_confidence():
    answers, _ = simulated(**CROWDS["mixed"])
    renamed = replace(answers, label=Column(answers.label.codes, ["z", "x", "y"]))
    assert fit_choices(renamed, {}).confidence == pytest.approx(fit_choices(answers, {}).confidence)


def test_large_jobs_take_a_faster_road_to_the_same_result(monkeypatch):
    answers, truth = simulated(**CROWDS["mixed"])
    small = fit_choices(answers, gold_of(truth, 10))
    monkeypatch.setattr("crowdqc_plugin.aggregation.choices.matrices.MOST_GATHERED", 0)
    assert fit_choices(answers, gold_of(truth, 10)).probabilities == pytest.approx(
        small.probabilities
    )


@pytest.mark.parametrize("truths", ["aa", "ab"])
def test_thousands_of_agreeing_votes_leave_no_doubt(truths):
    found = fit_choices(from_sheets(*[truths] * 2900, *["cc"] * 100), {})
    assert found.confidence.min() > 0.999


def test_three_agreeing_votes_from_a_crowd_that_seldom_differs_are_sure():
    answers, truth = simulated([0.94] * 10, overlap=3)
    found = fit_choices(answers, {})
    sure = found.confidence > 0.99
    assert sure.mean() > 0.85
    assert np.mean((np.array(found.labels) == truth)[sure]) > 0.99


@pytest.mark.parametrize(
    ("people", "habit"),
    [([0.45] * 100, None), ([0.45] * 100, [0, 1] * 50), ([0.3] * 60, [0, 1] * 30)],
)
def test_a_few_answers_each_from_equals_do_not_put_it_a_point_below_the_majority(people, habit):
    crowd = {"tasks": 300, "overlap": 3, "habit": habit}
    gains = []
    for answers, truth in (simulated(people, seed=seed, **crowd) for seed in range(10)):
        plain = fit_choices(answers, {}, method="majority")
        gains.append(accuracy(fit_choices(answers, {}), truth) - accuracy(plain, truth))
    assert np.mean(gains) > -0.01
