import numpy as np
import pytest

from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.assessment import assess
from crowdqc_plugin.kinds.choice import Choice
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.estimate import Evidence, estimate_trust, standing


def on_gold(passed, seen):
    none = np.zeros(len(passed))
    return Evidence(np.array(passed, float), np.array(seen, float), none, none)


def coverage(trust, accuracy):
    return ((trust.low <= accuracy) & (accuracy <= trust.high))[trust.proven].mean()


def test_intervals_from_gold_hold_the_true_accuracy_nine_times_in_ten():
    rng = np.random.default_rng(0)
    accuracy, seen = rng.uniform(0.3, 0.99, 5000), rng.integers(0, 100, 5000)
    assert (
        0.88
        <= coverage(estimate_trust(on_gold(rng.binomial(seen, accuracy), seen)), accuracy)
        <= 0.93
    )


@pytest.mark.parametrize(("classes", "overlap"), [(2, 2), (2, 3), (2, 7), (4, 3)])
def test_agreement_alone_gives_unbiased_trust_and_honest_intervals(classes, overlap):
    rng, people = np.random.default_rng(0), 150
    size = 80 * people // overlap
    accuracy = np.where(rng.random(people) < 0.15, 1 / classes, rng.uniform(0.65, 0.97, people))
    task = np.repeat(np.arange(size), overlap)
    worker = np.sort(rng.random((size, people)).argsort(axis=1)[:, :overlap]).ravel()
    slip = (rng.random(len(task)) > accuracy[worker]) * rng.integers(1, classes, len(task))
    given = Column((rng.integers(classes, size=size)[task] + slip) % classes, range(classes))
    answers = Answers(range(size), range(people), task, worker, given)
    trust = estimate_trust(assess(Choice(), answers, {}, Rules()).evidence)
    assert coverage(trust, accuracy) >= 0.88
    assert abs((trust.mean - accuracy).mean()) < 0.03
    assert (trust.high - trust.low).mean() < 0.3


def test_thin_evidence_is_unproven_and_only_a_clear_gap_is_at_risk():
    trust = estimate_trust(on_gold([0, 3, 0, 45, 46, 44, 8, 25], [0, 3, 3, 50, 50, 50, 10, 50]))
    found = list(map(standing, trust.proven, trust.at_risk))
    assert found == ["unproven"] * 3 + ["trusted"] * 4 + ["at_risk"]
    assert ((trust.low >= 0) & (trust.low <= trust.mean) & (trust.mean <= trust.high)).all()


def test_nobody_at_all_gives_empty_columns():
    assert estimate_trust(on_gold([], [])).mean.size == 0


def test_nobody_who_is_surely_wrong_more_often_than_right_is_trusted_on_a_choice():
    task, worker = np.divmod(np.arange(300), 3)
    answers = Answers(range(100), range(3), task, worker, Column((task < 32) * 1, ["no", "yes"]))
    evidence = assess(Choice(), answers, dict.fromkeys(range(100), ("yes",)), Rules()).evidence
    assert estimate_trust(evidence + evidence).at_risk.all()
