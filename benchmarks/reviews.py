"""How often each review method picks the truly best output, and how fast it is.

python benchmarks/reviews.py [--data FOLDER] [--seeds N]
"""

import argparse
import json
import random
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from crowdqc_plugin import aggregate
from crowdqc_plugin.simulation.reviews import ReviewCrowd, SimulatedReviews

METHODS = {"grades": ("mean", "two-stage", "auto"), "comparisons": ("wins", "hits", "auto")}
REVIEWS = (1, 2, 3, 5)
CROWDS = {
    "plain": ReviewCrowd(),
    "biased": ReviewCrowd(bias=0.8),
    "careless (30%)": ReviewCrowd(careless=0.3),
    "misfit: equal authors": ReviewCrowd(ability=0, luck=0.85),
    "misfit: taste, heavy tails": ReviewCrowd(taste=0.5, heavy_tails=True),
    "misfit: passers-by": ReviewCrowd(authors=800, reviewers=800, bias=0.3),
}


def hit_rate(report, task_best):
    """A tie among k outputs that include the best counts 1/k, so no name order can help."""
    outputs = pd.DataFrame(report.tables["outputs"])
    top = outputs[outputs.quality == outputs.groupby("task").quality.transform("max")]
    return 100 * (top.author == top.task.map(task_best)).groupby(top.task).mean().mean()


def simulated(kind, seeds):
    rows = []
    for name, crowd in CROWDS.items():
        for each in REVIEWS:
            for seed in range(seeds):
                world = SimulatedReviews(crowd, seed)
                frame = pd.DataFrame(getattr(world, kind)(each))
                row = {"crowd": name, "reviews": each}
                for method in METHODS[kind]:
                    report = aggregate(frame, kind, method)
                    row[method] = hit_rate(report, dict(enumerate(world.best)))
                rows.append(row | {"stated": 100 * report.labels.confidence.mean()})
    return pd.DataFrame(rows).groupby(["crowd", "reviews"], sort=False).mean()


def read(folder):
    answers, truth = (
        pd.DataFrame(map(json.loads, (folder / name).read_text(encoding="utf-8").splitlines()))
        for name in ("answers.jsonl", "truth.jsonl")
    )
    return answers, truth.set_index("task").label


def real(folder, kind):
    """All the items are outputs for one task, each by an author of its own."""
    answers, truth = read(folder)
    if kind == "grades":
        answers = answers.assign(author=answers.task, label=answers.label - answers.label.min() + 1)
    else:
        answers = answers[answers.left != answers.right]
    rng = random.Random(0)
    fours = np.array([rng.sample(range(len(truth)), 4) for _ in range(20_000)])
    scores, rows = {}, {}
    for method in METHODS[kind]:
        outputs = aggregate(answers.assign(task=0), kind, method).tables["outputs"]
        scores[method] = pd.Series(outputs["quality"], outputs["author"])
    if kind == "comparisons":
        # A count of wins also rewards being shown often, which some designs tie to the truth.
        scores["(times shown)"] = pd.Series(outputs["reviews"], outputs["author"])
        scores["(share of wins)"] = scores["wins"] / scores["(times shown)"]
    for method, score in scores.items():
        quality = score.reindex(truth.index)
        quality = quality.fillna(quality.mean()).to_numpy()
        picked, best = (v[fours] == v[fours].max(1)[:, None] for v in (quality, truth.to_numpy()))
        rows[folder.name, method] = {
            "Spearman": 100 * spearmanr(quality, truth)[0],
            "best of four": 100 * ((picked & best).sum(1) / picked.sum(1)).mean(),
        }
    return pd.DataFrame(rows).T


def speed():
    rows = {}
    for size in (10_000, 100_000):
        people = {"tasks": size // 12, "authors": size // 200, "reviewers": size // 100}
        world = SimulatedReviews(replace(CROWDS["biased"], careless=0.1, **people), seed=0)
        for kind, methods in METHODS.items():
            frame = pd.DataFrame(getattr(world, kind)(3))
            for method in methods:
                started = time.process_time()
                aggregate(frame, kind, method)
                rows.setdefault((kind, method), {})[f"{size:,}"] = time.process_time() - started
    return pd.DataFrame(rows).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="holds rating/peer_grading_r and pairwise/")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    for kind in METHODS:
        print(f"\nSimulated {kind}: best of four picked (%), and the default's stated confidence")
        print(simulated(kind, args.seeds).round(1).to_string())
    if args.data:
        sets = [(args.data / "rating" / "peer_grading_r", "grades")]
        sets += [(folder, "comparisons") for folder in sorted((args.data / "pairwise").iterdir())]
        print("\nReal data")
        print(pd.concat(real(*each) for each in sets).round(1).to_string())
    print("\nCPU seconds, by number of simulated reviews")
    print(speed().round(2).to_string())


if __name__ == "__main__":
    main()
