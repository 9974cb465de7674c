"""How many times fewer labels the default policy buys than a majority of nine, at equal accuracy.

    python benchmarks/saving.py --data FOLDER [--seeds N] [SET ...]

FOLDER/choice holds the sets, each a folder with answers.jsonl and truth.jsonl.
"""

import argparse
from pathlib import Path
from statistics import geometric_mean, mean, multimode

import numpy as np

from crowdqc_plugin.formats.sources import ReadOptions, read_dataset
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.simulation.compare import draw_trials
from crowdqc_plugin.simulation.replay import replay, share_right

SETS = ("rte", "temp", "bluebird", "dog", "weather_amt", "movie_polarity_amt")
OVERLAP = 9
NEAR_ENOUGH = 0.005
BUDGETS = (1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7.5, 9)


def majority(trial, draws=10):
    """Labels a task and accuracy. A tie earns the right class its share."""
    results = []
    for draw in range(draws):
        bought = trial.at_overlap(OVERLAP, draw)
        given = bought.label.cells()
        earned = []
        for task, rows in enumerate(bought.rows_by_task()):
            if task in trial.scored:
                best = multimode(given[rows.start : rows.stop])
                earned.append((trial.scored[task][0] in best) / len(best))
        results.append((len(bought) / len(earned), mean(earned)))
    return np.mean(results, axis=0)


def campaign(trial, rules, per_task):
    """Labels a task, accuracy and the share of idle visits."""
    tasks = len(trial.scored)
    budget = round(per_task * tasks)
    run = replay(trial.kind, trial.answers, trial.gold, rules, budget, trial.seed)
    return run.spent / tasks, share_right(trial.kind, run.labels, trial.scored), run.idle


def saving(trials, rules, labels, accuracy):
    """The saving and idle share where the curve first comes near `accuracy`; 1 if it never does."""
    wanted, below = accuracy - NEAR_ENOUGH, None
    for per_task in BUDGETS:
        cost, reached, idle = np.mean([campaign(t, rules, per_task) for t in trials], axis=0)
        if reached >= wanted:
            if below:
                cost = np.interp(wanted, [below[0], reached], [below[1], cost])
            return labels / cost, idle
        below = reached, cost
    return 1, idle


def show(name, accuracy, figures):
    cells = [f"{times:.2f} | {idle:.0%}" for times, idle in figures]
    print(f"| {name} | {accuracy} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    print("| Set | Majority's accuracy | Saving | Idle | Saving, selective | Idle, selective |")
    print("|---|" + "--:|" * 5)
    rows = []
    for name in args.sets:
        folder = args.data / "choice" / name
        options = ReadOptions(gold=folder / "truth.jsonl")
        question = read_dataset(folder / "answers.jsonl", options).only_question()
        trials, _ = draw_trials(question.kind, question.answers, question.gold, None, args.seeds)
        labels, accuracy = np.mean([majority(trial) for trial in trials], axis=0)
        rows.append([saving(trials, Rules(selective=s), labels, accuracy) for s in (False, True)])
        show(name, f"{accuracy:.1%}", rows[-1])
    columns = np.transpose(rows, (1, 2, 0))
    show("Mean (geometric for savings)", "", [(geometric_mean(x), mean(i)) for x, i in columns])


if __name__ == "__main__":
    main()
