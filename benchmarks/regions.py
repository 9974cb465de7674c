"""Spans and image regions: the default against a plain majority, and how time grows.

python benchmarks/regions.py [--data FOLDER]
"""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from crowdqc_plugin.aggregation.regions.comparing import count_matches
from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.formats.tables import read_table
from crowdqc_plugin.forms import Form
from crowdqc_plugin.kinds import kind_named
from crowdqc_plugin.simulation.samples import sample_for
from crowdqc_plugin.votes import collect_votes

KINDS = ("spans", "boxes", "points", "polygons", "masks")


def simulated(name, tasks, careful, careless, miss):
    sample, rng = sample_for(name), Random(0)
    truths, rows = [], []
    for _ in range(tasks):
        data, truth = sample.task(rng)
        tries = (sample.careful(rng, data, truth) for _ in range(careful))
        rows += [[mark for mark in label if rng.random() >= miss] for label in tries]
        rows += [sample.careless(rng, data) for _ in range(careless)]
        truths.append(truth)
    return Form.parse(sample.config).questions["answer"], truths, rows


def as_answers(rows, people):
    task, worker = np.divmod(np.arange(len(rows)), people)
    return Answers(range(len(rows) // people), range(people), task, worker, Column.of(rows))


def compare(title, kind, answers, truths):
    """`truths` is by task code."""
    cells = [title]
    for method in ("majority", "auto"):
        fit = replace(kind, method=method).aggregate(answers, {})
        right = np.array([kind.matches(fit.labels[t] or [], truth) for t, truth in truths.items()])
        cells.append(f"{100 * right.mean():.1f}")
    stated = fit.confidence[list(truths)]
    sure = stated >= 0.95
    cells += [f"{100 * stated.mean():.1f}", f"{right[sure].sum()} of {sure.sum()}"]
    print("|", " | ".join(cells), "|", flush=True)


def load(folder):
    kind = kind_named(folder.parent.name)()
    answers, _ = collect_votes(kind, read_table(folder / "answers.jsonl"))
    codes = {str(task): code for code, task in enumerate(answers.tasks)}
    rows = map(json.loads, (folder / "truth.jsonl").read_text("utf-8").splitlines())
    truths = {codes[r["task"]]: kind.parse(r["label"]) for r in rows if r["task"] in codes}
    title = f"{folder.parent.name}/{folder.name}"
    return title, kind.calibrated(answers.label.values), answers, truths


def tokens(spans):
    covered = {at for span in spans for at in range(span["start"], span["end"])}
    return [{"start": at, "end": at + 1} for at in covered]


# Each measure's name, the parts that it counts, and how far apart two may be.
MEASURES = {
    "spans": [("exact spans", list, 0), ("tokens", tokens, 0)],
    "points": [("within 4 px", list, 4)],
}


def f1(kind, labels, truths, parts, tolerance):
    hits = total = 0
    for task, truth in truths.items():
        found = parts(labels[task] or [])
        marks = found + parts(truth)
        sort = Column.of(mark.get("label", "") for mark in marks).codes
        hits += count_matches(kind.shapes(marks), sort, len(found), tolerance, None)
        total += len(marks)
    return f"{200 * hits / total:.1f}"


def score_marks(title, kind, answers, truths):
    fits = [replace(kind, method=m).aggregate(answers, {}).labels for m in ("majority", "auto")]
    in_pixels = replace(kind, diagonal=100) if kind.name == "points" else kind
    for measure, *rule in MEASURES.get(kind.name, [("IoU 0.5", list, 0.5)]):
        scores = (f1(in_pixels, labels, truths, *rule) for labels in fits)
        print("|", " | ".join([title, measure, *scores]), "|", flush=True)


def seconds(kind, rows):
    answers, started = as_answers(rows, 5), time.process_time()
    kind.aggregate(answers, {})
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="holds KIND/SET/answers.jsonl and truth.jsonl")
    data = parser.parse_args().data
    real = [load(folder) for name in KINDS if data for folder in sorted(data.glob(f"{name}/*"))]
    print("| Set | F1 of | Majority | Default |\n|---|---|--:|--:|")
    for crowd in real:
        score_marks(*crowd)
    print("\n| Crowd | Majority | Default | Mean confidence | Right at 0.95 or more |")
    print("|---|--:|--:|--:|--:|")
    for crowd in real:
        compare(*crowd)
    for name in KINDS:
        kind, truths, rows = simulated(name, 300, careful=3, careless=1, miss=0.2)
        compare(f"{name}, simulated", kind, as_answers(rows, 4), dict(enumerate(truths)))
    print("\n| Kind | 1,000 answers | 10,000 | 100,000 |\n|---|--:|--:|--:|")
    for name in KINDS:
        kind, _, rows = simulated(name, 200, careful=4, careless=1, miss=0.1)
        times = (f"{seconds(kind, rows * copies):.2f}" for copies in (1, 10, 100))
        print("|", name, "|", " | ".join(times), "|", flush=True)


if __name__ == "__main__":
    main()
