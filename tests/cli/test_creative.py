import json
import sys
from pathlib import Path

import pandas as pd
import pytest

from crowdqc_plugin.cli import main


@pytest.fixture
def crowdqc(tmp_path, monkeypatch):
    """Runs a command line on files given as text, and returns its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(line, **files):
        for name, text in files.items():
            Path(f"{name}.csv").write_text(text, encoding="utf-8")
        monkeypatch.setattr(sys, "argv", ["crowdqc", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code

    return run


@pytest.mark.parametrize(
    ("kind", "rows", "label"),
    [
        ("text", "label\nt,1,Lima\nt,2,Lima\nt,3,Quito", "Lima"),
        ("grades", "author,label\nt,1,a,2\nt,1,b,5\nt,2,a,1\nt,2,b,4", "b"),
        ("comparisons", "left,right,label\nt,1,a,b,b\nt,1,c,b,b\nt,2,b,a,b", "b"),
        ("collection", "label\nt,1,oak; elm\nt,2,elm; oak\nt,3,oak;elm;fig", ["elm", "oak"]),
    ],
)
def test_aggregate_reads_each_kind_from_a_csv_file(crowdqc, kind, rows, label):
    assert crowdqc(f"aggregate a.csv --kind {kind} --output o.jsonl", a=f"task,worker,{rows}") == 0
    assert json.loads(Path("o.jsonl").read_text())["label"] == label


def test_map_writes_a_table_and_a_picture(crowdqc, capsys):
    votes = "left,right,similar,label\na,b,yes,a\nc,d,yes,c\na,c,no,\nb,d,no,\nb,c,no,b\na,d,no,"
    assert crowdqc("map v.csv --svg map.svg --json", v=votes) == 0
    assert json.loads(capsys.readouterr().out)["clusters"] == 2
    assert list(pd.read_csv("map.csv").query("best").output) == ["a", "c"]
    assert "Best: c" in Path("map.svg").read_text(encoding="utf-8")


def test_map_without_similarity_refuses_to_draw_and_writes_nothing(crowdqc, capsys):
    assert crowdqc("map v.csv --svg map.svg", v="left,right,label\na,b,a") == 2
    assert "similar" in capsys.readouterr().err
    assert not list(Path().glob("map.*"))


def test_a_vocabulary_test_is_made_answered_and_screened(crowdqc):
    sentences = "task,text\n1,The harbour froze.\n2,Nobody foresaw the lighthouse keeper leaving."
    assert crowdqc("vocabulary s.csv --each 2", s=sentences) == 0
    test = pd.read_csv("vocabulary.csv")
    assert set(test.word) == {"harbour", "froze", "lighthouse", "foresaw"}
    reports = pd.concat([test.assign(worker="a", label="no"), test.assign(worker="b", label="yes")])
    line = "screen r.csv --sentences s.csv --grades g.csv --predict s.csv"
    assert crowdqc(line, r=reports.to_csv(index=False), g="task,worker,label\n1,a,0\n1,b,1") == 0
    assert pd.read_csv("translators.csv").set_index("worker").passed.to_dict() == {"b": 1, "a": 0}
    assert list(pd.read_csv("predictions.csv").worker) == ["b", "a", "b", "a"]
