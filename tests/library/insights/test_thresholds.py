import numpy as np
import pytest

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.insights.thresholds import Goal, calibrate, threshold_curve, yes_share

SCORES, GOLD = np.array([0.9, 0.8, 0.7, 0.6, 0.55, 0.2]), np.array([1, 1, 0, 1, 0, 0], bool)


def test_the_curves_equal_the_worked_example():
    curve = threshold_curve(SCORES, GOLD)
    assert curve.thresholds.tolist() == [np.inf, *SCORES]
    assert (curve.accuracy * 6).round().tolist() == [3, 4, 5, 4, 5, 4, 3]
    assert (curve.roc_area, curve.average_precision) == pytest.approx((0.889, 0.917), abs=0.001)
    assert np.isnan(curve.precision[0])


@pytest.mark.parametrize(
    ("goal", "threshold"),
    [
        (Goal(), 0.6),
        (Goal("cost", false_alarm_cost=5), 0.8),
        (Goal("cost", miss_cost=5), 0.6),
        (Goal("miss_rate", miss_rate=0), 0.6),
        (Goal("miss_rate", miss_rate=1 / 3), 0.8),
    ],
)
def test_the_threshold_meets_the_goal(goal, threshold):
    found = calibrate(SCORES, GOLD, goal)
    assert found.threshold == threshold
    assert found.apply(np.array([threshold, threshold - 0.01, np.nan])).tolist() == [1, 0, 0]


def test_the_roc_area_counts_ties_as_half():
    random = np.random.default_rng(0)
    scores, truth = random.integers(0, 4, 60) / 3, random.random(60) < 0.4
    duels = np.sign(scores[truth][:, None] - scores[~truth]) / 2 + 0.5
    assert threshold_curve(scores, truth).roc_area == pytest.approx(duels.mean())


def test_cross_validation_does_not_flatter_scores_that_are_noise():
    random, truth = np.random.default_rng(0), np.arange(40) < 20
    fits = [calibrate(random.random(40), truth, Goal()) for _ in range(60)]
    assert np.mean([fit.curve.accuracy[fit.place] for fit in fits]) > 0.57
    assert np.mean([fit.accuracy for fit in fits]) == pytest.approx(0.5, abs=0.03)


def test_cross_validation_ignores_row_order():
    random = np.random.default_rng(1)
    scores, truth = random.random(50).round(1), random.random(50) < 0.5
    forth, back = calibrate(scores, truth, Goal()), calibrate(scores[::-1], truth[::-1], Goal())
    assert (forth.accuracy, forth.miss_rate) == (back.accuracy, back.miss_rate)


def test_gold_of_one_class_is_refused():
    with pytest.raises(CrowdqcError, match="both classes"):
        calibrate(SCORES, np.ones(6, bool), Goal())


@pytest.mark.parametrize("goal", [{"aim": "luck"}, {"miss_cost": 0}, {"miss_rate": 5}])
def test_an_impossible_goal_is_refused(goal):
    with pytest.raises(CrowdqcError):
        Goal(**goal)


def test_the_score_is_the_weighted_share_of_yes_votes(answers_of):
    shares = yes_share(answers_of(["y-", "y-", "n-"]), "y", np.array([0.9, 0.8, 0.75]))
    np.testing.assert_allclose(shares, [0.694, np.nan], atol=0.001)
