"""Text consensus: accuracy, growth to 100,000 answers, and speed against Crowd-Kit's ROVER.

python benchmarks/text_speed.py --data FOLDER [--peer-python PATH]
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from rapidfuzz.distance import Levenshtein

from crowdqc_plugin import aggregate
from crowdqc_plugin.kinds.text import Text

ROVER = """
import re, sys, time
import pandas as pd
from crowdkit.aggregation import ROVER

answers = pd.read_json(sys.argv[1], lines=True, dtype=str).rename(columns={"label": "text"})
started = time.process_time()
ROVER(lambda text: re.sub(r"[^\\w\\s']", "", text.lower()).split(), " ".join).fit_predict(answers)
print(time.process_time() - started)
"""


def command_seconds(answers, output):
    """CPU time of the whole command: starting, reading, fitting and writing."""
    command = [sys.executable, "-m", "crowdqc_plugin", "aggregate", answers, "--kind", "text"]
    before = os.times()
    subprocess.run([*command, "--output", output], check=True, capture_output=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def resized(rows, size):
    """The first `size` answers of as many renamed copies of the set as it takes."""
    for at in range(size):
        copy, row = at // len(rows), rows[at % len(rows)]
        yield row | {name: f"{row[name]}/{copy}" for name in ("task", "worker")}


def word_error(said, meant):
    said, meant = (re.sub(r"[^\w\s']", "", text.lower()).split() for text in (said, meant))
    return Levenshtein.distance(said, meant) / len(meant)


def print_accuracy(folders):
    print("| Set | Word error | Labels that match | Mean confidence |\n|---|--:|--:|--:|")
    for folder in folders:
        answers, truth = (
            pd.read_json(folder / f"{name}.jsonl", lines=True, dtype=str)
            for name in ("answers", "truth")
        )
        labels = aggregate(answers.drop_duplicates(["task", "worker"]), "text").labels
        pairs = labels.merge(truth, on="task")[["label_x", "label_y"]].to_numpy()
        error, right = (
            sum(f(*p) for p in pairs) / len(pairs) for f in (word_error, Text().matches)
        )
        print(f"| {folder.name} | {error:.2%} | {right:.1%} | {labels.confidence.mean():.1%} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds text/")
    parser.add_argument("--peer-python", default=sys.executable)
    args = parser.parse_args()
    source = args.data / "text" / "crowdspeech_test_clean" / "answers.jsonl"
    with source.open(encoding="utf-8") as lines:
        rows = sorted(map(json.loads, lines), key=lambda row: row["task"])

    print_accuracy(sorted((args.data / "text").iterdir()))
    print("\n| Answers | crowdqc, whole command (CPU s) | Per 1,000 answers |\n|--:|--:|--:|")
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        answers, output = Path(scratch, "answers.jsonl"), Path(scratch, "labels.jsonl")
        for size in (140, len(rows), 100_000):
            answers.write_text("".join(json.dumps(row) + "\n" for row in resized(rows, size)))
            seconds[size] = command_seconds(answers, output)
            print(
                f"| {size:,} | {seconds[size]:.2f} | {1000 * seconds[size] / size:.3f} |",
                flush=True,
            )
    peer = float(subprocess.check_output([args.peer_python, "-c", ROVER, source]))
    ratio = peer / seconds[len(rows)]
    print(f"\nROVER, fit alone, {len(rows):,} answers: {peer:.1f} CPU s, {ratio:.1f} times as long")


if __name__ == "__main__":
    main()
