import io
import json
from pathlib import Path

import openpyxl
import pytest

from crowdqc_plugin import CrowdqcError
from crowdqc_plugin.formats.gold_import import GoldMapping, Upload, outline_upload, preview_upload
from crowdqc_plugin.forms import Form

EXPORTS = Path(__file__).parents[2] / "fixtures" / "label_studio"
FORM = Form.parse((EXPORTS / "reviews.xml").read_text())
TASKS = [
    (1, {"text": "https://example.com/cats/a%20b.jpg?signature=1"}),
    (2, {"text": "/data/upload/3/8c1f2a3b-two.jpg"}),
    (3, {"text": "s3://photos/cats/same.jpg"}),
    (4, {"text": "/data/local-files/?d=dogs/same.jpg"}),
]


def preview(text, existing=None, **options):
    upload = Upload("gold.csv", text.encode())
    mapping = outline_upload(upload, FORM, TASKS).suggested
    return preview_upload(upload, mapping, FORM, iter(TASKS), existing or {}, **options)


def test_file_names_match_longer_paths_unless_several_do():
    names = ("a b.jpg", "two.jpg", "same.jpg", "dogs\\same.jpg", "wo.jpg")
    rows = preview("file,sentiment\n" + "".join(f"{name},None\n" for name in names)).rows
    assert [(row.status, row.task) for row in rows] == [
        ("matched", 1),
        ("matched", 2),
        ("ambiguous", None),
        ("matched", 4),
        ("unmatched", None),
    ]


@pytest.mark.parametrize(
    ("question", "cell", "expected"),
    [
        ("sentiment", " positive", ["Positive"]),
        ("sentiment", "Positive or None", ["Positive", "None"]),
        ("sentiment", "Positive, Negative or None", ["Positive", "Negative", "None"]),
        ("sentiment", "Positive, None", "ambiguous"),
        ("sentiment", "Positive and None", "ambiguous"),
        ("sentiment", "Pos", "unmatched"),
        ("sentiment", "", "unmatched"),
        ("topics", "Price and Food", [["Food", "Price"]]),
        ("topics", "Price; food", [["Food", "Price"]]),
        ("topics", "Price or Food", [["Price"], ["Food"]]),
        ("topics", "Price/Food", "ambiguous"),
        ("topics", "Price and Food or Service", "ambiguous"),
        ("stars", "4,0", [4]),
        ("stars", "3 or 4", [3, 4]),
        ("stars", "9", "unmatched"),
    ],
)
def test_either_differs_from_both_and_no_label_is_guessed(question, cell, expected):
    found = preview(f'task,{question}\n1.0,"{cell}"\n')
    if isinstance(expected, str):
        assert found.counts == {expected: 1} and found.rows[0].reason and not found.changes
    else:
        results = found.changes[1].accepted
        assert [FORM.read(result, {}).labels[question] for result in results] == expected


def test_rows_that_disagree_conflict_and_rows_that_repeat_do_not():
    found = preview("task,sentiment\n1,Positive\n1,Negative\n2,None\n2,none\n")
    assert [row.status for row in found.rows] == ["conflicting"] * 2 + ["matched", "unchanged"]
    assert list(found.changes) == [2]


def test_importing_twice_changes_nothing():
    text = "task,sentiment,topics,Explanation\n1,Positive or None,Food,Mild\n2,Negative,,\n"
    stored = preview(text).changes
    assert stored[1].explanation == "Mild"
    again = preview(text, stored)
    assert again.counts == {"unchanged": 2} and not again.changes
    assert preview(text.replace("Mild", "Warm"), stored).changes[1].explanation == "Warm"


def test_existing_gold_is_replaced_only_when_asked():
    stored, other = preview("task,sentiment\n1,None\n").changes, "task,sentiment\n1,Positive\n"
    assert preview(other, stored).counts == {"conflicting": 1}
    assert not preview(other, stored).changes
    assert list(preview(other, stored, overwrite=True).changes) == [1]


def test_a_workbook_with_a_title_gets_a_suggested_mapping():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["Gold"], [], ["INPUT:text", "GOLDEN:stars", "HINT:text"], ["two.jpg", 4, "Good"]):
        book.active.append(row)
    book.save(saved)
    outline = outline_upload(Upload("gold.xlsx", saved.getvalue()), FORM, TASKS)
    assert outline.columns["GOLDEN:stars"] == ["4"]
    assert outline.suggested == GoldMapping(
        "INPUT:text", "text", {"stars": "GOLDEN:stars"}, "HINT:text"
    )


def test_a_label_studio_export_gives_its_ground_truth_or_what_all_agree_on():
    upload = Upload("export.json", (EXPORTS / "reviews.json").read_bytes())
    tasks = [(task["id"] + 100, task["data"]) for task in json.loads(upload.content)]
    found = preview_upload(upload, outline_upload(upload, FORM, tasks).suggested, FORM, tasks, {})
    statuses = {row.task: row.status for row in found.rows}
    assert [statuses[task] for task in (101, 102, 104, 106)] == [
        "matched",
        "conflicting",
        "matched",
        "unmatched",
    ]
    assert found.changes[104].labels == [{"sentiment": "Positive", "topics": ["Food"], "stars": 3}]


def test_a_mapping_that_names_no_column_is_refused():
    upload = Upload("gold.csv", b"task,label\n1,None\n")
    with pytest.raises(CrowdqcError, match="no column is named mood"):
        preview_upload(upload, GoldMapping("task", None, {"sentiment": "mood"}), FORM, TASKS, {})
