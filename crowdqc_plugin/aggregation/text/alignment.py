"""Line up the answers to each task, word under word, as in ROVER (Fiscus 1997)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Self, TypeAlias

import numpy as np
from rapidfuzz.distance import Levenshtein

from crowdqc_plugin.aggregation.text.words import pieces, plain
from crowdqc_plugin.answers import Answers, Flags, Ints

Line: TypeAlias = tuple[int, ...]
"""A text as word codes."""

NOTHING = 0
"""The word code of an answer that has no word in a slot."""

SHORT = 3
"""A task whose answers mostly have this many words or fewer is voted on whole."""

_GAP = 16  # Slots for each word of the backbone: its own, and those for words put before it.


@dataclass(frozen=True)
class Tokens:
    """Every word of every answer. Codes follow sorted order, so row order cannot matter."""

    spellings: Sequence[str]
    vocabulary: Sequence[str]
    spelling: Ints
    word: Ints
    row: Ints
    lines: Sequence[Line]
    whole: Flags
    """For each task, whether each of its answers is one token."""

    @classmethod
    def of(cls, answers: Answers, always_whole: bool) -> Self:
        texts = answers.label.cells()
        cut = list(map(pieces, texts))
        short = np.fromiter(map(len, cut), np.intp) <= SHORT
        whole = always_whole | (
            2 * np.bincount(answers.task, short, len(answers.tasks)) > answers.votes()
        )
        for row in np.flatnonzero(whole[answers.task]).tolist():
            cut[row] = [texts[row]]
        spellings = sorted(set(chain.from_iterable(cut)))
        meanings = list(map(plain, spellings))
        vocabulary = sorted({"", *meanings})
        spelling = _codes(chain.from_iterable(cut), spellings)
        word = _codes(meanings, vocabulary)[spelling]
        row = np.repeat(np.arange(len(cut)), np.fromiter(map(len, cut), np.intp))
        lines = split_lines(word, row, len(cut))
        return cls(spellings, vocabulary, spelling, word, row, lines, whole)


@dataclass(frozen=True)
class Grid:
    """A task has slots in reading order. Each of its answers casts one vote in each slot,
    and the votes for the same word in a slot make one option.
    """

    slot_task: Ints
    slot_word: Ints
    """What the backbone has in each slot."""
    option_slot: Ints
    option_word: Ints
    vote_option: Ints
    vote_row: Ints
    token_option: Ints
    """For each of the `Tokens`, the option it votes for; -1 if it found no slot."""

    @cached_property
    def option_task(self) -> Ints:
        return self.slot_task[self.option_slot]


def align(answers: Answers, tokens: Tokens, backbones: Sequence[Line]) -> Grid:
    """Place every word against its task's backbone."""
    own = (backbones[task] for task in answers.task.tolist())
    place = np.fromiter(chain.from_iterable(map(_places, own, tokens.lines)), np.int64)
    placed = place >= 0
    row, span = tokens.row[placed], place.max(initial=0) + 1
    slots, slot = np.unique(answers.task[row] * span + place[placed], return_inverse=True)
    slot_task, votes = slots // span, answers.votes()

    voters = votes[slot_task]
    vote_slot = np.repeat(np.arange(len(slots)), voters)
    row_to_vote = (np.cumsum(voters) - voters) - (np.cumsum(votes) - votes)[slot_task]
    cast = row_to_vote[slot] + row
    vote_word = np.full(len(vote_slot), NOTHING)
    vote_word[cast] = tokens.word[placed]

    size = len(tokens.vocabulary)
    options, vote_option = np.unique(vote_slot * size + vote_word, return_inverse=True)
    token_option = np.full(len(place), -1)
    token_option[placed] = vote_option[cast]
    vote_row = np.arange(len(vote_slot)) - row_to_vote[vote_slot]
    slot_word = _backbone_words(backbones, slot_task, slots % span)
    return Grid(
        slot_task, slot_word, *np.divmod(options, size), vote_option, vote_row, token_option
    )


def split_lines(codes: Ints, owner: Ints, owners: int) -> list[Line]:
    """Cut codes, sorted by their owner, into one line for each owner."""
    flat = tuple(codes.tolist())
    bounds = np.searchsorted(owner, np.arange(owners + 1)).tolist()
    return [flat[start:end] for start, end in pairwise(bounds)]


def _places(backbone: Line, line: Line) -> list[int]:
    places: list[int] = []
    for edit, start, end, first, last in Levenshtein.opcodes(backbone, line).as_list():
        if edit == "insert":
            places += [start * _GAP + k if k < _GAP - 1 else -1 for k in range(last - first)]
        elif edit != "delete":
            places += range(start * _GAP + _GAP - 1, end * _GAP, _GAP)
    return places


def _backbone_words(backbones: Sequence[Line], task: Ints, place: Ints) -> Ints:
    length = np.fromiter(map(len, backbones), np.int64)
    flat = np.fromiter(chain(*backbones, [NOTHING]), np.int64)
    position, within = np.divmod(place, _GAP)
    return np.where(within == _GAP - 1, flat[(length.cumsum() - length)[task] + position], NOTHING)


def _codes(items: Iterable[str], known: Sequence[str]) -> Ints:
    index = {item: code for code, item in enumerate(known)}
    return np.fromiter(map(index.__getitem__, items), np.int64)
