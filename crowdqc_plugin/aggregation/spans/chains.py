"""Hidden Markov chains of tags, many at once (Rabiner 1989).

Tag 0 is outside any span. Class c has the tags 2c + 1, which begins a span, and 2c + 2 inside it.
"""

from collections.abc import Iterator

import numpy as np

from crowdqc_plugin.answers import Flags, Floats, Ints


def legal_moves(classes: int) -> Flags:
    """From each tag to each: only a span of a class may go on inside that class."""
    tag = np.arange(2 * classes + 1)
    name = (tag + 1) // 2
    legal: Flags = ((tag == 0) | (tag % 2 == 1)) | (name[:, None] == name)
    return legal


class Chains:
    """Chains laid end to end, each of which starts as if after an outside tag."""

    def __init__(self, lengths: Ints) -> None:
        longest_first = np.argsort(-lengths, kind="stable")
        starts = (np.cumsum(lengths) - lengths)[longest_first]
        alive = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
        self._steps = [starts[:count] + step for step, count in enumerate(alive.tolist())]

    def posterior(self, emission: Floats, moves: Floats) -> tuple[Floats, Floats]:
        """The chance of each tag at each position, and how often each move is made."""
        chances, made = np.empty_like(emission), np.zeros_like(moves)
        ones = np.ones(len(moves))
        filtered = list(self._filtered(emission, moves))
        ratio = emission[:0]
        for rows, (ahead, belief) in zip(self._steps[::-1], filtered[::-1], strict=True):
            going_on = belief[: len(ratio)]
            made += going_on.T @ ratio
            going_on *= ratio @ moves.T
            belief /= (belief @ ones)[:, None]
            chances[rows] = belief
            ratio = belief / np.maximum(ahead, 1e-300)
        made[0] += ratio.sum(axis=0)
        return chances, made * moves

    def _filtered(self, emission: Floats, moves: Floats) -> Iterator[tuple[Floats, Floats]]:
        """At each step, the chance of each tag before its evidence is seen, and after."""
        ahead, ones = moves[:1], np.ones(len(moves))
        for rows in self._steps:
            ahead = ahead[: len(rows)]
            belief = ahead * np.take(emission, rows, axis=0)
            belief /= (belief @ ones)[:, None]
            yield ahead, belief
            ahead = belief @ moves

    def best_path(self, emission: Floats, moves: Floats) -> Ints:
        """The most likely tags, by Viterbi's method."""
        scores, ahead = [], moves[:1]
        for rows in self._steps:
            score = ahead[: len(rows)] * emission[rows]
            score /= score.max(axis=1, keepdims=True)
            scores.append(score)
            ahead = np.zeros_like(score)
            for tag, onward in enumerate(moves):
                np.maximum(ahead, score[:, tag, None] * onward, out=ahead)
        path, following = np.zeros(len(emission), int), np.zeros(0, int)
        for rows, score in zip(self._steps[::-1], scores[::-1], strict=True):
            score[: len(following)] *= moves.T[following]
            # Of tags that are level but for rounding, the first wins.
            level = score >= score.max(axis=1, keepdims=True) * (1 - 1e-9)
            path[rows] = following = level.argmax(axis=1)
        return path
