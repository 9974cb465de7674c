"""Time the choice methods beside Crowd-Kit, from a DataFrame of answers to labels.

    python benchmarks/choice_speed.py [--data FOLDER] [--peer-python PYTHON] [--patience SECONDS]

FOLDER/choice holds real sets, each a folder with answers.jsonl and truth.jsonl. Every fit runs in
a process of its own on the same coded columns, and is charged CPU time after a warm-up.
"""

import argparse
import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

COLUMNS = ["task", "worker", "label"]
PEERS = {"dawid-skene": "DawidSkene", "auto": "DawidSkene", "glad": "GLAD"}
ENOUGH = 55
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Figures(NamedTuple):
    seconds: float
    accuracy: float | None = None
    peak_gib: float | None = None
    fit_seconds: float | None = None


def simulate(answers, classes=5, workers=1000, overlap=5):
    """People know an answer at their own rate, and otherwise guess."""
    draw = np.random.default_rng(0)
    truth = draw.integers(classes, size=answers // overlap, dtype=np.int32)
    task = np.repeat(np.arange(len(truth), dtype=np.int32), overlap)
    # Each seat on a task is filled from its own share of the crowd, so nobody answers twice.
    seat = np.tile(np.arange(overlap, dtype=np.int32), len(truth))
    worker = draw.integers(workers // overlap, size=len(task), dtype=np.int32) * overlap + seat
    knows = draw.random(len(task)) < draw.beta(3, 2, workers)[worker]
    label = np.where(knows, truth[task], draw.integers(classes, size=len(task), dtype=np.int32))
    return {"task": task, "worker": worker, "label": label, "truth": truth}


def load(folder):
    rows, known = (
        pd.read_json(folder / f"{name}.jsonl", lines=True, dtype=False)
        for name in ("answers", "truth")
    )
    rows = rows.drop_duplicates(["task", "worker"])
    (task, tasks), (worker, _), (label, classes) = (pd.factorize(rows[name]) for name in COLUMNS)
    truth = classes.get_indexer(known.set_index("task")["label"].reindex(tasks))
    extras = {name: rows[name].to_numpy() for name in rows if name == "confidence"}
    return {"task": task, "worker": worker, "label": label, "truth": truth, **extras}


def fitter(method):
    if method.startswith("peer "):
        from crowdkit import aggregation

        return lambda frame: getattr(aggregation, method.split()[1])().fit_predict(frame)
    import scipy.sparse  # noqa: F401  Large jobs load it, and neither side is charged for imports.

    from crowdqc_plugin import aggregate

    return lambda frame: aggregate(frame, method=method).labels.set_index("task")["label"]


def coded(crowd):
    from crowdqc_plugin.answers import Answers, Column

    task, worker, label = (crowd[name] for name in COLUMNS)
    tasks, workers, classes = (range(codes.max() + 1) for codes in (task, worker, label))
    labels = Column(label, classes)
    return Answers(tasks, workers, task, worker, labels, crowd.get("confidence")).in_order()


def fit_alone(method, crowd):
    """CPU seconds for the method itself, given codes: what a server pays for each refit."""
    from crowdqc_plugin.aggregation.choices import fit_choices

    answers = coded(crowd)
    started = time.process_time()
    fit_choices(answers, {}, method=method)
    return time.process_time() - started


def warm_refit(repeats=200):
    from crowdqc_plugin.aggregation.choices import fit_choices

    answers = coded(simulate(3000, classes=3, workers=60, overlap=3))
    start = fit_choices(answers.take(np.arange(3000) % 100 > 0), {})
    started = time.thread_time()
    for _ in range(repeats):
        fit_choices(answers, {}, start=start)
    return (time.thread_time() - started) / repeats


def measure(method, files):
    """Print a line for each file as soon as it is done, since the parent may not wait for all."""
    fit = fitter(method)
    fit(pd.DataFrame({name: simulate(100, workers=10)[name] for name in COLUMNS}))
    print(flush=True)
    for file in files:
        crowd = np.load(file)
        frame, truth = pd.DataFrame({name: crowd[name] for name in COLUMNS}), crowd["truth"]
        if method == "peer DawidSkene":
            frame = frame.astype("category")  # A little faster than integers, and twice text.
        started = time.process_time()
        labels = fit(frame)
        seconds = time.process_time() - started
        right = labels.reindex(range(len(truth))).to_numpy() == truth
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        alone = 0 if method.startswith("peer ") else fit_alone(method, crowd)
        print(json.dumps([seconds, 100 * right[truth >= 0].mean(), peak, alone]), flush=True)


def run(python, method, files, patience=None):
    """Figures over all the files. Out of `patience`, there is only a least time."""
    call = [python, "-W", "ignore", __file__, "--measure", method, *map(str, files)]
    with subprocess.Popen(call, stdout=subprocess.PIPE, env=os.environ | ONE_THREAD) as child:
        child.stdout.readline()
        if patience:
            spent = cpu_seconds(child.pid)
            resource.prlimit(child.pid, resource.RLIMIT_CPU, (int(spent) + 1 + patience,) * 2)
        lines = [json.loads(line) for line in child.stdout]
    if child.returncode > 0 or (child.returncode and not patience):
        raise SystemExit(f"{method} failed.")
    if len(lines) < len(files):
        return Figures(patience)
    seconds, accuracy, peak, alone = zip(*lines, strict=True)
    return Figures(sum(seconds), np.mean(accuracy), max(peak), sum(alone))


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def compare(name, files, args):
    ours = {method: run(sys.executable, method, files) for method in PEERS}
    # The peer's GLAD can take an hour, so it is stopped once the ratio is settled.
    patience = args.patience or math.ceil(ENOUGH * ours["glad"].seconds)
    peers = {
        "DawidSkene": run(args.peer_python, "peer DawidSkene", files),
        "GLAD": run(args.peer_python, "peer GLAD", files, patience),
    }
    for method, our in ours.items():
        peer = peers[PEERS[method]]
        over, score = (">", "-") if peer.accuracy is None else ("", f"{peer.accuracy:.2f}")
        times = [f"{over}{peer.seconds:.2f}"]
        for seconds in (our.seconds, our.fit_seconds):
            times.append(f"{seconds:.2f} ({over}{peer.seconds / seconds:.1f}x)")
        show(name, method, *times, score, f"{our.accuracy:.2f}")


def show(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells):
    print()
    show(*cells)
    show(*["---"] * len(cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--patience", type=int, help="CPU seconds to allow the peer's GLAD")
    parser.add_argument("--measure", nargs="+", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        return measure(args.measure[0], args.measure[1:])

    with tempfile.TemporaryDirectory() as scratch:

        def saved(name, crowd):
            np.savez(Path(scratch, name), **crowd)
            return Path(scratch, f"{name}.npz")

        timings = ("Crowd-Kit, s", "`aggregate`, s", "Fit alone, s")
        heading("Answers", "Method", *timings, "Crowd-Kit accuracy", "Accuracy")
        if args.data:
            real = [saved(set_.name, load(set_)) for set_ in sorted(args.data.glob("choice/*"))]
            compare(f"{len(real)} real sets", real, args)
        for size in (100_000, 1_000_000):
            compare(f"{size:,} simulated", [saved("crowd", simulate(size))], args)

        heading("Simulated answers", "Classes", "People", "Method", "Seconds", "Accuracy", "GiB")
        for shape in ((1_000_000, 5, 1000), (10_000_000, 5, 1000), (1_000_000, 1000, 5000)):
            file = saved("crowd", simulate(*shape))
            for method in ("auto", "dawid-skene"):
                figures = run(sys.executable, method, [file])[:3]
                show(*(f"{n:,}" for n in shape), method, *(f"{x:.2f}" for x in figures))
        print(f"\nA warm refit of 3,000 answers, 30 of them new: {warm_refit() * 1000:.1f} ms")
    return None


if __name__ == "__main__":
    main()
