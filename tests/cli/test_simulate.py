import json
import subprocess
import sys
from random import Random
from xml.etree import ElementTree

import pytest


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Simulated answers: three careful people and two guessers on each of 40 tasks."""
    path, draw = tmp_path_factory.mktemp("simulate"), Random(0)
    rows = [
        f"t{task},w{worker},{'ab'[(task + (draw.random() > accuracy)) % 2]}\n"
        for task in range(40)
        for worker, accuracy in enumerate((0.95, 0.95, 0.9, 0.5, 0.5))
    ]
    (path / "answers.csv").write_text("task,worker,label\n" + "".join(rows))
    for name, prefix in (("truth.csv", "t"), ("other.csv", "x")):
        known = "".join(f"{prefix}{task},{'ab'[task % 2]}\n" for task in range(40))
        (path / name).write_text("task,label\n" + known)
    return path


def simulate(folder, *words):
    command = [sys.executable, "-m", "crowdqc_plugin", "simulate", "answers.csv", "--seeds", "1"]
    return subprocess.run([*command, *words], cwd=folder, capture_output=True, text=True)


def test_it_prints_crowdqc_against_majority_vote_and_draws_the_plot(folder):
    out = simulate(folder, "--truth", "truth.csv", "--plot", "cost.svg").stdout
    for words in ("36 tasks scored, and 4 more", "budget of 3 a task", "majority vote, overlap 5"):
        assert words in out
    texts = set(ElementTree.parse(folder / "cost.svg").getroot().itertext())
    assert {"auto", "dynamic", "requallo-ratio", "majority vote"} <= texts


def test_json_holds_every_curve_within_its_budget(folder):
    found = json.loads(simulate(folder, "--truth", "truth.csv", "--budget", "2", "--json").stdout)
    assert (found["crowdqc"]["budget"], found["baseline"]["cost"]) == (2, 5)
    assert found["baseline"]["accuracy"] > 0.8
    assert {"auto", "majority"} <= found["methods"].keys()
    assert all(p["cost"] <= p["budget"] for curve in found["policies"].values() for p in curve)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "--truth"),
        (("--truth", "other.csv"), "ids"),
        (("--truth", "truth.csv", "--gold-tasks", "40"), "leave none"),
        (("--truth", "truth.csv", "--plot", "truth.csv"), ".svg"),
    ],
)
def test_bad_input_names_its_cause(folder, words, cause):
    done = simulate(folder, *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr.splitlines()[-1]
