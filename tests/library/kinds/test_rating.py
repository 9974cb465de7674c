from random import Random

import numpy as np
import pytest

from crowdqc_plugin.aggregation.ratings.ordinal import spammer_score
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.rating import Rating
from library.kinds.value_crowds import by_person, item, question, sample_crowd, votes

STARS = '<Rating name="q" toName="t" maxRating="{}"/>'
WORDS = ("Bad", "Poor", "Fair", "Good", "Excellent")


def ordered(names):
    choices = "".join(f'<Choice value="{name}"/>' for name in names)
    return question(f'<Choices name="q" toName="t">{choices}</Choices>', kind="rating")


def test_the_spammer_score_gives_the_worked_example():
    score = spammer_score(np.array([0.6, 0.3, 0.1]), np.array([0.1, 0.2, 0.7]))
    assert score == pytest.approx(0.476, abs=0.001)


def test_dawid_skene_gives_the_worked_example():
    answers = by_person((0, 1, 2, 0, 0), (0, 1, 2, 0, None), (1, 2, 0, 1, 1), (2, 0, 1, 2, 1))
    fit = Rating(method="dawid-skene").aggregate(answers, {})
    assert fit.labels == [0, 1, 2, 0, 0]
    assert fit.probabilities[4] == pytest.approx([0.879, 0.071, 0.050], abs=0.015)


def test_guessers_get_a_low_spammer_score():
    kind, rows, _ = sample_crowd("rating", tasks=300, careless=3)
    scores = kind.aggregate(votes(rows), {}).worker_details["spammer_score"]
    assert max(scores[:3]) < 0.1 < 0.5 < min(scores[3:])


def test_two_class_finds_a_yes_or_no_behind_the_ratings():
    rng = Random(0)
    truths = [rng.choice((1, 5)) for _ in range(100)]
    people = [[3 + (x - 3) // 2 * rng.choice((0, 1, 1, 2)) for x in truths] for _ in range(5)]
    assert Rating(method="two-class").aggregate(by_person(*people), {}).labels == truths


def test_a_lenient_rater_is_seen_through():
    truths = [1, 2, 3, 4] * 20
    lenient = [rating + 1 for rating in truths]
    fit = Rating().aggregate(by_person(truths, truths, truths, [*lenient, 4]), {})
    assert fit.labels[80] == 3
    assert fit.worker_details["bias"][3] == pytest.approx(1, abs=0.1)


def test_cleared_stars_are_no_vote_and_too_many_are_malformed():
    kind = question(STARS.format(5))
    assert kind.read(item(rating=0), {}) is None
    for stars in (6, 2.5):
        with pytest.raises(MalformedAnswer, match="from 1 to 5"):
            kind.read(item(rating=stars), {})


@pytest.mark.parametrize(("stars", "allowed"), [(3, 0), (5, 1), (7, 1), (10, 2), (100, 20)])
def test_the_default_tolerance_grows_with_the_scale(stars, allowed):
    kind = question(STARS.format(stars))
    assert kind.matches(1 + allowed, 1) and not kind.matches(2 + allowed, 1)


def test_labels_on_a_form_are_always_whole_stars():
    kind = question(STARS.format(100))
    assert kind.aggregate(by_person([40], [41], [44]), {}).labels == [42]


def test_ordered_choices_follow_the_forms_order():
    kind = ordered(WORDS)
    assert kind.matches("Good", "Excellent") and not kind.matches("Bad", "Excellent")
    fit = kind.aggregate(by_person(["Poor"], ["Fair"], ["Good"]), {})
    assert fit.labels == ["Fair"]
    assert kind.read(kind.write("Fair", {}), {}) == "Fair"


def test_choices_that_are_numbers_keep_their_values_in_a_mean():
    fit = ordered("54321").aggregate(by_person(["5"], ["4"], ["5"], ["5"]), {})
    assert (fit.labels, fit.task_details["mean"]) == (["5"], [4.75])
