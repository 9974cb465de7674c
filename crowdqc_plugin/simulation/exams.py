"""Simulated people who answer gold side by side, under the real pausing rule."""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeAlias

from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.pausing import GoldAnswer, Tally, judge, set_bar

Sitter: TypeAlias = Callable[[Random, int, int, int], int]
"""Gives a class, from the question's number, its true class and the number of classes."""


def careful(accuracy: float) -> Sitter:
    def answer(draw: Random, number: int, truth: int, classes: int) -> int:
        return truth if draw.random() < accuracy else (truth + draw.randrange(1, classes)) % classes

    return answer


def guessing(after: int = 0, accuracy: float = 0.9) -> Sitter:
    """Someone who works at `accuracy` for `after` questions, and guesses from then on."""
    before = careful(accuracy)
    return lambda draw, number, truth, classes: (
        before(draw, number, truth, classes) if number < after else draw.randrange(classes)
    )


def sit_gold(
    people: Sequence[Sitter], shares: Sequence[float], rules: Rules, seed: int, length: int = 100
) -> list[int | None]:
    """After how many gold questions each person is paused, if ever.

    `shares` says how common each class is. All start together, so the crowd's level is learnt
    on the way, and each meets the same gold in an order of their own.
    """
    draw = Random(seed)
    truths = draw.choices(range(len(shares)), shares, k=length)
    orders = [draw.sample(range(length), length) for _ in people]
    given: list[dict[int, int]] = [{} for _ in people]
    passed, seen, scores = [0] * length, [0] * length, [0] * len(people)
    paused: list[int | None] = [None] * len(people)

    def count(gold: int, label: int, sign: int) -> None:
        passed[gold] += sign * (label == truths[gold])
        seen[gold] += sign

    def fails(person: int) -> bool:
        peers = [
            Tally(scores[peer], len(given[peer]))
            for peer in range(len(people))
            if peer != person and paused[peer] is None
        ]
        history = []
        for gold, label in given[person].items():
            right = label == truths[gold]
            others = Tally(passed[gold] - right, seen[gold] - 1)
            history.append(GoldAnswer(right, others, label, truths[gold]))
        return judge(history, set_bar(peers, 1 / len(shares), rules), rules).pause

    for number in range(length):
        for person in [person for person, when in enumerate(paused) if when is None]:
            gold = orders[person][number]
            label = given[person][gold] = people[person](draw, number, truths[gold], len(shares))
            count(gold, label, 1)
            scores[person] += label == truths[gold]
            if label != truths[gold] and fails(person):
                paused[person] = number + 1
                for answer in given[person].items():
                    count(*answer, -1)
    return paused
