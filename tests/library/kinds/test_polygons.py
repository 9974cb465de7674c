import pytest

from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.polygons import Polygons
from library.kinds.marked_crowds import answers_of

ELL = [[0, 0], [20, 0], [20, 80], [100, 80], [100, 100], [0, 100]]


def polygon(points):
    return [{"points": points}]


def test_the_first_corner_and_the_direction_do_not_matter():
    drawn = [ELL, ELL[::-1], ELL[2:] + ELL[:2]]
    [fused] = Polygons().aggregate(answers_of([list(map(polygon, drawn))]), {}).labels
    assert sorted(fused[0]["points"]) == sorted(ELL)


def test_the_area_is_compared_and_not_its_bounding_box():
    assert not Polygons().matches(polygon([[0, 0], [100, 0], [100, 100], [0, 100]]), polygon(ELL))


def test_outlines_that_cross_themselves_or_have_no_area_do_no_harm():
    bow, line = [[0, 0], [50, 50], [50, 0], [0, 50]], [[0, 0], [5, 5], [9, 9]]
    rows = [[polygon(bow)] * 3 + [polygon(line), polygon([[1, 1]] * 3)]]
    assert Polygons().aggregate(answers_of(rows), {}).labels == [polygon(bow)]


def test_two_corners_are_no_polygon():
    with pytest.raises(MalformedAnswer, match="2 corners"):
        Polygons().parse(polygon(ELL[:2]))
