"""From tags on pieces of text back to spans, and the chance that each is right."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from crowdqc_plugin.aggregation.regions.arrays import keyed, ranges, sums
from crowdqc_plugin.aggregation.regions.findings import Findings, Risks
from crowdqc_plugin.aggregation.regions.marks import Marks, class_entry
from crowdqc_plugin.aggregation.regions.matching import Placed, assign
from crowdqc_plugin.aggregation.regions.shapes import Intervals
from crowdqc_plugin.aggregation.spans import model
from crowdqc_plugin.aggregation.spans.chains import Chains, legal_moves
from crowdqc_plugin.aggregation.spans.pieces import Pieces, tag_class
from crowdqc_plugin.answers import Answers, Floats, Ints

BLOCK = 500_000
"""About how many chances are held at once while each answer is judged by the others."""


def fit_spans(answers: Answers, marks: Marks, tolerance: float, majority: bool) -> Findings:
    """Offsets are whole numbers. `tolerance` is 1 minus the overlap (IoU) that counts as right."""
    start, end = np.array([(m["start"], m["end"]) for m in marks.entries], int).reshape(-1, 2).T
    pieces, classes = Pieces.of(answers, marks, start, end), tag_class(marks).max(initial=0) + 1
    if majority:
        tagging = model.tag_by_majority(answers, pieces, classes)
    else:
        tagging = model.tag_by_trust(answers, pieces, classes)
    chains = Chains(pieces.lengths)
    chances, _ = chains.posterior(model.emission(tagging.logs, pieces.truth), tagging.moves)
    path = chains.best_path(chances, legal_moves(classes).astype(float))
    alone = (answers.votes()[pieces.task] == 1)[pieces.cell_piece]
    alone &= pieces.truth[pieces.cell_piece] < 0
    path[pieces.cell_piece[alone]] = pieces.cell_tag[alone]

    first, after = _spans_in(path)
    task, name, chain_task = pieces.task[first], path[first] // 2, pieces.task[pieces.gap]
    right, lacking = _judge(path, chances, pieces.chain, pieces.start, tolerance)
    doubt = lacking + sums(pieces.chain[first], 1 - right, len(lacking))
    found = Intervals.between(pieces.start[first], pieces.start[after])
    given = Placed(Intervals.between(start, end), marks.task, tag_class(marks))
    equal = np.ones(len(first), int)
    mark_right, missed = _judge_answers(pieces, tagging, tolerance)
    names = [*marks.name.values, None]
    return Findings(
        things=[
            {"start": start, "end": end} | class_entry(names[code])
            for start, end, code in np.c_[pieces.start[first], pieces.start[after], name].tolist()
        ],
        task=task,
        right=right,
        lacking=Risks.of_counts(chain_task, lacking).joined(
            Risks.of_unseen(tagging.unseen[:, 1:].sum(axis=1))
        ),
        splits=chain_task[(_even_pieces(answers, pieces, path) > 0) & (doubt > 0.1)],
        marks=marks,
        member=assign(given, marks.row, Placed(found, task, name), equal, found.reach),
        mark_right=np.concatenate([mark_right, np.ones(len(marks) - len(mark_right))]),
        missed=missed,
        warnings=tagging.warnings,
    )


def _spans_in(tags: Ints) -> tuple[Ints, Ints]:
    """The first position of each span, and the one after its last."""
    first, stops = np.flatnonzero(tags % 2), np.flatnonzero((tags == 0) | (tags % 2 == 1))
    return first, stops[np.searchsorted(stops, first, "right")]


def _judge(
    tags: Ints, chances: Floats, chain: Ints, offset: Ints, tolerance: float
) -> tuple[Floats, Floats]:
    """The chance that each span in `tags` is right, and how many spans each chain lacks.

    A span is taken as right if a true one of its class starts, and one ends, close enough.
    """
    first, after = _spans_in(tags)
    keys, slack = keyed(chain, offset), tolerance * (offset[after] - offset[first])

    def around(at: Ints) -> tuple[Ints, Ints, Ints]:
        low = np.searchsorted(keys, keyed(chain[at], offset[at] - slack), "left")
        high = np.searchsorted(keys, keyed(chain[at], offset[at] + slack), "right")
        span, near = ranges(low, high - low)
        return span, near, tags[first][span]

    span, near, tag = around(first)
    starts = sums(span, chances[near, tag], len(first))
    span, near, tag = around(after)
    ending = chances[near - 1, tag] + chances[near - 1, tag + 1] - chances[near, tag + 1]
    right = np.minimum(starts, sums(span, ending, len(first))).clip(0, 1)
    return right, sums(chain, chances[:, 1::2].sum(axis=1) - tags % 2, 0).clip(0)


def _judge_answers(
    pieces: Pieces, tagging: model.Tagging, tolerance: float
) -> tuple[Floats, Risks]:
    """`_judge` for each person's own spans, with their own evidence taken out."""
    right, lacking = np.zeros(len(pieces.cell_tag)), np.zeros(len(pieces.cell_tag))
    for cells in _blocks(pieces, BLOCK // len(tagging.moves)):
        piece, tags = pieces.cell_piece[cells], pieces.cell_tag[cells]
        gap = pieces.gap[piece]
        view: Ints = np.cumsum(gap) - gap
        logs = tagging.logs[piece] - tagging.case_logs[tagging.case[cells]]
        evidence = model.emission(logs, pieces.truth[piece])
        chances, _ = Chains(np.bincount(view)).posterior(evidence, tagging.moves)
        judged = _judge(tags, chances, view, pieces.start[piece], tolerance)
        right[cells][tags % 2 == 1], lacking[cells][gap] = judged
    ends = pieces.gap[pieces.cell_piece]
    return right[pieces.mark_cell], Risks.of_counts(pieces.cell_row[ends], lacking[ends])


def _blocks(pieces: Pieces, size: int) -> Iterator[slice]:
    """Stretches of cells that each end with a chain."""
    ends = np.flatnonzero(pieces.gap[pieces.cell_piece]) + 1
    cuts = ends[np.diff(ends // size, append=-1) != 0]
    return (slice(*pair) for pair in pairwise([0, *cuts.tolist()]))


def _even_pieces(answers: Answers, pieces: Pieces, path: Ints) -> Floats:
    """How many pieces of each chain have their tag from exactly half of the people."""
    support = sums(pieces.cell_piece, pieces.cell_tag == path[pieces.cell_piece], len(path))
    return sums(pieces.chain, 2 * support == answers.votes()[pieces.task], 0)
