"""Texts cut wherever anybody's span starts or ends, and each person's tag on each piece.

Pieces make the model the same for characters as for tokens, and spare it the unmarked text.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdqc_plugin.aggregation.regions.arrays import firsts, keyed, ranges, sums
from crowdqc_plugin.aggregation.regions.marks import Marks
from crowdqc_plugin.answers import Answers, Flags, Ints


@dataclass(frozen=True)
class Pieces:
    """A chain is a stretch of pieces that somebody marked, and the unmarked gap after it.

    A cell is one answer's view of one piece. Cells are in order of chain, answer and piece.
    """

    start: Ints
    task: Ints
    chain: Ints
    gap: Flags
    truth: Ints
    """Gold's tag on each piece; 0 on a gap, and otherwise -1."""
    lengths: Ints
    """Of each chain."""
    cell_piece: Ints
    cell_row: Ints
    cell_tag: Ints
    mark_cell: Ints
    """The first cell of each mark that is not gold's."""
    known: Flags
    """For each task, whether gold settles it."""

    @classmethod
    def of(cls, answers: Answers, marks: Marks, start: Ints, end: Ints) -> Self:
        layer = _layers(marks, start, end)
        track = np.tile(marks.task.astype(np.int64) * (layer.max(initial=0) + 1) + layer, 2)
        cuts, at = np.unique(keyed(track, np.concatenate([start, end])), return_inverse=True)
        first, last = at.reshape(2, -1)
        gap = np.cumsum(sums(at, np.repeat([1, -1], len(marks)), len(cuts))) == 0
        task = np.tile(marks.task, 2)[firsts(at, len(cuts))]
        chain = np.cumsum(gap) - gap
        lengths = np.bincount(chain)
        heads = np.cumsum(lengths) - lengths

        votes = answers.votes()
        first_row = np.cumsum(votes) - votes
        viewed, row = ranges(first_row[task[heads]], votes[task[heads]])
        view, cell_piece = ranges(heads[viewed], lengths[viewed])
        sizes, own = lengths * votes[task[heads]], chain[first]
        cell = (np.cumsum(sizes) - sizes)[own] + first - heads[own]
        cell += (marks.row - first_row[marks.task]) * lengths[own]

        given, name, size = marks.worker >= 0, tag_class(marks), last - first
        tags = _painted(np.zeros(len(view), int), cell[given], size[given], name[given])
        truth = np.where(gap | marks.known[task], 0, -1)
        truth = _painted(truth, first[~given], size[~given], name[~given])
        position = cuts.imag.astype(int)
        return cls(
            position,
            task,
            chain,
            gap,
            truth,
            lengths,
            cell_piece,
            row[view],
            tags,
            cell[given],
            marks.known,
        )


def tag_class(marks: Marks) -> Ints:
    """Each mark's class from 0, with "no class" as a last one."""
    return np.where(marks.name.codes < 0, len(marks.name.values), marks.name.codes)


def _painted(tags: Ints, first: Ints, size: Ints, name: Ints) -> Ints:
    span, position = ranges(first, size)
    tags[position] = 2 * name[span] + 2
    tags[first] -= 1
    return tags


def _layers(marks: Marks, start: Ints, end: Ints) -> Ints:
    """Spans that one person overlaps go on different layers, where they do not compete."""
    order = np.lexsort((start, marks.row))
    row = marks.row[order]
    overlaps = (row[1:] == row[:-1]) & (start[order][1:] < end[order][:-1])
    by_task = defaultdict(list)
    for mark in np.flatnonzero(np.isin(marks.task, marks.task[order][1:][overlaps])).tolist():
        by_task[marks.task[mark]].append(mark)
    layer = np.zeros(len(marks), int)
    for rows in by_task.values():
        spans = np.column_stack([start[rows], end[rows], marks.name.codes[rows]])
        layer[rows] = _task_layers(spans, marks.row[rows])
    return layer


def _task_layers(spans: Ints, author: Ints) -> Ints:
    """The most popular spans are placed first, and the rest join the span they are most like."""
    distinct, which, support = np.unique(spans, axis=0, return_inverse=True, return_counts=True)
    start, end, name = distinct.T
    authors: list[set[int]] = [set() for _ in distinct]
    for span, person in zip(which.ravel().tolist(), author.tolist(), strict=True):
        authors[span].add(person)
    layer = np.full(len(distinct), -1)
    for span in np.lexsort((start - end, -support)).tolist():
        shared = np.minimum(end, end[span]) - np.maximum(start, start[span])
        near = np.flatnonzero((shared > 0) & (layer >= 0))
        barred = {layer[other] for other in near if authors[other] & authors[span]}
        extent = np.maximum(end[near], end[span]) - np.minimum(start[near], start[span])
        likeness = shared[near] / extent + (name[near] == name[span])
        wanted = [*layer[near[np.argsort(-likeness, kind="stable")]], *range(len(barred) + 1)]
        layer[span] = next(choice for choice in wanted if choice not in barred)
    return layer[which.ravel()]
