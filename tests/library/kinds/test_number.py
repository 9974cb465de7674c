from random import Random

import numpy as np
import pytest

from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.number import Number
from library.kinds.value_crowds import by_person, item, question, votes


def crowd(answer, truth=lambda rng: rng.uniform(0, 100), people=5, tasks=200):
    rng = Random(0)
    truths = [truth(rng) for _ in range(tasks)]
    rows = [(t, w, answer(rng, w, x)) for t, x in enumerate(truths) for w in range(people)]
    return votes(rows), np.array(truths)


def test_the_gaussian_model_gives_the_worked_example():
    answers = by_person((10, 20, 30), (11, 21, 31), (16, 14, 39))
    labels = Number(method="gaussian").aggregate(answers, {}).labels
    assert labels == pytest.approx([10.80, 20.15, 30.96], abs=0.01)


@pytest.mark.parametrize(
    "cell", [2.5, "2.5", " 2,5", "25e-1", '[{"number": 2.5}]', np.float32(2.5)]
)
def test_every_spelling_of_a_number_is_one_label(cell):
    assert Number().parse(cell) == 2.5


@pytest.mark.parametrize("cell", ["1,234", "nan", "inf", "1_0", "ten", True, [1, 2], 10**400])
def test_what_is_ambiguous_or_no_number_is_malformed(cell):
    with pytest.raises(MalformedAnswer):
        Number().parse(cell)


def test_zero_is_an_answer_and_labels_keep_to_the_forms_steps():
    kind = question('<Number name="q" toName="t" min="0" max="10" step="0.5"/>', method="mean")
    assert kind.read(item(number=0), {}) == 0
    assert kind.aggregate(by_person([1], [2], [2.5]), {}).labels == [2]


def test_the_default_tolerance_follows_the_scale_and_a_set_one_stays():
    years, prices = list(range(1950, 2001)), np.geomspace(1, 1e6, 30).tolist()
    assert Number().calibrated(years).tolerance == 5
    assert Number().calibrated([*years, 19500]).tolerance == pytest.approx(5, abs=0.2)
    assert Number().calibrated(prices).matches(950_000, 1e6)
    assert not Number().calibrated(prices).matches(20, 10)
    assert Number(tolerance=0.1).calibrated(years).matches(0.4, 0.3)


def test_each_persons_bias_and_noise_are_found():
    bias, noise = (6, -6, 0, 0, 0), (2, 2, 1, 2, 6)
    answers, _ = crowd(lambda rng, w, x: rng.gauss(x + bias[w], noise[w]), tasks=2000)
    found = Number().aggregate(answers, {}).worker_details
    assert found["bias"] == pytest.approx(bias, abs=0.8)
    assert found["noise"] == pytest.approx(noise, abs=0.8)


@pytest.mark.parametrize("wild", [1e3, -1e9, 1e99])
def test_wild_values_move_nothing(wild):
    answers, truths = crowd(lambda rng, w, x: wild if rng.random() < 0.04 else rng.gauss(x, 2))
    assert np.abs(Number().aggregate(answers, {}).labels - truths).max() < 6
    assert Number().aggregate(by_person([10], [11], [wild]), {}).labels == [
        pytest.approx(10.5, abs=0.5)
    ]


def test_counts_stay_whole():
    answers, truths = crowd(
        lambda rng, w, x: x + rng.choice((-1, 1, *[0] * 10)), lambda rng: rng.randint(1, 30)
    )
    labels = Number().aggregate(answers, {}).labels
    assert {type(label) for label in labels} == {int}
    assert np.mean(labels == truths) > 0.97


def test_numbers_of_all_magnitudes_are_each_found_to_a_few_percent():
    answers, truths = crowd(
        lambda rng, w, x: x * rng.gauss(1, 0.03), lambda rng: 10 ** rng.uniform(0, 6)
    )
    fit = Number().aggregate(answers, {})
    assert fit.labels == pytest.approx(truths, rel=0.06)
    assert fit.confidence.mean() > 0.95


def test_gold_corrects_a_bias_that_everyone_shares():
    answers, truths = crowd(lambda rng, w, x: rng.gauss(x - 8, 3))
    fit = Number().aggregate(answers, {task: [truths[task]] for task in range(10)})
    assert np.mean(fit.labels - truths) == pytest.approx(0, abs=1.5)
