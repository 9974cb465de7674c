import numpy as np
import pytest

from crowdqc_plugin.kinds.points import Points
from library.kinds.marked_crowds import answers_of


def points(array, **more):
    return [{"x": x, "y": y, **more} for x, y in np.asarray(array).tolist()]


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
def test_hundreds_of_close_points_are_recovered_at_any_scale(scale):
    rng = np.random.default_rng(0)
    truth = np.mgrid[10:410:20, 10:410:20].reshape(2, -1).T + rng.uniform(-4, 4, (400, 2))

    def answer():
        seen = truth[rng.random(400) < 0.5]
        marks = np.vstack([seen + rng.normal(0, 1, seen.shape), rng.uniform(0, 400, (5, 2))])
        return points(marks * scale)

    [found] = Points().aggregate(answers_of([[answer() for _ in range(9)]]), {}).labels
    found = np.array([(p["x"], p["y"]) for p in found]) / scale
    apart = np.linalg.norm(found[:, None] - truth, axis=2)
    assert (apart.min(axis=0) < 3).mean() > 0.96 and (apart.min(axis=1) < 3).mean() > 0.96


def test_the_tolerance_is_a_share_of_the_diagonal():
    truth, near, far = (points([(x, 50)], image=[400, 300]) for x in (50, 59, 61))
    assert Points().matches(near, truth) and not Points().matches(far, truth)
    assert Points(tolerance=3).matches(far, truth)


def test_without_an_image_size_the_answers_give_the_scale():
    kind = Points().calibrated([points([(100, 100), (500, 500), (900, 900), (1e9, 0)])])
    assert kind.matches(points([(5, 25)]), points([(5, 5)]))
    assert not kind.matches(points([(5, 95)]), points([(5, 5)]))
