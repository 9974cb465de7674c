import numpy as np
import pytest
from label_studio_sdk.converter.brush import decode_rle, encode_rle

from crowdqc_plugin.aggregation.regions import arrays
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.formats import brush
from crowdqc_plugin.kinds.masks import Masks
from library.kinds.marked_crowds import answers_of, crowd


def painted(*areas, size=(20, 30)):
    grid = np.zeros(size, int)
    for area in areas:
        grid[area] = 1
    return Masks().parse([{"pixels": grid}])


@pytest.mark.parametrize("share", [0, 0.0001, 0.5, 1])
def test_the_code_agrees_with_label_studios_own(share):
    size = 40_000 if share < 0.5 else 300
    grid = np.random.default_rng(0).random(size) < share
    theirs = encode_rle(np.repeat(grid * 255, 4))
    assert brush.decode(theirs, size) == brush.runs_of(grid)
    assert (decode_rle(brush.encode(brush.runs_of(grid), size))[3::4] == grid * 255).all()


def test_only_alpha_counts_and_soft_edges_are_cut_at_half():
    colours = [9, 8, 7, 255, 1, 2, 3, 100, 255, 255, 255, 0, 4, 4, 4, 200]
    assert brush.decode(encode_rle(np.array(colours)), 4) == [0, 1, 3, 1]
    literal = f"{16:032b}001110010001101111111" + "0011111" + "".join(f"{c:08b}" for c in colours)
    assert brush.decode(list(int(literal + "0000", 2).to_bytes(24)), 4) == [0, 1, 3, 1]


def test_the_consensus_is_the_pixels_that_most_paint():
    rows = [[painted(np.s_[2:12, left : left + 15]) for left in (4, 5, 6)]]
    assert Masks().aggregate(answers_of(rows), {}).labels == [painted(np.s_[2:12, 5:20])]


def test_overlap_is_counted_exactly():
    rng = np.random.default_rng(0)
    grids = rng.random((6, 20, 30)) < 0.7
    shapes = Masks().shapes([Masks().parse([{"pixels": grid}])[0] for grid in grids])
    a, b = grids[:3], grids[3:]
    expected = 1 - (a & b).sum(axis=(1, 2)) / (a | b).sum(axis=(1, 2))
    assert shapes.distance(np.arange(3), shapes, np.arange(3, 6)) == pytest.approx(expected)


def test_small_blocks_give_the_same_consensus(monkeypatch):
    kind, _, rows = crowd("masks", 4, careful=3)
    whole = kind.aggregate(answers_of(rows), {}).labels
    monkeypatch.setattr(arrays, "BLOCK", 100)
    assert kind.aggregate(answers_of(rows), {}).labels == whole


def test_two_things_painted_as_one_region_pass_gold():
    left, right = np.s_[2:9, 2:9], np.s_[2:9, 20:28]
    assert Masks().matches(painted(left, right), painted(left) + painted(right))
    assert not Masks().matches(painted(left), painted(left) + painted(right))


def test_an_image_served_at_another_size_still_matches():
    assert Masks(tolerance=0).matches(
        painted(np.s_[1:4, 2:6], size=(10, 15)), painted(np.s_[2:8, 4:12])
    )


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        ({"runs": [90, 20], "image": [10, 10]}, "past the end"),
        ({"runs": [5, -2], "image": [10, 10]}, "whole numbers"),
        ({"runs": [5, 2], "image": [10**6, 10**6]}, "more than"),
        ({"rle": brush.encode([0, 5], 64), "image": [10, 10]}, "not the size"),
    ],
)
def test_a_malformed_mask_names_the_cause(mask, cause):
    with pytest.raises(MalformedAnswer, match=cause):
        Masks().parse([mask])
