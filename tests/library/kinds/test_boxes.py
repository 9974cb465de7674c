import json

import numpy as np
import pandas as pd
import pytest
from label_studio_sdk.converter import Converter
from PIL import Image

from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.boxes import Boxes
from library.kinds.marked_crowds import answers_of, box, question

CONFIG = """<View><Image name="i" value="$image"/>
<RectangleLabels name="l" toName="i"><Label value="car"/><Label value="bus"/></RectangleLabels>
</View>"""
KIND = question(CONFIG)
SIZE = {"original_width": 200, "original_height": 100}


def read(value, **item):
    return KIND.read([{"value": value | {"rectanglelabels": ["car"]}, **item}], {})


def test_the_editors_percent_become_pixels():
    label = read(box(10, 10, 40, 40, rotation=0), **SIZE)
    assert label == [box(20, 10, 80, 40, image=[200, 100], label="car")]


def test_a_result_without_a_size_is_compared_with_those_that_have_one():
    sized, unsized = read(box(10, 10, 40, 40), **SIZE), read(box(10, 10, 40, 40))
    assert KIND.matches(unsized, sized)
    assert KIND.aggregate(answers_of([[sized, unsized]]), {}).labels == [sized]
    assert "original_width" not in KIND.write(unsized, {})[0]


def test_a_written_result_feeds_the_coco_converter(tmp_path):
    Image.new("RGB", (200, 100)).save(tmp_path / "a.png")
    result = KIND.write([box(20, 10, 80, 40, image=[200, 100], label="bus")], {})
    task = {
        "id": 1,
        "data": {"image": str(tmp_path / "a.png")},
        "annotations": [{"result": result}],
    }
    (tmp_path / "in.json").write_text(json.dumps([task]))
    converter = Converter(CONFIG, str(tmp_path), download_resources=False)
    converter.convert_to_coco(str(tmp_path / "in.json"), str(tmp_path), is_dir=False)
    [found] = json.loads((tmp_path / "result.json").read_text())["annotations"]
    assert found["bbox"] == pytest.approx([20, 10, 80, 40])


def test_a_quarter_turn_with_swapped_sides_is_the_same_box():
    upright, turned = box(10, 10, 80, 20), box(90, 10, 20, 80, rotation=90)
    assert Boxes(tolerance=0).matches([turned], [upright])
    assert not Boxes().matches([box(10, 10, 80, 20, rotation=45)], [upright])
    [fused] = Boxes().aggregate(answers_of([[[upright], [turned]]]), {}).labels
    assert Boxes(tolerance=0.001).matches(fused, [upright])


def test_turns_either_side_of_zero_average_to_zero():
    rows = [[[box(10, 10, 80, 20, rotation=turn)] for turn in (357, 3)]]
    [[fused]] = Boxes().aggregate(answers_of(rows), {}).labels
    assert abs((fused.get("rotation", 0) + 180) % 360 - 180) < 0.1 and fused["width"] == 80


def test_the_steadier_hand_counts_for_more():
    rng = np.random.default_rng(0)
    rows = [[[box(100 + rng.normal(0, e), 0, 60, 60)] for e in (1, 1, 8, 8)] for _ in range(150)]
    errors = [
        np.std([label[0]["x"] for label in Boxes(method=m).aggregate(answers_of(rows), {}).labels])
        for m in ("auto", "majority")
    ]
    assert errors[0] < 0.7 * errors[1]


def test_overlapping_things_and_pages_stay_apart():
    label = [box(0, label="bus"), box(0, label="car"), box(0, item=1, label="car")]
    assert Boxes().aggregate(answers_of([[label, label[::-1], label]]), {}).labels == [label]


def test_a_disputed_class_is_one_box_with_low_confidence():
    fit = Boxes().aggregate(answers_of([[[box(0, label=c)] for c in ("car", "bus") * 2]]), {})
    assert len(fit.labels[0]) == 1 and fit.confidence[0] < 0.6 and fit.tied[0]


def test_three_who_agree_on_several_classes_reach_the_target():
    label = [box(40 * i, label=name) for i, name in enumerate("abca")]
    assert Boxes().aggregate(answers_of([[label] * 3]), {}).confidence[0] > 0.95


def test_one_slip_is_allowed_for_five_true_boxes():
    truth = [box(30 * i) for i in range(5)]
    assert Boxes().matches(truth[1:], truth) and not Boxes().matches(truth[2:], truth)
    assert not Boxes().matches(truth[1:4], truth[:4])
    assert not Boxes().matches([box(0), box(1)], [box(0), box(100)])
    assert Boxes().matches([box(2), box(-4)], [box(0), box(6)])


def test_submitting_nothing_is_a_way_to_guess():
    assert Boxes().chance([[]] * 8 + [[box(0)], [box(50)]]) > 0.7


def test_cells_of_a_data_frame_parse_like_json(tmp_path):
    labels = [[box(5, label="car")], [box(1.5)], []]
    pd.DataFrame({"label": labels}).to_parquet(tmp_path / "a.parquet")
    cells = pd.read_parquet(tmp_path / "a.parquet")["label"]
    assert json.loads(json.dumps([Boxes().parse(cell) for cell in cells])) == labels


@pytest.mark.parametrize(
    ("mark", "cause"), [(box(0, width=-3), "negative width"), (box(float("nan")), "usable number")]
)
def test_a_malformed_box_names_the_cause(mark, cause):
    with pytest.raises(MalformedAnswer, match=cause):
        Boxes().parse([mark])


def test_a_box_with_no_area_is_dropped():
    assert Boxes().parse([box(0, width=0), box(9)]) == [box(9)]
