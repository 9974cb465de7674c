from random import Random

import numpy as np
import pandas as pd
import pytest

from crowdqc_plugin import CrowdqcError, aggregate
from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.forms import Form, QuestionSettings
from crowdqc_plugin.kinds.collection import Collection
from crowdqc_plugin.simulation.samples import sample_for


def collect(*lists, **options):
    frame = pd.DataFrame({"task": 0, "worker": range(len(lists)), "label": lists})
    return aggregate(frame, "collection", **options)


def north(metres, lon=2.0):
    return {"lat": round(48 + metres / 111_195, 7), "lon": lon}


def test_the_worked_example():
    report = collect(["P", "Q"], ["P", "Q"], ["P", "R", "S"], method="hits")
    assert report.tables["entries"]["support"] == pytest.approx([1, 0.791, 0.209, 0.209], abs=0.01)
    assert report.labels.label[0] == ["P", "Q"]


def test_near_places_merge_into_their_medoid_even_across_the_date_line():
    assert collect([north(0)], [north(20)], [north(45)]).labels.label[0] == [north(20)]
    across = collect([north(0, 179.9999)], [north(0, -179.9999)])
    assert across.tables["entries"]["contributors"] == [2]


def test_one_persons_two_near_places_stay_two():
    assert len(collect([north(0), north(30)], [north(2), north(31)]).labels.label[0]) == 2


def test_spellings_merge_but_numbers_do_not():
    lists = ["Central Station; Platform 11", "central station\nPlatform 12", "Central Staton"]
    entries = collect(*lists).tables["entries"]
    assert sorted(entries["contributors"]) == [1, 1, 3]
    assert "Central Station" in entries["entry"]


@pytest.mark.parametrize("method", ["auto", "hits"])
def test_it_recovers_true_places_and_flooding_does_not_pay(method):
    rng, rows = Random(0), []
    for task in range(60):
        for worker in range(5):
            real = [north(1000 * k + rng.gauss(0, 8)) for k in range(6) if rng.random() < 0.8]
            flood = [north(rng.uniform(1e4, 1e6)) for _ in range(15 * (worker == 0))]
            rows.append((task, worker, real + flood))
    frame = pd.DataFrame(rows, columns=["task", "worker", "label"])
    report = aggregate(frame, "collection", method)
    truth = [north(1000 * k) for k in range(6)]
    assert all(Collection().matches(label, truth) for label in report.labels.label)
    assert report.annotators.reliability[0] < 0.4 < report.annotators.reliability[1:].min()
    renamed = aggregate(frame.assign(worker=4 - frame.worker)[::-1], "collection", method)
    pd.testing.assert_frame_equal(report.labels, renamed.labels)


def test_gold_shows_who_invents_entries():
    report = collect(["oak", "elm"], ["fig", "yew"], gold={0: ["oak", "elm", "ash"]})
    assert report.annotators.reliability.tolist() == [1, 0]


def test_typed_places_survive_the_form():
    form = Form.parse(sample_for("collection").config, {"answer": QuestionSettings("collection")})
    label = Collection().parse("Pier 39 (37.8087, -122.4098)\n-3.0 0.00001;Old Mill; old mill")
    pier = {"name": "Pier 39", "lat": 37.8087, "lon": -122.4098}
    assert label == [{"lat": -3, "lon": 0.00001}, "Old Mill", pier]
    assert form.read(form.write({"answer": label}, {}), {}).labels == {"answer": label}


@pytest.mark.parametrize("cell", [[{"lat": 91, "lon": 0}], [{"lat": 1}], "[1,", [[1]], ["a"] * 501])
def test_a_bad_list_is_refused(cell):
    with pytest.raises(CrowdqcError):
        Collection().parse(cell)


@pytest.mark.parametrize("method", ["auto", "hits"])
@pytest.mark.parametrize("votes", [0, 1, 2])
def test_empty_lists_say_nothing_here_and_no_votes_give_no_label(method, votes):
    zeros = np.zeros(votes, np.int32)
    answers = Answers("ab", "xy", zeros, np.arange(votes), Column(zeros, [[]]))
    fit = Collection(method=method).aggregate(answers, {})
    assert fit.labels == [[] if votes else None, None]
    assert np.isfinite(fit.confidence).all()


def test_the_longest_lists_of_a_task_past_the_limit_are_left_out(monkeypatch):
    monkeypatch.setattr("crowdqc_plugin.aggregation.collection.MOST_ENTRIES", 5)
    report = collect(["P", "Q", "R", "S"], ["P", "Q"], ["P", "Q"])
    assert report.tables["entries"]["entry"] == ["P", "Q"]
    assert any("Task 0 has too many entries" in warning for warning in report.warnings)
