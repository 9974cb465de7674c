"""Time the way from a file to labels on simulated answers, whole process against whole process.

python benchmarks/file_to_labels.py [--peer-python PYTHON] [csv] [small] [export] [frame]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

VOTES, PEOPLE, CLASSES = 5, 2000, 4
PEER = """
import sys, pandas
from crowdkit.aggregation import DawidSkene
DawidSkene().fit_predict(pandas.read_csv(sys.argv[1])).to_csv(sys.argv[2])
"""
STAGES = """
import pathlib, sys, time
from crowdqc_plugin.formats.sources import read_dataset
from crowdqc_plugin.report import report_on_all
began = time.process_time()
dataset = read_dataset(pathlib.Path(sys.argv[1]))
read = time.process_time()
report_on_all(dataset.questions)
print(f"  of which reading {read - began:.2f} and fitting {time.process_time() - read:.2f} CPU s")
"""
FRAME = """
import sys, numpy, pandas
from crowdqc_plugin import aggregate
aggregate(pandas.DataFrame(dict(numpy.load(sys.argv[1])), copy=False)).labels
"""


def simulated(size):
    random = np.random.default_rng(0)
    row = random.permutation(size)
    task = row // VOTES
    worker = (random.integers(PEOPLE, size=size // VOTES)[task] + row % VOTES * 397) % PEOPLE
    truth = random.integers(CLASSES, size=size // VOTES)[task]
    careful = random.random(size) < random.uniform(0.3, 0.9, PEOPLE)[worker]
    label = np.where(careful, truth, random.integers(CLASSES, size=size))
    return {"task": task, "worker": worker, "label": label}


def write_csv(path, size):
    rows = zip(*(column.tolist() for column in simulated(size).values()), strict=True)
    path.write_text("task,worker,label\n" + "".join(f"t{t},w{w},c{c}\n" for t, w, c in rows))


def write_export(path, size):
    """Copies of a task from a real export, with other ids, people and choices, up to `size`."""
    real = Path(__file__).parent.parent / "tests/fixtures/label_studio/reviews.json"
    task = json.loads(real.read_text(encoding="utf-8"))[0]
    task["data"]["text"] *= 40
    random = np.random.default_rng(0)
    with path.open("w") as file:
        while file.tell() < size:
            task["id"] += 1
            first, truth = random.integers(PEOPLE), random.random() < 0.5
            for number, annotation in enumerate(task["annotations"]):
                annotation["completed_by"] = annotation["updated_by"] = int(first + number)
                positive = int(truth == (random.random() < 0.8))
                annotation["result"][0]["value"]["choices"] = [["Negative", "Positive"][positive]]
            file.write(("," if file.tell() else "[") + json.dumps(task, separators=(",", ":")))
        file.write("]")


def prepare(function, *arguments):
    """In a process of its own, because a child's peak memory starts at its parent's."""
    if not (child := os.fork()):
        function(*arguments)
        os._exit(0)
    os.waitpid(child, 0)


def measure(title, *command):
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{title} failed.")
    wall, cpu = time.perf_counter() - began, used.ru_utime + used.ru_stime
    print(f"{title:42}{wall:8.2f} s{cpu:8.2f} CPU s{used.ru_maxrss / 1024:7.0f} MiB", flush=True)
    return wall, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["csv", "small", "export", "frame"])
    parser.add_argument("--peer-python", default=sys.executable, help="a Python with Crowd-Kit")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        table, export, arrays, out = (
            Path(scratch, n) for n in ("a.csv", "a.json", "a.npz", "o.csv")
        )
        ours = (sys.executable, "-m", "crowdqc_plugin", "aggregate", "--output", out)
        if "csv" in args.parts:
            prepare(write_csv, table, 1_000_000)
            mine = measure("1,000,000 CSV rows, crowdqc", *ours, table)
            subprocess.run([sys.executable, "-c", STAGES, table], check=True)
            peer = measure(
                "1,000,000 CSV rows, Crowd-Kit", args.peer_python, "-c", PEER, table, out
            )
            print(f"  {peer[0] / mine[0]:.1f} times as fast, {peer[1] / mine[1]:.1f} in CPU")
        if "small" in args.parts:
            prepare(write_csv, table, 1000)
            measure("1,000 CSV rows, crowdqc", *ours, table)
        if "export" in args.parts:
            prepare(write_export, export, 10**9)
            measure("1 GB Label Studio export, three questions", *ours, export)
        if "frame" in args.parts:
            prepare(lambda: np.savez(arrays, **simulated(10_000_000)))
            measure("10,000,000 rows through aggregate(frame)", sys.executable, "-c", FRAME, arrays)


if __name__ == "__main__":
    main()
