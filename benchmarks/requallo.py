"""Tasks that Requallo completes, and their accuracy, for each requirement and budget."""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np

from crowdqc_plugin.answers import Answers, Gold
from crowdqc_plugin.assessment import assess
from crowdqc_plugin.budget.plan import plan_work
from crowdqc_plugin.formats.sources import ReadOptions, read_dataset
from crowdqc_plugin.kinds.choice import Choice
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.simulation.replay import share_right
from crowdqc_plugin.trust.estimate import estimate_trust

BUDGETS = (800, 1600, 2400, 3200, 4800)
BATCH = 40
"""Labels bought between two plans."""
REQUIREMENTS = {
    "count 3": Rules(policy="requallo-count", requirement=3),
    "ratio 4": Rules(policy="requallo-ratio", requirement=4),
    "ratio 5": Rules(policy="requallo-ratio", requirement=5),
    "test 0.2": Rules(policy="requallo-test", requirement=0.2),
    "test 0.1": Rules(policy="requallo-test", requirement=0.1),
    "test 0.05": Rules(policy="requallo-test", requirement=0.05),
    "count 3, reliability": Rules(policy="requallo-count", requirement=3, reliability=True),
}


def curve(answers: Answers, truth: Gold, rules: Rules, seed: int) -> list[tuple[int, float]]:
    """Completed tasks and their accuracy at each budget. A task's labels come in random order."""
    kind = Choice(method="auto" if rules.reliability else "majority")
    supply = answers.votes()
    shuffled = np.lexsort((np.random.default_rng(seed).random(len(answers)), answers.task))
    turn = np.empty(len(answers), int)
    turn[shuffled] = np.arange(len(answers)) - np.searchsorted(answers.task, answers.task)
    taken, points = np.zeros(len(supply), int), []
    while len(points) < len(BUDGETS):
        found = assess(kind, answers.take(turn < taken[answers.task]), {}, rules)
        # With no cap, a task wants nothing only once it meets the requirement.
        plan = plan_work([found], estimate_trust(found.evidence), replace(rules, max_answers=100))
        order = np.argsort(-plan.priority, kind="stable")
        queue = np.repeat(order, np.minimum(plan.wanted, supply - taken)[order])
        left = BUDGETS[len(points)] - taken.sum()
        if left and len(queue):
            np.add.at(taken, queue[: min(left, BATCH)], 1)
            continue
        done = {task: truth[task] for task in np.flatnonzero(plan.wanted == 0).tolist()}
        points.append((len(done), share_right(kind, dict(enumerate(found.consensus.labels)), done)))
    return points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds choice/rte")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    folder = args.data / "choice" / "rte"
    options = ReadOptions(gold=folder / "truth.jsonl")
    question = read_dataset(folder / "answers.jsonl", options).only_question()
    print(f"| Requirement | {' | '.join(f'{budget:,} labels' for budget in BUDGETS)} |")
    print("|---|" + "--:|" * len(BUDGETS))
    for name, rules in REQUIREMENTS.items():
        runs = [curve(question.answers, question.gold, rules, seed) for seed in range(args.seeds)]
        cells = [
            f"{mean(done for done, _ in at):.0f} at {mean(right for _, right in at):.1%}"
            for at in zip(*runs, strict=True)
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
