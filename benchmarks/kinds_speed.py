"""How the time of `crowdqc aggregate` grows with the answers, for each kind that has a sample.

python benchmarks/kinds_speed.py [KIND ...] [--sizes 90 10000 100000]
"""

import argparse
import pkgutil
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

import orjson

from crowdqc_plugin.kinds import TAGS
from crowdqc_plugin.simulation import samples

VOTES = 3
CARELESS = 0.2
DISTINCT_TASKS = 1000
"""Larger inputs repeat these tasks' answers under new names, since some take long to make up."""


def sampled_kinds():
    names = {module.name for module in pkgutil.iter_modules(samples.__path__)}
    return [name for name in TAGS if name in names]


def cells(kind, label, rng):
    if kind != "pairwise":
        return {"label": label}
    left, right = rng.sample(list(label.values()), 2)
    return {"left": left, "right": right, "label": label["winner"]}


def simulated(kind, rng):
    """For each task and each of its votes, a careful answer and a careless one."""
    sample = samples.sample_for(kind)
    tasks = [sample.task(rng) for _ in range(DISTINCT_TASKS)]
    return [
        [(sample.careful(rng, data, truth), sample.careless(rng, data)) for _ in range(VOTES)]
        for data, truth in tasks
    ]


def write_answers(path, kind, pool, size, rng):
    people = max(5, size // 300)
    with path.open("wb") as file:
        for task in range(size // VOTES):
            voters = rng.sample(range(people), VOTES)
            for worker, labels in zip(voters, pool[task % len(pool)], strict=True):
                row = cells(kind, labels[worker < CARELESS * people], rng)
                file.write(orjson.dumps({"task": task, "worker": f"w{worker}", **row}) + b"\n")


def cpu_seconds(kind, answers):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    command = [sys.executable, "-m", "crowdqc_plugin", "aggregate", str(answers), "--kind", kind]
    before = spent()
    output = answers.with_name("labels.jsonl")
    done = subprocess.run([*command, "--output", str(output)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{kind}: {done.stderr}")
    return spent() - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=sampled_kinds())
    parser.add_argument("--sizes", nargs=3, type=int, default=(90, 10_000, 100_000))
    args = parser.parse_args()
    print("CPU seconds on simulated answers, start-up included. Growth is the cost of an answer")
    print("between the two larger sizes over that between the two smaller: 1 is linear.\n")
    print(f"| Kind | {' | '.join(f'{size:,} answers' for size in args.sizes)} | Growth |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "answers.jsonl")
        for kind in args.kinds:
            rng = Random(0)
            pool, times = simulated(kind, rng), []
            for size in args.sizes:
                write_answers(path, kind, pool, size, rng)
                repeats = 1 if size == args.sizes[-1] else 2
                times.append(min(cpu_seconds(kind, path) for _ in range(repeats)))
            early, late = (
                (times[i + 1] - times[i]) / (args.sizes[i + 1] - args.sizes[i]) for i in (0, 1)
            )
            growth = f"{late / early:.1f}" if times[1] > 1.2 * times[0] else "lost in noise"
            print(f"| {kind} | {' | '.join(f'{t:.2f}' for t in times)} | {growth} |", flush=True)


if __name__ == "__main__":
    main()
