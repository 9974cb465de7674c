"""Time the choice methods beside Crowd-Kit, from a DataFrame of answers to labels.

    python benchmarks/choice_speed.py [--data FOLDER] [--peer-python PYTHON] [--patience SECONDS]

FOLDER/choice holds real sets, each a folder with answers.jsonl and truth.jsonl. Every fit runs in
a process of its own on the same integer columns, and is charged CPU time after a warm-up.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

COLUMNS = ["task", "worker", "label"]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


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
    return {"task": task, "worker": worker, "label": label, "truth": truth}


def fitter(method):
    if method.startswith("peer "):
        from crowdkit import aggregation

        return lambda frame: getattr(aggregation, method.split()[1])().fit_predict(frame)
    from crowdqc_plugin import aggregate

    return lambda frame: aggregate(frame, method=method).labels.set_index("task")["label"]


def measure(method, files):
    """Print a line for each file as soon as it is done, since the parent may not wait for all."""
    fit = fitter(method)
    fit(pd.DataFrame({name: simulate(100, workers=10)[name] for name in COLUMNS}))
    print(flush=True)
    for file in files:
        crowd = np.load(file)
        frame, truth = pd.DataFrame({name: crowd[name] for name in COLUMNS}), crowd["truth"]
        started = time.process_time()
        labels = fit(frame)
        seconds = time.process_time() - started
        right = labels.reindex(range(len(truth))).to_numpy() == truth
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(json.dumps([seconds, 100 * right[truth >= 0].mean(), peak]), flush=True)


def run(python, method, files, patience=None):
    """Seconds, accuracy and peak GiB over the files. Out of `patience`, only a least time."""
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
        return patience, None, None
    seconds, accuracy, peak = zip(*lines, strict=True)
    return sum(seconds), np.mean(accuracy), max(peak)


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def compare(name, files, args):
    peer_ds = run(args.peer_python, "peer DawidSkene", files)
    peer_glad = run(args.peer_python, "peer GLAD", files, args.patience)
    for method, (theirs, their_accuracy, _) in (
        ("dawid-skene", peer_ds),
        ("auto", peer_ds),
        ("glad", peer_glad),
    ):
        ours, accuracy, _ = run(sys.executable, method, files)
        over, score = (">", "-") if their_accuracy is None else ("", f"{their_accuracy:.2f}")
        print(
            f"| {name} | {method} | {ours:.2f} | {over}{theirs:.2f} | {over}{theirs / ours:.1f}x "
            f"| {accuracy:.2f} | {score} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--patience", type=int, default=30, help="CPU seconds for the peer's GLAD")
    parser.add_argument("--measure", nargs="+", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        return measure(args.measure[0], args.measure[1:])

    with tempfile.TemporaryDirectory() as scratch:

        def saved(name, crowd):
            np.savez(Path(scratch, name), **crowd)
            return Path(scratch, f"{name}.npz")

        print("| Answers | Method | Seconds | Crowd-Kit | Speed-up | Accuracy | Crowd-Kit |")
        print("|---|---|--:|--:|--:|--:|--:|")
        if args.data:
            real = [saved(set_.name, load(set_)) for set_ in sorted(args.data.glob("choice/*"))]
            compare(f"{len(real)} real sets", real, args)
        for size in (100_000, 1_000_000):
            compare(f"{size:,} simulated", [saved("crowd", simulate(size))], args)

        print("\n| Simulated answers | Classes | People | Method | Seconds | Peak GiB | Accuracy |")
        print("|--:|--:|--:|---|--:|--:|--:|")
        for shape in ((1_000_000, 5, 1000), (10_000_000, 5, 1000), (1_000_000, 1000, 5000)):
            file = saved("crowd", simulate(*shape))
            for method in ("auto", "dawid-skene"):
                seconds, accuracy, peak = run(sys.executable, method, [file])
                sizes = " | ".join(f"{number:,}" for number in shape)
                print(f"| {sizes} | {method} | {seconds:.2f} | {peak:.2f} | {accuracy:.2f} |")
    return None


if __name__ == "__main__":
    main()
