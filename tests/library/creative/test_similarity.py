from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from defusedxml.ElementTree import fromstring
from scipy.optimize import check_grad
from scipy.special import expit

from crowdqc_plugin import CrowdqcError
from crowdqc_plugin.aggregation.reviews.scarpa import Tally, objective
from crowdqc_plugin.creative.drawing import draw_map
from crowdqc_plugin.creative.similarity import similarity_map

EXAMPLE = pd.DataFrame(
    [
        (a, b, a + b in ("ab", "cd"), a if a + b in "abcd" else None)
        for a, b in combinations("abcd", 2)
    ],
    columns=["left", "right", "similar", "label"],
)


def simulated_votes():
    rng = np.random.default_rng(0)
    points = np.repeat([[-2, -1], [0, 2], [2, -1]], 8, axis=0) + rng.normal(0, 0.4, (24, 2))
    left, right = np.array(list(combinations(range(24), 2)) * 3).T
    apart = points[left] - points[right]
    similar = rng.random(len(left)) < expit(3 - (apart**2).sum(axis=1))
    label = np.where(rng.random(len(left)) < expit(2 * apart[:, 0]), left, right)
    return pd.DataFrame({"left": left, "right": right, "similar": similar, "label": label}), points


def test_the_worked_example():
    found = similarity_map(EXAMPLE)
    assert found.loss == pytest.approx(2.477, abs=0.01)
    assert found.columns["score"] == pytest.approx([2.521, 1.392, -1.392, -2.521], abs=0.01)
    assert found.columns["cluster"] == [1, 1, 2, 2]
    assert found.columns["best"] == [True, False, True, False]


def test_the_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    votes = [Tally(*rng.integers(0, 5, (2, 12)), *rng.random((2, 12))) for _ in range(2)]
    parts = (lambda x: objective(x, *votes)[0], lambda x: objective(x, *votes)[1])
    assert check_grad(*parts, rng.normal(size=13)) < 1e-4


def test_it_recovers_clusters_and_merit_whatever_the_names():
    votes, points = simulated_votes()
    found = pd.DataFrame(similarity_map(votes).columns).astype({"output": int})
    assert (found.cluster == 3 - found.output // 8).all()
    assert np.corrcoef(found.score, points[found.output, 0])[0, 1] > 0.97
    renamed = votes.assign(**{name: 50 - votes[name] for name in ("left", "right", "label")})
    assert similarity_map(renamed[::-1]).columns["y"] == pytest.approx(list(found.y), abs=0.01)


def test_one_type_of_vote_gives_only_its_own_result():
    assert set(similarity_map(EXAMPLE.drop(columns="similar")).columns) == {"output", "score"}
    assert "score" not in similarity_map(EXAMPLE.drop(columns="label")).columns


def test_groups_that_never_met_are_reported():
    assert "disconnected" in similarity_map(EXAMPLE[EXAMPLE.similar]).warnings[0]


def test_names_stay_text_in_the_picture():
    picture = fromstring(draw_map(similarity_map(EXAMPLE.replace("a", "<b>&\x01")).columns))
    assert "Best: <b>&" in picture.itertext()


@pytest.mark.parametrize(
    ("votes", "cause"),
    [
        (EXAMPLE.drop(columns="left"), "no column named left"),
        (EXAMPLE.assign(similar="maybe"), "yes or no"),
        (EXAMPLE.assign(label="z"), "neither"),
        (EXAMPLE.assign(task=range(6)), "one task"),
        (EXAMPLE[["left", "right"]], "no votes"),
    ],
)
def test_bad_votes_name_their_fault(votes, cause):
    with pytest.raises(CrowdqcError, match=cause):
        similarity_map(votes)
