import pandas as pd
import pytest
from scipy.stats import spearmanr, t

from crowdqc_plugin import CrowdqcError
from crowdqc_plugin.opinion import opinion_scores, pick_anchors

EXAMPLE = (1, 2, 4, 4, 4, 4, 5, 5, 5)


def ratings(**tasks):
    rows = [(task, w, x) for task, given in tasks.items() for w, x in enumerate(given)]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


@pytest.mark.parametrize(
    ("name", "score"),
    [("none", 3.778), ("F-TQ", 4), ("F-OD1", 4.125), ("F-OD2", 3.778), ("F-TQ-OD", 4.429)],
)
def test_the_filters_give_the_worked_example(name, score):
    frame = ratings(clip=EXAMPLE, trap=(3, 5, 3, 3, 3, 3, 3, 3, 3))
    found = opinion_scores(frame, traps={"trap": 3}, filter=name)
    assert found.items["task"] == ["clip"]
    assert found.items["mos"] == [pytest.approx(score, abs=0.001)]


def test_one_table_compares_the_filters_with_the_reference():
    frame = ratings(a=EXAMPLE, b=EXAMPLE, c=(5, 1, 1, 1, 2, 2, 2, 2, 1))
    reference = {"a": 4.5, "b": 4, "c": 1.5}
    found = opinion_scores(frame, reference=reference, failed_entries={7: 1, 8: 2}, filter="none")
    table = pd.DataFrame(found.filters).set_index("filter")
    assert table.ratings_removed.tolist() == [0, 3, 6, 3, 3, 3]
    assert table.workers_removed.tolist() == [0, 1, 2, 1, 1, 1]
    errors = pd.Series(found.items["mos"]) - list(reference.values())
    assert table.rmse["none"] == pytest.approx((errors**2).mean() ** 0.5, abs=1e-3)
    rho = spearmanr(found.items["mos"], list(reference.values()))[0]
    assert table.spearman["none"] == pytest.approx(rho, abs=1e-3)


def test_a_file_gives_scores_by_condition_without_its_anchors(tmp_path):
    ratings(**{"1": (4, 5), "2": (3, 4), "3": (1, 2), "4": (1, 1)}).to_csv(
        tmp_path / "r.csv", index=False
    )
    found = opinion_scores(tmp_path / "r.csv", conditions={1: "hi", 2: "hi", 3: "lo"}, anchors=[4])
    assert len(found.items["task"]) == 3
    assert (found.conditions["condition"], found.conditions["mos"]) == (["hi", "lo"], [4, 1.5])
    half = t.ppf(0.975, 3) * (2 / 3 / 4) ** 0.5
    assert found.conditions["high"][0] == pytest.approx(4 + half, abs=1e-3)


def test_near_unanimity_is_warned_of_and_a_floor_spares_the_dissenter():
    frame = ratings(clip=(4, 4, 4, 4, 4, 5))
    assert "least_range" in opinion_scores(frame, filter="F-OD1").warnings[0]
    assert opinion_scores(frame, filter="F-OD1", least_range=1).items["ratings"] == [6]


def test_a_misspelt_trap_or_filter_is_named():
    assert "tarp" in opinion_scores(ratings(trap=(1, 2)), traps={"tarp": 1}).warnings[0]
    with pytest.raises(CrowdqcError, match="F-OD1"):
        opinion_scores(ratings(clip=(1, 2)), filter="OD1")


def test_anchors_cover_the_range():
    scores = {"a": 1, "b": 1.1, "c": 2.9, "d": 4.8, "e": 5}
    assert pick_anchors(scores, 3) == ["a", "c", "e"]
