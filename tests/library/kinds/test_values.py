"""What holds for multi-selects, taxonomies, ratings, numbers, pairs and rankings alike."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from label_studio_sdk.label_interface import LabelInterface

from crowdqc_plugin.forms import Form
from crowdqc_plugin.kinds import kind_named
from crowdqc_plugin.simulation.samples import sample_for
from library.kinds.value_crowds import sample_crowd, votes

BASELINES = {
    "multichoice": "majority",
    "hierarchy": "majority",
    "rating": "median",
    "number": "median",
    "pairwise": "majority",
    "ranking": "borda",
}
FAR_APART = {
    "multichoice": (["Noise"], ["Price"]),
    "hierarchy": (["Garden", "Tools"], ["Clothing", "Coats"]),
    "rating": (1, 5),
    "number": (20, 80),
    "pairwise": ({"winner": "x", "loser": "y"}, {"winner": "y", "loser": "x"}),
    "ranking": (list("abcde"), list("edcba")),
}
METHODS = [(name, method) for name in BASELINES for method in kind_named(name).methods]
each_kind = pytest.mark.parametrize("name", BASELINES)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def right(kind, fit, truths):
    return np.array(list(map(kind.matches, fit.labels, truths)))


@each_kind
def test_a_written_result_is_valid_and_reads_back_the_same(name):
    sample, rng = sample_for(name), Random(0)
    form, control = Form.parse(sample.config), LabelInterface(sample.config).get_control("answer")
    kind = form.questions["answer"]
    for _ in range(20):
        data, _ = sample.task(rng)
        label = sample.careless(rng, data)
        result = json.loads(json.dumps(form.write({"answer": label}, data)))
        assert form.read(result, data).labels == {"answer": label}
        assert kind.parse(label) == label
        assert kind.describe(label)
        # The SDK takes a Pairwise side for a list of classes, and refuses the editor's own result.
        assert name == "pairwise" or control.validate_value(result[0]["value"])


@each_kind
def test_junk_in_a_result_is_set_aside(name):
    sample = sample_for(name)
    form, (data, truth) = Form.parse(sample.config), sample.task(Random(0))
    (good,) = form.write({"answer": truth}, data)
    (key,) = good["value"]
    for junk in (float("nan"), "unknown", ["unknown"], [["unknown"]], {"x": [1]}, -7, 1e400, True):
        reading = form.read([good | {"value": {key: junk}}], data)
        assert (reading.labels, list(reading.problems)) == ({}, ["answer"]), junk


@each_kind
def test_careful_people_pass_and_careless_ones_only_by_the_stated_chance(name):
    kind, rows, truths = sample_crowd(name, tasks=400, each=2, people=2, careless=1)
    passed = [[kind.matches(x, truths[t]) for t, w, x in rows if w == who] for who in (0, 1)]
    assert np.mean(passed[1]) > 0.97
    assert np.mean(passed[0]) == pytest.approx(kind.chance(truths), abs=0.08)
    assert kind.chance(truths) < 0.6


@each_kind
def test_the_default_beats_the_baseline_among_guessers_and_knows_how_often(name):
    kind, rows, truths = sample_crowd(name, tasks=400, careless=4)
    answers = votes(rows)
    fit = kind.aggregate(answers, {})
    plain = replace(kind, method=BASELINES[name]).aggregate(answers, {})
    hits = right(kind, fit, truths)
    assert hits.mean() > right(kind, plain, truths).mean() + 0.03
    assert fit.confidence.mean() == pytest.approx(hits.mean(), abs=0.06)
    assert hits[fit.confidence >= 0.95].mean() > 0.97
    guessed = answers.worker < 4
    assert fit.credit[guessed].mean() < fit.credit[~guessed].mean() - 0.25


@each_kind
def test_gold_does_not_hurt_and_exposes_a_guesser(name):
    kind, rows, truths = sample_crowd(name, tasks=300, each=2, people=4, careless=2)
    gold = {task: [truths[task]] for task in range(40)}
    blind, told = (kind.aggregate(votes(rows), known) for known in ({}, gold))
    assert right(kind, told, truths)[40:].mean() >= right(kind, blind, truths)[40:].mean() - 0.02
    if name != "pairwise":  # There, other pairs judge a lone answer.
        kind, rows, truths = sample_crowd(name, tasks=100, each=1, people=2, careless=1)
        fit = kind.aggregate(votes(rows), {task: [truths[task]] for task in range(60)})
        sure = [np.mean([fit.confidence[t] for t, w, _ in rows[60:] if w == who]) for who in (0, 1)]
        assert sure[0] < sure[1]


@each_kind
def test_three_careful_people_settle_most_tasks_of_a_young_project(name):
    kind, rows, _ = sample_crowd(name, tasks=12, people=3)
    assert (kind.aggregate(votes(rows), {}).confidence >= 0.95).mean() >= 0.75


@each_kind
@pytest.mark.parametrize("sides", [(1, 1), (2, 1), (2, 2), (4, 4)])
def test_a_split_task_is_never_settled(name, sides):
    kind, rows, _ = sample_crowd(name)
    split = [label for label, n in zip(FAR_APART[name], sides, strict=True) for _ in range(n)]
    fit = kind.aggregate(votes(rows + [(150, w, x) for w, x in enumerate(split)]), {})
    assert fit.confidence[150] < 0.95


@each_kind
def test_two_equals_who_disagree_tie_whoever_is_first(name):
    one, other = FAR_APART[name]
    kind = sample_crowd(name)[0]
    fits = [kind.aggregate(votes([(0, w, one), (0, 1 - w, other)]), {}) for w in (0, 1)]
    assert fits[0].tied[0] and fits[1].tied[0]
    assert fits[0].labels == fits[1].labels


@each_kind
def test_results_do_not_depend_on_the_names_of_tasks_and_people(name):
    kind, rows, _ = sample_crowd(name, careless=3)
    fit = kind.aggregate(votes(rows), {})
    renamed = kind.aggregate(votes([(149 - t, 9 - w, x) for t, w, x in reversed(rows)]), {})
    assert renamed.labels[::-1] == fit.labels
    assert renamed.confidence[::-1] == pytest.approx(fit.confidence, abs=1e-6)


@each_kind
def test_an_answer_earns_no_credit_from_itself(name):
    kind, rows, _ = sample_crowd(name)
    one, other = FAR_APART[name]
    rows += [(150, 0, one), (151, 0, one), (151, 1, other), (152, 0, one), (152, 1, one)]
    if name == "pairwise":  # Pairs of their own, of which no other task can tell.
        rows[-5:] = [(t, w, {k: f"{v}{t}" for k, v in x.items()}) for t, w, x in rows[-5:]]
    alone, opposed, _, backed, _ = kind.aggregate(votes(rows), {}).credit[-5:]
    assert np.isnan(alone)
    assert opposed < 0.2 < 0.7 < backed


@pytest.mark.parametrize(("name", "method"), METHODS)
@pytest.mark.parametrize("on_a_form", [True, False])
def test_every_method_copes_with_few_votes_and_with_none(name, method, on_a_form):
    kind = replace(sample_crowd(name, tasks=5)[0], method=method)
    kind = kind if on_a_form else type(kind)(method=method)
    one, other = FAR_APART[name]
    for rows in ([], [(1, 1, one)], [(1, 0, one), (1, 1, one)], [(1, 0, one), (2, 1, other)]):
        for gold in ({}, {3: [other]}, {1: [one, other]}):
            answers = votes(rows, tasks=4, workers=3)
            fit = kind.aggregate(answers, gold)
            assert [label is not None for label in fit.labels] == (answers.votes() > 0).tolist()
            assert ((fit.confidence > 0) == (answers.votes() > 0)).all()
            assert (fit.confidence <= 1).all() and not fit.tied.any()
            assert len(fit.credit) == len(rows)
            assert {len(column) for column in fit.task_details.values()} <= {4}
            assert {len(column) for column in fit.worker_details.values()} <= {3}
            json.dumps([fit.labels, fit.task_details, fit.worker_details], allow_nan=False)
            assert not rows or gold or kind.matches(fit.labels[1], one)


ODD_CELLS = {
    "multichoice": [[], ["a"], ["a", "b"], [1, "a"], list("abcdefgh")],
    "hierarchy": [["a"], ["a", "b"], ["a", "b", "c"], [1, 2], [["a"], ["d", "e"]]],
    "rating": [0, 1, 5, -3, 2.5, 99, 1e50, 1e-50],
    "number": [0, 1, 1.0000001, -3, 2.5, 1e99, -1e99, 1e-300, 1_700_000_001, 7, 40, 900, 5e4],
    "pairwise": [
        {"left": left, "right": right, "label": pick}
        for left, right in ("ab", "ba", "bc", "aa", (1, "a"))
        for pick in ("left", "draw")
    ],
    "ranking": [["a"], ["a", "b"], ["b", "a"], ["c", 1], list("edcba")],
}


@each_kind
def test_any_small_crowd_of_odd_answers_gets_sound_results(name):
    rng, blank = Random(0), kind_named(name)()
    for _ in range(60):
        labels = list(map(blank.parse, rng.choices(ODD_CELLS[name], k=rng.randint(1, 12))))
        rows = [
            (t, w, rng.choice(labels)) for t in range(5) for w in range(4) if rng.random() < 0.6
        ]
        gold = {task: [rng.choice(labels)] for task in range(5) if rng.random() < 0.3}
        answers = votes(rows, tasks=5)
        fit = blank.calibrated(answers.label.values).aggregate(answers, gold)
        assert [label is not None for label in fit.labels] == (answers.votes() > 0).tolist()
        assert ((fit.confidence >= 0) & (fit.confidence <= 1 + 1e-9)).all()
        assert not ((fit.credit < -1e-9) | (fit.credit > 1 + 1e-9)).any()
        json.dumps([fit.labels, fit.task_details, fit.worker_details, fit.tables], allow_nan=False)
