import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdqc_plugin import CrowdqcError
from crowdqc_plugin.formats.files import File
from crowdqc_plugin.formats.options import ReadOptions
from crowdqc_plugin.formats.tables import read_sheet, write_table
from crowdqc_plugin.formats.writing import table_chunks


def written(cells, style="csv"):
    return "".join(table_chunks(["task", "label"], enumerate(cells), style))


def test_no_cell_becomes_a_formula_but_numbers_stay_numbers():
    cells = ["=1+1", "@me", "-2+3", "+A1", "\t=1", "-2.5", -3, None, True, ["a"]]
    rows = list(csv.reader(io.StringIO(written(cells))))[1:]
    expected = ["'=1+1", "'@me", "'-2+3", "'+A1", "'\t=1", "-2.5", "-3", "", "true", '["a"]']
    assert [label for _, label in rows] == expected


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text("'=+-@\",;\t\n a1é", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_our_own_output_reads_back_the_same(cells):
    for style in ("csv", "tsv", "jsonl", "json"):
        sheet = read_sheet(File("out", written(cells, style).encode(), "utf-8"), ReadOptions())
        assert sheet["label"].cells() == cells


def test_json_keeps_types():
    cells = [1, "1", None, [1.5], 10**30]
    assert [json.loads(line)["label"] for line in written(cells, "jsonl").splitlines()] == cells


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("old")
    with pytest.raises(ValueError, match="shorter"):
        write_table(path, {"task": range(5000), "label": range(4999)})
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
    with pytest.raises(CrowdqcError, match="Cannot write"):
        write_table(path / "below.csv", {"task": [1]})
