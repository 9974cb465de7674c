import gc
import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from crowdqc_plugin.cli import common, main

EXPORT = Path(__file__).parents[1] / "fixtures" / "label_studio" / "reviews.json"


@pytest.fixture
def crowdqc(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("task,worker,label\nt10,a,=x\nt2,a,y\nt2,b,y\nt3,a,\n")

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["crowdqc", *words])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    threshold = gc.get_threshold()
    yield run
    gc.set_threshold(*threshold)


def test_labels_go_to_standard_output_and_remarks_do_not(crowdqc):
    code, out, err = crowdqc("aggregate", "a.csv")
    rows = [line.split(",")[:2] for line in out.splitlines()]
    assert (code, rows) == (0, [["task", "label"], ["t2", "y"], ["t3", ""], ["t10", "'=x"]])
    assert "1 blank" in err


def test_the_extension_picks_the_format(crowdqc):
    _, out, _ = crowdqc("aggregate", "a.csv", "--output", "l.jsonl", "--annotators", "p.csv")
    unlabelled = json.loads(Path("l.jsonl").read_text().splitlines()[1])
    assert (unlabelled["label"], unlabelled["confidence"], out) == (None, None, "")
    assert Path("p.csv").read_text().startswith("worker,answers,trust,low,high,status")


def test_json_sums_up_an_export_with_several_questions(crowdqc):
    summary = json.loads(crowdqc("aggregate", str(EXPORT), "--json")[1])
    assert summary["questions"] == {
        "sentiment": "choice",
        "stars": "rating",
        "topics": "multichoice",
    }
    assert summary["left_out"]["skipped"] == 2
    labels = {(row["task"], row["question"]): row["label"] for row in summary["labels"]}
    assert (labels[2, "sentiment"], labels[1, "stars"]) == ("Negative", 5)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.csv"], "Cannot read missing.csv"),
        (["."], "Cannot read ."),
        (["a.csv", "--kind", "boxen"], "Unknown kind"),
        (["a.csv", "--method", "magic"], "no method 'magic'"),
        (["a.csv", "--decimal", ";"], "a point or a comma"),
        (["a.csv", "--annotators", "a.csv"], "already reads or writes it"),
        (["a.csv", "--annotators", "no/p.csv"], "no folder"),
        (["a.csv", "--annotators", "p.docx"], "end its name with"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(crowdqc, tmp_path, words, cause):
    code, out, err = crowdqc("aggregate", *words, "--output", "l.csv", "--json")
    assert code == 2 and cause in err and cause in json.loads(out)["error"]
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


@pytest.mark.parametrize("words", [["--help"], ["aggregate", "--help"]])
def test_help_has_an_example(crowdqc, words):
    code, out, _ = crowdqc(*words)
    assert code == 0 and "Example: crowdqc aggregate" in out


def test_long_work_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(common, "QUIET_SECONDS", 0.05)
    shown, deadline = "", time.monotonic() + 10
    with common.progress("Reading") as advance:
        advance(1, 4)
        while "Reading" not in shown and time.monotonic() < deadline:
            time.sleep(0.01)
            shown += capsys.readouterr().err
    assert shown.startswith("Reading... 25%")


def test_a_piped_file_is_read_without_loading_the_slow_libraries():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "crowdqc_plugin",
        "aggregate",
        "/dev/stdin",
    ]
    rows = "task,worker,label\n1,a,x\n"
    done = subprocess.run(command, input=rows, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[1].startswith("1,x,")
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded and loaded.isdisjoint({"django", "pandas", "pyarrow", "scipy.stats"})


def test_tables_go_to_a_new_folder_and_never_over_an_input(crowdqc):
    duels = "worker,left,right,label\na,x,y,x\nb,x,y,x\na,y,z,y\n"
    Path("items.csv").write_text(duels)
    code, out, _ = crowdqc("aggregate", "items.csv", "--kind", "pairwise", "--tables", "more")
    assert (code, Path("more/items.csv").read_text()) == (0, out)
    assert crowdqc("aggregate", "items.csv", "--kind", "pairwise", "--tables", ".")[0] == 2
    assert Path("items.csv").read_text() == duels


def test_asking_for_tables_says_when_there_are_none_or_no_folder(crowdqc):
    code, _, err = crowdqc("aggregate", "a.csv", "--tables", "more")
    assert (code, "no other tables" in err, Path("more").exists()) == (0, True, False)
    assert crowdqc("aggregate", "a.csv", "--tables", "a.csv")[0] == 2


@pytest.mark.parametrize("tolerance", ["-1", "nan"])
def test_a_negative_or_undefined_tolerance_is_refused(crowdqc, tolerance):
    code, _, err = crowdqc("aggregate", "a.csv", "--kind", "text", "--tolerance", tolerance)
    assert (code, "must be 0 or more" in err) == (2, True)
