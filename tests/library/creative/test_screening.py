from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import check_grad
from scipy.special import expit, softmax

from crowdqc_plugin import CrowdqcError
from crowdqc_plugin.aggregation.reviews.translators import Trials, joint, objective
from crowdqc_plugin.creative.screening import screen_translators
from crowdqc_plugin.creative.vocabulary import Source, vocabulary_test

# One translator, who knows both words of one sentence and neither word of another.
TRIALS = Trials(
    translators=1,
    translator=np.array([0, 0]),
    sentence_features=np.array([[1.0], [0.5]]),
    grade=np.full(2, np.nan),
    trial=np.array([0, 0, 1, 1]),
    word_features=np.array([[0.0], [1], [0], [1]]),
    known=np.array([1.0, 1, 0, 0]),
)


@pytest.fixture(scope="module")
def world():
    """Sentences of made-up words, and reports and grades drawn from the model."""
    rng = np.random.default_rng(0)
    lexicon = ["".join(rng.choice(list("aeioklmnrst"), rng.integers(3, 11))) for _ in range(300)]
    texts = [
        " ".join(np.take(lexicon, rng.zipf(1.2, rng.integers(5, 20)) % 300)) for _ in range(80)
    ]
    sentences = pd.DataFrame({"task": range(80), "text": texts})
    source, test = Source(sentences), pd.DataFrame(vocabulary_test(sentences, size=20))
    vocabulary = rng.normal(1, 1, 40)
    ability = vocabulary + rng.normal(-0.5, 0.7, 40)
    hardness = source.sentence_features(list(source.sentences.values())) @ [0, 0.8, -0.3]
    can = rng.random((40, 80)) < expit(ability[:, None] - hardness)
    reports = test.merge(pd.DataFrame({"worker": range(40)}), how="cross")
    skill = np.where(
        can[reports.worker, reports.task.astype(int)], vocabulary[reports.worker], -1.5
    )
    chance = expit(skill - source.word_features(list(reports.word)) @ [0, 0.5, -0.5])
    reports["label"] = (rng.random(len(chance)) < chance) & reports.word.isin(source.frequency)
    grades = reports[["task", "worker"]].drop_duplicates().sample(80, random_state=0)
    grades["label"] = can[grades.worker, grades.task.astype(int)]
    return sentences, reports, grades, ability


def test_the_worked_example():
    both = joint(TRIALS, TRIALS.unpack(np.array([1.0, 1, -1, 0, 1])))[0]
    assert softmax(both, axis=0)[0] == pytest.approx([0.969, 0.362], abs=0.001)


@pytest.mark.parametrize("grade", [[np.nan, np.nan], [0, 1], [1, np.nan]])
def test_the_gradient_matches_finite_differences(grade):
    trials = replace(TRIALS, grade=np.array(grade, float))
    parts = (lambda x: objective(x, trials)[0], lambda x: objective(x, trials)[1])
    assert check_grad(*parts, np.random.default_rng(0).normal(size=5)) < 1e-5


@pytest.mark.parametrize("graded", [True, False])
def test_it_recovers_ability_with_a_few_grades_or_none(world, graded):
    sentences, reports, grades, ability = world
    found = screen_translators(sentences, reports, grades if graded else None)
    ranking = pd.DataFrame(found.ranking())
    true = ability[ranking.worker.astype(int)]
    assert np.corrcoef(ranking.ability, true)[0, 1] > 0.8
    assert true[ranking.passed].mean() > true[~ranking.passed].mean() + 1
    assert bool(found.warnings) != graded


def test_it_predicts_that_a_long_new_sentence_is_harder(world):
    new = {"task": ["short", "long"], "text": ["a new one", "a much longer new one " * 4]}
    chances = pd.DataFrame(screen_translators(*world[:3]).predict(new)).groupby("task").chance
    assert (chances.get_group("short").values > chances.get_group("long").values).all()


def test_the_exam_passes_the_able_and_fails_the_ignorant_and_the_bluffer(world):
    found = screen_translators(*world[:3])
    test = world[1].query("worker == 0")
    able = test.assign(worker="able", label=test.word.isin(found.source.frequency))
    others = [test.assign(worker="bluffer", label="yes"), test.assign(worker="lost", label="no")]
    result = found.examine(pd.concat([able, *others])).ranking()
    assert (result["worker"], result["passed"]) == (
        ["able", "lost", "bluffer"],
        [True, False, False],
    )
    assert found.examine(able).ranking()["ability"][0] == pytest.approx(
        result["ability"][0], abs=0.01
    )


def test_the_test_does_not_depend_on_row_order(world):
    assert vocabulary_test(world[0]) == vocabulary_test(world[0][::-1])


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"task": 999}, "not among"), ({"label": 7}, "yes or no"), ({"worker": None}, "no worker")],
)
def test_bad_reports_name_their_fault(world, change, cause):
    with pytest.raises(CrowdqcError, match=cause):
        screen_translators(world[0], world[1].assign(**change))
