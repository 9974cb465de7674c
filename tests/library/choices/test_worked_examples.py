from dataclasses import replace

import numpy as np
import pytest

from crowdqc_plugin.aggregation.choices import fit_choices
from crowdqc_plugin.aggregation.choices.ballots import Ballots
from crowdqc_plugin.aggregation.choices.confidence_reports import Reports
from crowdqc_plugin.aggregation.choices.consensus import consensus
from crowdqc_plugin.aggregation.choices.hyper import hyper_questions
from crowdqc_plugin.aggregation.choices.matrices import spammer_scores
from crowdqc_plugin.aggregation.choices.open_set import OpenSet
from crowdqc_plugin.aggregation.choices.voting import iterative_trust, majority
from library.choices.crowds import accuracy, from_rows, from_sheets, simulated

TWO_GOOD_TWO_BAD = from_sheets("01200", "0120-", "12011", "20121")
TWO_EXPERTS = from_sheets("AAAA", "AAAA", "BBCD", "BCDB", "BDBC")


def near(expected):
    return pytest.approx(expected, abs=0.005)


def fit(answers, method, gold=None):
    return fit_choices(answers, gold or {}, method=method)


def test_majority_follows_the_two_bad_workers_on_the_last_task():
    found = fit(TWO_GOOD_TWO_BAD, "majority")
    assert "".join(found.labels) == "01201"
    assert found.confidence[4] == near(2 / 3)


def test_iterative_trust_flips_the_last_task_in_round_four():
    ballots = Ballots.of(TWO_GOOD_TWO_BAD, {}, ())
    first, third, fourth = (consensus(ballots, iterative_trust(ballots, n)) for n in (1, 3, 4))
    assert first.worker_details["vote_weight"] == near([0.467, 0.5, 0.333, 0.333])
    assert (third.labels[4], fourth.labels[4]) == ("1", "0")
    assert fourth.confidence[4] == near(0.578)
    assert "not settled after 4 rounds" in fourth.warnings[0]
    limit = fit(TWO_GOOD_TWO_BAD, "iterative-trust")
    assert limit.worker_details["vote_weight"] == near([1, 1, 0, 0])


def test_dawid_skene_sides_with_the_good_worker():
    found = fit(TWO_GOOD_TWO_BAD, "dawid-skene")
    assert "".join(found.labels) == "01200"
    assert found.probabilities[4] == near([0.879, 0.071, 0.050])


def test_one_coin_reaches_a_point_where_accuracies_and_chances_explain_each_other():
    found = fit(TWO_GOOD_TWO_BAD, "one-coin")
    assert "".join(found.labels) == "01200"
    a, _, x, y = found.worker_details["accuracy"]
    assert a == near((found.probabilities[range(5), [0, 1, 2, 0, 0]].sum() + 1) / 6.5)
    odds = np.array([2 * a / (1 - a), 4 * x * y / (1 - x) / (1 - y), 1])
    assert found.probabilities[4] == near(odds / odds.sum())


def test_glad_gives_the_bad_workers_negative_ability():
    found = fit(TWO_GOOD_TWO_BAD, "glad")
    assert "".join(found.labels) == "01200"
    assert found.worker_details["ability"] == near([1.146, 1.135, -0.593, -0.593])
    assert found.probabilities[4, 0] == near(0.995)


def test_one_vote_that_is_perfect_on_gold_outweighs_two_that_are_not():
    answers = from_sheets("000011111-", "000111100-", "100001110-", "---------1", "---------1")
    found = fit(answers, "gold-weighted", {task: [str(task // 4)] for task in range(8)})
    assert found.probabilities[8, 1] == near(0.556)
    assert found.labels[9] == "1", "with no tested voter, the majority decides"


@pytest.mark.parametrize("size", [2, 3])
def test_hyper_questions_find_two_experts_among_five(size):
    ballots = Ballots.of(TWO_EXPERTS, {}, ())
    assert "".join(fit(TWO_EXPERTS, "majority").labels) == "BAAA"
    assert "".join(consensus(ballots, hyper_questions(ballots, majority, size)).labels) == "AAAA"


@pytest.mark.parametrize("method", ["hyper-mv", "hyper-glad"])
def test_hyper_questions_shrink_to_fit_four_tasks(method):
    assert "".join(fit(TWO_EXPERTS, method).labels) == "AAAA"


@pytest.mark.parametrize("method", ["hyper-mv", "hyper-glad"])
def test_hyper_questions_beat_the_majority_when_nobody_answered_everything(method):
    answers, truth = simulated([0.95] * 4 + [0] * 20, tasks=60, overlap=19, classes=4)
    assert accuracy(fit(answers, method), truth) > accuracy(fit(answers, "majority"), truth) + 0.15


def test_one_confident_vote_outweighs_two_unsure_ones():
    answers = from_rows([(0, 0, 1), (0, 1, 0), (0, 2, 0)], confidence=[1, 0, 0])
    right = np.eye(2, dtype=bool)[:, :, None].repeat(3, axis=2)
    reports = Reports(Ballots.of(answers, {}, ()), answers.confidence)
    odds = np.exp(reports.score(np.where(right, 0.7, 0.3), np.where(right, 0.8, 0.4)))[:, 0]
    assert odds[1] / odds.sum() == near(0.885)


@pytest.mark.parametrize("method", ["confidence-reports", "auto"])
def test_telling_reports_raise_accuracy(method):
    answers, truth = simulated([0.4] * 12, tasks=1500, overlap=5)
    right = np.array(answers.label.cells()) == truth[answers.task]
    reports = (np.random.default_rng(1).random(len(right)) < np.where(right, 0.8, 0.3)) * 1.0
    reports[::10] = np.nan
    with_reports = fit(replace(answers, confidence=reports), method)
    assert accuracy(with_reports, truth) > accuracy(fit(answers, method), truth) + 0.02


def test_an_open_set_keeps_a_chance_for_an_answer_that_nobody_gave():
    answers = from_rows([(0, 0, 7), (0, 1, 7), (0, 2, 9)])
    model = OpenSet(replace(Ballots.of(answers, {}, ()), open_set=True))
    assert model.chances(np.array([0.5]), np.ones(3)) == near([0.031, 0.646, 0.323])


def test_the_open_set_model_learns_who_errs():
    answers, truth = simulated([0.9] * 5 + [0.2] * 5, tasks=300, overlap=3, classes=500)
    found = fit(answers, "open-set")
    errors = found.worker_details["error_factor"]
    assert max(errors[:5]) < min(errors[5:])
    assert accuracy(found, truth) > accuracy(fit(answers, "majority"), truth) + 0.1


def test_the_binary_spammer_score_is_informedness_squared():
    confusion = np.array([[0.8, 0.2], [0.3, 0.7]])[:, :, None]
    assert spammer_scores(confusion) == near([(0.8 + 0.7 - 1) ** 2])
    assert spammer_scores(np.eye(4)[:, :, None]) == near([1])


def test_someone_who_always_gives_the_common_class_ranks_last_despite_high_accuracy():
    answers, _ = simulated([0.9, 0.8, 0.7, 0.6, 0], common=0.85, habit=[-1, -1, -1, -1, 0])
    details = fit(answers, "spammer-score").worker_details
    assert details["spammer_rank"] == [1, 2, 3, 4, 5]
    assert details["spammer_score"][4] < 0.01
    assert details["accuracy"][4] > 0.8


def test_two_who_give_one_answer_to_everything_do_not_decide_the_hyper_questions():
    answers, truth = simulated([0.9] * 60, tasks=300, overlap=5)
    rows = list(zip(answers.task, answers.worker, answers.label.cells(), strict=True))
    answers = from_rows(rows + [(task, worker, 0) for task in range(300) for worker in (60, 61)])
    assert accuracy(fit(answers, "hyper-mv"), truth) > 0.95, "the two alone would score a half"
