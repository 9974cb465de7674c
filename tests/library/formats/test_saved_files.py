"""Files as people save them give the same votes as clean ones, or a message with the cause."""

import json
import random

import openpyxl
import pandas as pd
import pytest

from crowdqc_plugin import CrowdqcError
from crowdqc_plugin.formats import delimited, limits, records
from crowdqc_plugin.formats.sources import ReadOptions, read_dataset

CLEAN = "task,worker,label\n007,ann,NA\n7,ann,None\n12,ann,thé vert\n12,bob,crème brûlée\n"
VOTES = [
    ("7", "ann", "None"),
    ("007", "ann", "NA"),
    ("12", "ann", "thé vert"),
    ("12", "bob", "crème brûlée"),
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="answers.csv", gold=None, **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if gold is not None:
            options["gold"] = tmp_path / "gold"
            options["gold"].write_text(gold)
        return read_dataset(path, ReadOptions(**options))

    return read


def votes(dataset):
    a = dataset.only_question().answers
    rows = zip(a.task, a.worker, a.label.cells(), strict=True)
    return [(a.tasks[task], a.workers[worker], label) for task, worker, label in rows]


def gold(dataset):
    question = dataset.only_question()
    return {question.answers.tasks[task]: labels for task, labels in question.gold.items()}


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows encoding": CLEAN.encode("cp1252"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Answers, March\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "header case": CLEAN.replace("task,worker,label", "Task ID , WORKER,Label"),
    "stray spaces": CLEAN.replace(",", " , "),
    "whole number with a point": CLEAN.replace("12,bob", "12.0,bob"),
    "two files joined": CLEAN.replace("12,ann", "task,worker,label\n12,ann"),
    "blank label": CLEAN + "12,cy,\n",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("sample", [delimited.SAMPLE, 70], ids=["small", "large"])
def test_a_saved_file_gives_the_votes_of_a_clean_one(read, monkeypatch, content, sample):
    monkeypatch.setattr(delimited, "SAMPLE", sample)
    assert votes(read(content)) == VOTES


def test_other_formats_give_the_same_votes(read, tmp_path):
    frame = pd.DataFrame(VOTES, columns=["task", "worker", "label"])
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.json", orient="records", indent=2)
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.to_excel(tmp_path / "a.xlsx", startrow=2)
    for name in ("a.parquet", "a.json", "a.jsonl", "a.xlsx"):
        assert votes(read(None, name)) == VOTES


def test_a_workbook_is_read_past_its_cover_sheet_and_merged_ids(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Votes")
    for row in (["task", "worker", "label"], [12, "ann", "a"], [None, "bob", "b"]):
        sheet.append(row)
    sheet.merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    assert votes(read(None, "a.xlsx")) == [(12, "ann", "a"), (12, "bob", "b")]
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(CrowdqcError, match="--sheet"):
        read(None, "a.xlsx")
    assert len(votes(read(None, "a.xlsx", sheet="votes"))) == 2
    sheet["XFD1000000"] = "stray"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(CrowdqcError, match="XFD1000000, and the limit"):
        read(None, "a.xlsx")


@pytest.mark.parametrize(
    ("cells", "options", "numbers"),
    [
        (["1,5", "1.234,5", "2,250"], {}, [1.5, 1234.5, 2.25]),
        (["1,234.5", "2,250"], {}, [1234.5, 2250]),
        (["1 234,5", "−3"], {}, [1234.5, -3]),
        (["2,250"], {"decimal": ","}, [2.25]),
        (["2,250"], {"decimal": "."}, [2250]),
    ],
)
def test_the_column_shows_what_a_comma_means(read, cells, options, numbers):
    rows = "".join(f'{task},ann,"{cell}"\n' for task, cell in enumerate(cells))
    dataset = read("task,worker,label\n" + rows, kind="number", **options)
    assert [label for *_, label in votes(dataset)] == numbers


HEADER = "task,worker,label\n"
REFUSED = {
    "row 2, column label: the comma in 2,250": (HEADER + '1,a,"2,250"\n', {"kind": "number"}),
    "row 3: it has more cells": (HEADER + "1,a,x\n2,a,x,y\n", {}),
    "row 2: a cell opens with a quote": (HEADER + '1,a,"x\n2,a,y\n', {}),
    "row 2, column task: the id 1.2E.17 has lost": (HEADER + "1.2E+17,a,x\n", {}),
    "row 2, column label: .* Most answers": (HEADER + "1,a,x\n", {"kind": "number"}),
    "more than one column is named label": ("task,worker,label,label\n1,a,x,y\n", {}),
    "--worker-column": ("task,who,label\n1,a,x\n", {}),
    "any of answer, vote": ("task,worker,answer,vote\n1,a,x,y\n", {}),
    "is empty": ("\n", {}),
    "has no answers": (HEADER, {}),
    "not text": (b"\x1f\x8b\x08\0\0\0\0\0\0\x03" + bytes(range(256)), {}),
    "as a workbook": (b"PK\x03\x04 cut short", {}),
    "damaged Parquet": (b"PAR1 cut short", {}),
    "not an encoding": (CLEAN, {"encoding": "rot13"}),
    "not all utf-8": (CLEAN.encode("cp1252"), {"encoding": "utf-8"}),
    "line 2: it is not valid JSON": ('{"task": 1}\n{"task": oops}\n', {}),
    "incomplete": ('[{"task": 1, "worker": 1, "label": 1},', {}),
    "record 2: it is not an object": ('[{"task": 1}, 3]', {}),
    "line 1: it nests deeper": ('{"label": ' + "[" * 300 + "]" * 300 + "}\n", {}),
    "it nests deeper": ("[" * 100_000, {}),
    "gold, row 2, column label": (
        HEADER + "1,a,2\n",
        {"kind": "number", "gold": "task,label\n1,x"},
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(read, cause):
    content, options = REFUSED[cause]
    with pytest.raises(CrowdqcError, match=cause):
        read(content, **options)


def test_a_file_past_a_size_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 50)
    monkeypatch.setattr(limits, "RECORD_BYTES", 50)
    monkeypatch.setattr(records, "CHUNK", 16)
    with pytest.raises(CrowdqcError, match="the limit is 50"):
        read(CLEAN)
    with pytest.raises(CrowdqcError, match="longer than the limit"):
        read(json.dumps([{"label": "x" * 500}]))


@pytest.mark.parametrize("chunk", [1, 7, 64, 200])
def test_json_reads_the_same_wherever_the_window_cuts_it(read, monkeypatch, chunk):
    monkeypatch.setattr(records, "CHUNK", chunk)
    rows = [{"task": t, "worker": w, "label": label, "seconds": -1.5e3} for t, w, label in VOTES]
    for text in (json.dumps(rows), json.dumps({"rows": rows}), "\n".join(map(json.dumps, rows))):
        assert votes(read(text)) == VOTES


def test_damage_never_ends_in_anything_but_votes_or_a_message(read):
    rng = random.Random(0)
    as_json = json.dumps([{"task": t, "worker": w, "label": label} for t, w, label in VOTES])
    refused = 0
    for _ in range(300):
        content = bytearray(rng.choice([CLEAN, as_json]).encode())
        for _ in range(3):
            start = rng.randrange(len(content))
            content[start : start + rng.randrange(9)] = rng.choice(
                list(b'",\n[]{}:;\xff0')
            ).to_bytes()
        try:
            assert votes(read(bytes(content), encoding="latin-1"))
        except CrowdqcError:
            refused += 1
    assert 30 < refused < 290


def test_a_malformed_answer_among_many_is_set_aside_and_reported(read):
    dataset = read("Title\n" + HEADER + "1,a,2\n\n1,b,two\n1,c,3\n1,d,4\n1,,5\n", kind="number")
    assert [label for *_, label in votes(dataset)] == [2, 3, 4]
    assert dataset.notes.left_out == {"malformed": 2}
    first, second = dataset.notes.problems
    assert "row 5, column label" in first and "row 8, column worker" in second


def test_gold_matches_across_formats_and_json_keeps_its_types(read):
    rows = [{"task": 12, "worker": 1, "label": 3}, {"task": 13, "worker": 1, "label": True}]
    dataset = read(json.dumps(rows), gold="Task;Truth\n12,0;3.0\n13;TRUE\n")
    assert json.dumps(votes(dataset)) == "[[12, 1, 3], [13, 1, true]]"
    assert json.dumps(gold(dataset)) == '{"12": [3], "13": [true]}'
    dataset = read(HEADER + "12,a,3\n", gold='{"task": 12.0, "label": 3}')
    assert gold(dataset) == {"12": ["3"]}


def test_gold_may_accept_several_labels(read):
    answers = HEADER + "1,a,cat\n2,a,dog\n3,a,this or that\n"
    dataset = read(answers, gold="task,label\n1,Dog or cat\n2,dog\n2,cat\n3,this or that\n")
    assert gold(dataset) == {"1": ["cat", "dog"], "2": ["cat", "dog"], "3": ["this or that"]}


def test_gold_for_a_task_with_no_answers_is_pointed_out(read):
    dataset = read(HEADER + "1400,a,x\n", gold='task,label\n"1,400",x\n')
    assert dataset.notes.warnings == ["Gold tasks that are not among the answers (1): 1,400."]


def test_the_latest_answer_counts_but_on_gold_the_first(read):
    rows = "1,a,new,14/03/2025 10:00\n1,a,old,28/02/2025 10:00\n"
    content = "task,worker,label,when\n" + rows + rows.replace("1,a", "2,a")
    dataset = read(content, time_column="when", gold="task,label\n2,old\n")
    assert votes(dataset) == [("1", "a", "new"), ("2", "a", "old")]
    assert dataset.notes.left_out == {"repeated": 2}


def test_row_order_changes_nothing_even_with_repeats(read):
    rng = random.Random(0)
    tasks = ["t2", "t10", "t02", "u1", "12", "12.0"]
    rows = [f"{rng.choice(tasks)},w{rng.randrange(4)},{rng.choice('xyz')}\n" for _ in range(40)]
    dataset = read(HEADER + "".join(rows))
    assert dataset.only_question().answers.tasks == ["12", "t02", "t2", "t10", "u1"]
    assert "no time says which is the latest" in dataset.notes.warnings[0]
    for _ in range(10):
        rng.shuffle(rows)
        assert votes(read(HEADER + "".join(rows))) == votes(dataset)


def test_a_wide_table_has_a_column_for_each_annotator(read):
    expected = [("1", "ann", "x"), ("1", "bob", "y"), ("2", "bob", "x")]
    wide = "item,sentence,ann,bob\n1,One,x,y\n2,Two,,x\n3,Three,,\n"
    assert votes(read(wide)) == expected
    assert read(wide).only_question().answers.tasks == ["1", "2", "3"]
    named = read(wide.replace("item", "n"), task_column="N", annotator_columns=("ann", "bob"))
    assert votes(named) == expected


def test_options_name_the_columns(read):
    content = "Export\nclip,who,mood,known\n1,a,calm,sad\n1,b,sad,sad\n"
    names = {"task_column": "clip", "worker_column": "who", "gold_column": "known"}
    dataset = read(content, label_columns=("mood",), **names)
    assert votes(dataset) == [("1", "a", "calm"), ("1", "b", "sad")]
    assert gold(dataset) == {"1": ["sad"]}


def test_a_question_column_keeps_questions_apart(read):
    content = "task,question,worker,label\n1,size,a,big\n1,hue,a,red\n"
    questions = read(content, gold="task,question,label\n1,size,big\n").questions
    assert {name: q.answers.label.cells() for name, q in questions.items()} == {
        "hue": ["red"],
        "size": ["big"],
    }
    assert (questions["hue"].gold, questions["size"].gold) == ({}, {0: ["big"]})


def test_a_doubtful_choice_of_column_is_pointed_out(read):
    warnings = read("id,clip,worker,answer,label\n1,c,a,x,x\n2,c,b,y,x\n").notes.warnings
    assert "from label, not answer" in warnings[0] and "same id" in warnings[1]


def test_an_annotator_who_seldom_agrees_is_not_dropped_from_a_wide_table(read):
    wide = ",ann,bob,cy\n1,cat,cat,bird\n2,dog,dog,dog\n3,cat,cat,fish\n"
    assert read(wide).only_question().answers.workers == ["ann", "bob", "cy"]
    with pytest.raises(CrowdqcError, match="cy may or may not"):
        read(wide.replace("dog\n", "bird\n"))
