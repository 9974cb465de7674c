"""Score the choice methods on real answers whose truth is known.

    python benchmarks/choice_accuracy.py --data FOLDER

FOLDER/choice, FOLDER/quiz and FOLDER/confidence hold the sets, each a folder with answers.jsonl
and truth.jsonl.
"""

import argparse
from pathlib import Path

import numpy as np
from choice_speed import coded, heading, load, show

from crowdqc_plugin.aggregation.choices import METHODS, fit_choices

GROUPS = ("choice", "quiz", "confidence")
DRAWS = 5


def score(answers, truth, method="auto", gold_tasks=()):
    """Accuracy, calibration error and the share of a constant's Brier score saved, in percent."""
    gold = {int(task): [int(truth[task])] for task in gold_tasks}
    fit = fit_choices(answers, gold, method=method)
    scored = (truth >= 0) & (answers.votes() > 0)
    scored[list(gold)] = False
    right, stated = (np.array(fit.labels) == truth)[scored], fit.confidence[scored]
    bins = np.minimum(stated * 10, 9).astype(int)
    error = np.abs(np.bincount(bins, stated - right)).sum() / len(right)
    saved = 1 - np.mean((stated - right) ** 2) / right.var() if right.var() else np.nan
    return 100 * np.array([right.mean(), error, saved])


def trial(answers, truth, method, gold=0, votes=None):
    """The mean score over random draws of `gold` tasks, and of at most `votes` on the others."""
    scores = []
    for seed in range(DRAWS):
        draw, known = np.random.default_rng(seed), np.flatnonzero(truth >= 0)
        gold_tasks = draw.choice(known, min(gold, len(known) // 10), replace=False)
        order = np.lexsort((draw.random(len(answers)), answers.task))
        place = np.argsort(order) - np.searchsorted(answers.task, answers.task)
        kept = (place < (votes or len(answers))) | np.isin(answers.task, gold_tasks)
        scores.append(score(answers.take(kept), truth, method, gold_tasks))
    return np.mean(scores, axis=0)


def show_figures(name, figures):
    show(name, *("-" if np.isnan(figure) else f"{figure:.1f}" for figure in figures))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    groups = {group: {} for group in GROUPS}
    for group, sets in groups.items():
        for folder in sorted((data / group).iterdir()):
            crowd = load(folder)
            sets[folder.name] = coded(crowd), crowd["truth"]

    measures = ("`majority`", "`auto`", "Calibration error", "Brier saved")
    heading("Set", *measures, "`auto` with gold", *measures[2:])
    for group, sets in groups.items():
        rows = []
        for name, crowd in sets.items():
            rows.append([score(*crowd, "majority")[0], *score(*crowd), *trial(*crowd, "auto", 100)])
            show_figures(name, rows[-1])
        show_figures(f"**{group}, mean**", np.nanmean(rows, axis=0))

    heading("Thinned to", *measures)
    for votes, gold in ((1, 30), (2, 0), (2, 30), (3, 0), (3, 30)):
        plain, auto = (
            np.mean([trial(*crowd, method, gold, votes) for crowd in groups["choice"].values()], 0)
            for method in ("majority", "auto")
        )
        show_figures(f"{votes} a task, {gold or 'no'} gold", [plain[0], *auto])

    heading("Method", *GROUPS)
    for method in METHODS:
        means = [np.mean([score(*c, method)[0] for c in s.values()]) for s in groups.values()]
        show_figures(f"`{method}`", means)


if __name__ == "__main__":
    main()
