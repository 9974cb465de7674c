"""How often the pausing rule stops good people, and how soon it stops bad ones. Simulated."""

import argparse
from math import inf
from statistics import median

from crowdqc_plugin.rules import Rules
from crowdqc_plugin.simulation.exams import careful, guessing, sit_gold

LATE = 50
EVEN = (0.5, 0.5)
# Name, the crowd's accuracy, how many careful people, how many guessers, the share of each class.
CROWDS = (
    ("29 at 90%", 0.9, 29, 1, EVEN),
    ("5 at 90%", 0.9, 5, 1, EVEN),
    ("2 at 90%", 0.9, 2, 1, EVEN),
    ("1 at 90%", 0.9, 1, 1, EVEN),
    ("29 at 70%", 0.7, 29, 1, EVEN),
    ("2 at 70%", 0.7, 2, 1, EVEN),
    ("1 at 70%", 0.7, 1, 1, EVEN),
    ("10 at 90%, 15 guessers", 0.9, 10, 15, EVEN),
    ("29 at 90%, 5 classes", 0.9, 29, 1, (0.2,) * 5),
    ("29 at 70%, 5 classes", 0.7, 29, 1, (0.2,) * 5),
    ("29 at 90%, 85% one class", 0.9, 29, 1, (0.85, 0.15)),
)


def middle(counts: list[int | None], since: int = 0) -> str:
    value = median(inf if count is None else count - since for count in counts)
    return "not caught" if value == inf else f"{value:g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=1000, help="careful people for each row")
    people = parser.parse_args().people
    print("| Crowd | Careful people paused | Guesser | Late guesser | One answer always |")
    print("|---|--:|--:|--:|--:|")
    for name, accuracy, size, guessers, shares in CROWDS:
        crowd = [careful(accuracy)] * size
        seeds = range(people // size)
        good = [when for seed in seeds for when in sit_gold(crowd, shares, Rules(), seed)]
        cells = [f"{sum(when is not None for when in good) / len(good):.1%}"]
        for bad, since in ((guessing(), 0), (guessing(LATE, accuracy), LATE), (lambda *_: 0, 0)):
            caught = [
                when
                for seed in range(people // 25 // guessers)
                for when in sit_gold(crowd + [bad] * guessers, shares, Rules(), seed)[size:]
            ]
            cells.append(middle(caught, since))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
