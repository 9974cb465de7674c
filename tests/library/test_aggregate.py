import numpy as np
import pandas as pd
import pytest

from crowdqc_plugin import CrowdqcError, aggregate


@pytest.fixture
def frame():
    rows = [(task, worker, task % 3) for task in range(12) for worker in range(3)]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


@pytest.mark.parametrize(
    "dtype", ["int64", "int8", "Int64", "category", "object", "int64[pyarrow]"]
)
def test_any_column_type_gives_the_same_labels(frame, dtype):
    result = aggregate(frame.astype(dtype).sample(frac=1, random_state=0))
    assert list(result.labels)[:5] == ["task", "label", "confidence", "votes", "status"]
    assert list(result.annotators)[:6] == ["worker", "answers", "trust", "low", "high", "status"]
    assert result.labels["label"].tolist() == [0, 1, 2] * 4
    pd.testing.assert_frame_equal(result.labels, aggregate(frame).labels)


def test_a_missing_label_is_no_vote_and_changes_no_other_labels_type(frame):
    frame["label"] = frame["label"].astype("Int64").mask(frame["task"] == 0)
    labels = aggregate(frame).labels
    assert repr(labels["label"].tolist()[:2]) == "[None, 1]"
    assert (labels["status"][0], labels["votes"][0]) == ("unlabelled", 0)


@pytest.mark.parametrize(
    "gold", [{"0": 2.0}, pd.Series({0: 2}), pd.DataFrame({"task": [0], "true_label": [2]})]
)
def test_gold_comes_as_a_dict_a_series_or_a_frame(frame, gold):
    labels = aggregate(frame, gold=gold).labels
    assert (len(labels), labels["label"][0], labels["status"][0]) == (12, 2, "gold")


def test_cells_may_be_arrays(frame):
    frame["label"] = [np.array(["b", "a"])] * len(frame)
    assert aggregate(frame, kind="multichoice").labels["label"][0] == ["a", "b"]


def test_crowd_kits_masks_and_texts_keep_their_column_names():
    mask = np.zeros((4, 4), bool)
    mask[1:3, 1:3] = True
    rows = {"task": [1, 1], "worker": ["a", "b"]}
    masks = aggregate(pd.DataFrame(rows | {"segmentation": [mask, mask]}), kind="masks")
    assert masks.labels["votes"][0] == 2 and masks.labels["label"][0]
    texts = aggregate(pd.DataFrame(rows | {"text": ["to be", "to be"]}), kind="text")
    assert texts.labels["label"][0] == "to be"


def test_pairs_need_no_task_column():
    rows = [(worker, *pair) for worker in "xy" for pair in ("aba", "cbb", "aca")]
    frame = pd.DataFrame(rows, columns=["worker", "left", "right", "label"])
    scores = aggregate(frame, kind="pairwise").labels.set_index("item")["score"]
    assert scores["a"] > scores["b"] > scores["c"]


def test_a_malformed_answer_is_set_aside_with_a_warning(frame):
    frame["label"] = ["many", *frame["label"][1:]]
    with pytest.warns(UserWarning, match="row 1, column label"):
        assert aggregate(frame, kind="number").labels["votes"][0] == 2


def test_bad_input_names_its_cause(frame):
    with pytest.raises(CrowdqcError, match="no column is named worker"):
        aggregate(frame.drop(columns="worker"))
    with pytest.raises(CrowdqcError, match="no answers"):
        aggregate(frame[:0])
    with pytest.raises(CrowdqcError, match="DataFrame"):
        aggregate([1, 2])
