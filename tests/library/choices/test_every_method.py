import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from crowdqc_plugin import aggregate
from crowdqc_plugin.aggregation.choices import METHODS, fit_choices
from crowdqc_plugin.answers import Column
from crowdqc_plugin.errors import CrowdqcError
from library.choices.crowds import accuracy, from_rows, from_sheets, gold_of, simulated

pytestmark = [pytest.mark.parametrize("method", METHODS), pytest.mark.filterwarnings("error")]


def sound_fit(answers, method, gold=None, known=()):
    """A fit, checked for what must hold of all fits."""
    found = fit_choices(answers, gold or {}, known, method)
    votes = answers.votes()
    assert [label is None for label in found.labels] == (votes == 0).tolist()
    assert ((found.confidence >= 0) & (found.confidence <= 1 + 1e-9)).all()
    assert (np.isnan(found.credit) == (votes[answers.task] == 1)).all()
    assert not ((found.credit < 0) | (found.credit > 1 + 1e-9)).any()
    json.dumps([found.labels, found.task_details, found.worker_details], allow_nan=False)
    if found.probabilities is not None and len(found.classes) > 1:
        assert found.probabilities.sum(axis=1) == pytest.approx(1)
        assert (found.probabilities >= 0).all()
    return found


def random_job(seed):
    """A small job with uneven overlap, unanswered tasks, some gold and some confidence."""
    draw = np.random.default_rng(seed)
    tasks, workers = draw.integers(2, 40), draw.integers(2, 9)
    classes = int(draw.choice([2, 3, 6, 150]))
    answers, truth = simulated(draw.random(workers), tasks, workers, classes, seed)
    if seed % 2 and classes < 100:
        answers = replace(answers, confidence=draw.choice([0.5, 0.7, 1, np.nan], len(answers)))
    kept = draw.random(len(answers)) < draw.uniform(0.3, 1)
    gold = {task: [int(truth[task]), 0][: 1 + task % 2] for task in range(min(seed % 4, tasks))}
    return answers.take(kept), gold


def test_the_codes_of_tasks_and_people_do_not_matter(method):
    for seed in range(12):
        answers, gold = random_job(seed)
        draw = np.random.default_rng(seed)
        task, worker = draw.permutation(len(answers.tasks)), draw.permutation(len(answers.workers))
        renamed = replace(answers, task=task[answers.task], worker=worker[answers.worker])
        moved_gold = {int(task[code]): labels for code, labels in gold.items()}
        one = sound_fit(answers, method, gold)
        other = sound_fit(renamed.in_order(), method, moved_gold)
        assert [other.labels[code] for code in task] == one.labels
        assert other.confidence[task] == pytest.approx(one.confidence, abs=1e-7)
        assert (other.tied[task] == one.tied).all()


def test_row_order_does_not_matter(method):
    answers, _ = simulated([0.9, 0.6, 0.3, 0.5, 0], tasks=30, overlap=3, classes=3)
    columns = {"task": answers.task, "worker": answers.worker, "label": answers.label.cells()}
    frame = pd.DataFrame(columns)
    one, other = (
        aggregate(rows, method=method) for rows in (frame, frame.sample(frac=1, random_state=0))
    )
    pd.testing.assert_frame_equal(one.labels, other.labels)
    pd.testing.assert_frame_equal(one.annotators, other.annotators)


def test_no_answers_give_no_labels(method):
    answers = from_sheets("ab")
    found = sound_fit(answers.take(np.zeros(2, bool)), method, {0: ["a"]})
    assert found.labels == [None, None]
    assert found.confidence.tolist() == [0, 0]


def test_no_tasks_give_an_empty_fit(method):
    nothing = replace(from_sheets("a").take(np.zeros(1, bool)), tasks=[], workers=[])
    assert sound_fit(nothing, method).labels == []


def test_someone_with_no_answers_has_no_figures(method):
    found = sound_fit(from_sheets("ab", "--", "ab"), method)
    assert all(cells[0] is not None and cells[1] is None for cells in found.worker_details.values())


def test_one_vote_is_the_label_but_is_not_near_certain(method):
    found = sound_fit(from_sheets("b"), method, known=["a", "b"])
    assert found.labels == ["b"]
    assert 0.5 <= found.confidence[0] <= 0.9 + 1e-9


def test_one_annotator_gets_their_answers_back_even_of_a_rare_class(method):
    sheet = "a" * 200 + "bc"
    found = sound_fit(from_sheets(sheet), method)
    assert "".join(found.labels) == sheet
    assert any("nobody's accuracy can be measured" in warning for warning in found.warnings)


def test_one_class_is_every_label(method):
    found = sound_fit(from_sheets("aaaa", "aaa-", "aa--"), method)
    assert found.labels == ["a"] * 4
    assert not found.tied.any()


def test_thousands_of_votes_on_one_task_follow_the_majority(method):
    answers = from_rows((0, worker, "yes" if worker % 3 else "no") for worker in range(3000))
    found = sound_fit(answers, method)
    assert found.labels == ["yes"]
    assert found.confidence[0] > 0.6


def test_two_strangers_who_disagree_tie(method):
    found = sound_fit(from_sheets("b", "a"), method)
    assert found.tied.tolist() == [True]
    assert found.labels == ["a"]
    assert found.confidence[0] <= 0.5 + 1e-9


@pytest.mark.parametrize("names", [(False, True), (10, 2), ("1", "None"), ("1", 1)])
def test_class_names_come_back_as_given(method, names):
    rows = [(task, worker, names[task % 2]) for task in range(4) for worker in range(3)]
    labels = sound_fit(from_rows(rows), method).labels
    assert [(type(name), name) for name in labels[:2]] == [(type(name), name) for name in names]


def test_gold_decides_its_task_and_may_accept_several_labels(method):
    found = sound_fit(from_sheets("aba", "aba", "aca"), method, {0: ["d"], 1: ["c", "b"]})
    assert found.labels[0] == "d"
    assert found.labels[1] in ("b", "c")
    assert found.confidence[:2].tolist() == [1, 1]


def test_thousands_of_classes_take_memory_in_step_with_the_answers(method):
    answers, truth = simulated([0.9] * 8, tasks=400, overlap=5, classes=20_000)
    answers = replace(answers, workers=range(5000), label=Column.of(answers.label.cells()))
    gold = {task: [int(truth[task])] for task in range(5)}
    tracemalloc.start()
    found = sound_fit(answers, method, gold, known=range(20_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.probabilities is None
    assert peak < 40e6, "a table of tasks by classes alone would take 64 MB"
    assert accuracy(found, truth) > 0.98


def test_a_misspelt_method_is_refused_with_the_right_names(method):
    with pytest.raises(CrowdqcError, match=f"Use one of .*{method}"):
        fit_choices(from_sheets("a"), {}, method="best")


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("gold_tasks", [0, 40])
def test_lone_votes_do_not_collapse_into_the_commonest_class(method, classes, gold_tasks):
    answers, truth = simulated([0.65] * 40, 800, 1, classes, common=1.2 / classes)
    answers = replace(answers, confidence=np.random.default_rng(1).random(len(answers)))
    found = sound_fit(answers, method, gold_of(truth, gold_tasks))
    given = np.array(answers.label.cells())
    assert accuracy(found, truth) > np.mean(given == truth) - 0.04
