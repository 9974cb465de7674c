"""What holds for every kind whose label is a list of marks."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from label_studio_sdk.label_interface import LabelInterface

from crowdqc_plugin.errors import CrowdqcError, MalformedAnswer
from crowdqc_plugin.forms import Form
from crowdqc_plugin.simulation.samples import sample_for
from library.kinds.marked_crowds import answers_of, crowd, right

pytestmark = pytest.mark.parametrize("name", ["spans", "boxes", "points", "polygons", "masks"])


def test_a_written_consensus_is_valid_and_reads_back_the_same(name):
    kind, made, rows = crowd(name, 6, careful=3)
    config = sample_for(name).config
    form, interface = Form.parse(config), LabelInterface(config)
    for (data, _), label in zip(made, kind.aggregate(answers_of(rows), {}).labels, strict=True):
        result = json.loads(json.dumps(form.write({"answer": label}, data), allow_nan=False))
        assert result and all(interface.validate_region(item) for item in result)
        assert form.read(result, data).labels == {"answer": label}
        assert kind.parse(json.dumps(label)) == kind.parse(label[::-1]) == label


def test_a_careful_person_passes_gold_and_a_careless_one_fails(name):
    kind, made, rows = crowd(name, 40, careful=1, careless=1)
    marks = [[kind.matches(a, t) for a in row] for row, (_, t) in zip(rows, made, strict=True)]
    careful, careless = np.mean(marks, axis=0)
    assert careful == 1 and careless <= 0.05
    assert 0 < kind.chance([truth for _, truth in made]) < 0.15


def test_a_tighter_tolerance_fails_ordinary_jitter(name):
    kind, made, rows = crowd(name, 40, careful=1)
    exact = replace(kind, tolerance=0)
    assert not all(exact.matches(row[0], t) for row, (_, t) in zip(rows, made, strict=True))
    with pytest.raises(CrowdqcError, match="tolerance"):
        replace(kind, tolerance=-1)


def test_careless_people_change_nothing_and_get_no_credit(name):
    kind, made, rows = crowd(name, 40, careful=3, careless=2)
    fit = kind.aggregate(answers_of(rows), {})
    credit = fit.credit.reshape(40, 5).mean(axis=0)
    assert right(kind, fit, made).all()
    assert np.median(fit.confidence) > 0.95
    assert credit[:3].min() > 0.85 and credit[3:].max() < 0.1
    for rate in ("miss_rate", "false_alarm_rate"):
        assert max(fit.worker_details[rate][:3]) < 0.05 < 0.6 < min(fit.worker_details[rate][3:])


def test_it_keeps_what_a_majority_misses_and_is_not_overconfident(name):
    kind, made, rows = crowd(name, 120, careful=3, miss=0.3)
    fit = kind.aggregate(answers_of(rows), {})
    plain = replace(kind, method="majority").aggregate(answers_of(rows), {})
    assert right(kind, fit, made).mean() > right(kind, plain, made).mean() + 0.15
    assert fit.confidence.mean() < right(kind, fit, made).mean() + 0.05


def test_three_who_agree_reach_the_target_and_one_or_a_split_does_not(name):
    kind, _, ([a, b, c, careless],) = crowd(name, 1, careful=3, careless=1)

    def fit(*labels):
        return kind.aggregate(answers_of([labels]), {})

    assert fit(a, b, c).confidence[0] > 0.95
    assert fit([], [], []).confidence[0] > 0.95 and fit([], [], []).labels == [[]]
    for split in ([a], [a, careless], [a, []], [a, b, [], []]):
        assert fit(*split).confidence[0] < 0.95


def test_an_even_split_on_every_task_is_never_certain(name):
    kind, _, rows = crowd(name, 30, careful=1, careless=1)
    assert kind.aggregate(answers_of(rows), {}).confidence.max() < 0.8


def test_two_equal_people_who_disagree_are_tied(name):
    kind, _, rows = crowd(name, 8, careful=2)
    rows[0][0], rows[1][1] = [], []
    rows[0][1], rows[1][0] = rows[0][1][:1], rows[1][0][:1]
    assert kind.aggregate(answers_of(rows), {}).tied.tolist() == [True] * 2 + [False] * 6


@pytest.mark.parametrize("method", ["auto", "majority"])
def test_lone_answers_come_back_and_nobody_is_rated(name, method):
    kind, _, rows = crowd(name, 3, careful=1)
    answers = answers_of([[*row, None] for row in rows] + [[None]])
    fit = replace(kind, method=method).aggregate(answers, {})
    assert fit.labels == [row[0] for row in rows] + [None]
    assert fit.confidence[-1] == 0 and np.isnan(fit.credit).all() and not fit.tied.any()
    assert fit.worker_details["miss_rate"] == [None, None]


def test_no_votes_at_all_are_no_labels(name):
    kind, made, _ = crowd(name, 1, careful=1)
    for gold in ({}, {0: [made[0][1]]}):
        assert kind.aggregate(answers_of([[None], [None]]), gold).labels == [None, None]


def test_gold_shows_which_of_two_people_to_believe(name):
    kind, made, rows = crowd(name, 40, careful=1, careless=1)
    fit = kind.aggregate(answers_of(rows), {task: [made[task][1]] for task in range(25)})
    assert right(kind, fit, made)[25:].mean() > 0.75


def test_the_names_of_tasks_and_people_do_not_matter(name):
    kind, _, rows = crowd(name, 20, careful=2, careless=2, miss=0.2)
    forward = kind.aggregate(answers_of(rows), {})
    backward = kind.aggregate(answers_of([row[::-1] for row in rows[::-1]]), {})
    assert forward.labels == backward.labels[::-1]
    assert forward.confidence == pytest.approx(backward.confidence[::-1], abs=1e-6)
    assert forward.credit == pytest.approx(backward.credit[::-1], abs=1e-6)


@pytest.mark.parametrize("cell", ["cat", "7", "[1, 2]", "[{}]", 3.5, "[" * 5000, [None]])
def test_a_cell_of_another_shape_is_malformed(name, cell):
    with pytest.raises(MalformedAnswer, match="is not a list of"):
        crowd(name, 0, 0)[0].parse(cell)


def test_a_damaged_result_is_set_aside_or_else_can_be_fitted(name):
    kind, [(data, truth)], _ = crowd(name, 1, careful=1)
    form, rng = Form.parse(sample_for(name).config), Random(1)
    junk = [None, -1, 0, 1e300, float("nan"), "x", "", [], [[]], {}, True, ["Unknown"], 10**400]
    read, problems = [], 0
    for _ in range(150):
        result = form.write({"answer": truth}, data)
        part = rng.choice([result[0], result[0]["value"]])
        part[rng.choice(list(part))] = rng.choice(junk)
        reading = form.read(result, data)
        read += reading.labels.values()
        problems += len(reading.problems)
    assert problems > 30 and len(read) + problems == 150
    fit = kind.aggregate(answers_of([read]), {})
    assert kind.matches(fit.labels[0], truth)
    json.dumps([read, fit.labels, fit.confidence.tolist(), fit.credit.tolist()], allow_nan=False)
