"""Methods for a path through a tree of classes."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from crowdqc_plugin.aggregation.hierarchy.steps import fit_steps, likeliest
from crowdqc_plugin.aggregation.tallies import by_worker, codes_of, on_gold, pair_up, shown, total
from crowdqc_plugin.answers import Answers, Floats, Gold, Ints
from crowdqc_plugin.results import Consensus

METHODS = ("auto", "steps", "majority")
CERTAIN = 0.95

Path: TypeAlias = tuple[Any, ...]


def fit_paths(
    answers: Answers, gold: Gold, known: Sequence[Path] = (), method: str = "auto", slack: int = 0
) -> Consensus:
    """Labels are paths. `known` lists the tree's leaves, and the last `slack` steps may differ."""
    paths = [tuple(path) for path in answers.label.cells()]
    index = codes_of([*paths, *known, *(tuple(p) for accepted in gold.values() for p in accepted)])
    given = np.array([index[path] for path in paths], np.intp)
    nodes, share = _tree(list(index), total(given, None, len(index)), closed=bool(known))
    graded = np.full((len(answers), nodes.shape[1]), np.nan)
    for row in np.flatnonzero(on_gold(answers, gold)).tolist():
        accepted = [index[tuple(path)] for path in gold[int(answers.task[row])]]
        graded[row] = (nodes[accepted] == nodes[given[row]]).any(axis=0)

    walks = fit_steps(answers, nodes[given], share, graded)
    task, votes = answers.task, answers.votes()
    best, tied, reach = walks.best, walks.tied, walks.reach
    if method == "majority":
        reach = np.array([_share_of_votes(answers, column) for column in nodes[given].T]).T
        best, tied = likeliest(task, len(votes), given, reach[:, -1])
    lengths = np.array([len(path) for path in index], np.intp)[given]
    needed = np.maximum(lengths - slack, 1) - 1 if slack else np.full(len(answers), -1)
    rows = np.arange(len(answers))
    labels = [list(paths[row]) if row >= 0 else None for row in best.tolist()]
    along = np.vstack([reach, np.zeros(reach.shape[1])])[best]
    return Consensus(
        labels=labels,
        confidence=np.append(reach[rows, needed], 0)[best],
        tied=tied,
        credit=np.where(votes[task] > 1, walks.credit[rows, needed], np.nan),
        task_details=_certain_nodes(labels, along),
        worker_details={"skill": by_worker(answers, walks.skill)},
        warnings=walks.warnings,
    )


def _tree(paths: Sequence[Path], counts: Floats, closed: bool) -> tuple[Ints, Floats]:
    """Each path as node codes, and each node's share among its siblings.

    Short paths are padded, so stopping at an inner node is a branch like any other.
    """
    columns: list[Ints] = []
    shares: list[Floats] = []
    above: Ints = np.zeros(len(paths), np.intp)
    for depth in range(max(map(len, paths), default=1)):
        steps = [path[depth : depth + 1] for path in paths]
        names = codes_of([(), *steps], key=lambda step: (len(step), repr(step)))
        parent, name, above = pair_up(above, np.array([names[s] for s in steps], np.intp))
        weight = total(above, counts, len(parent)) + 1
        # Without a list of classes, any fork may have one more branch that nobody took.
        unseen = (total(parent, name, len(parent)) > 0) & (not closed)
        columns.append(above + sum(map(len, shares)))
        shares.append(weight / (total(parent, weight, len(parent)) + unseen)[parent])
    return np.array(columns).T, np.concatenate(shares)


def _share_of_votes(answers: Answers, node: Ints) -> Floats:
    cell = pair_up(answers.task, node)[2]
    share: Floats = np.bincount(cell)[cell] / answers.votes()[answers.task]
    return share


def _certain_nodes(labels: Sequence[list[Any] | None], along: Floats) -> dict[str, list[Any]]:
    lengths = [len(label or ()) for label in labels]
    depths = np.minimum((along >= CERTAIN).sum(axis=1), np.array(lengths, np.intp))
    chances = np.where(depths > 0, along[np.arange(len(labels)), depths - 1], np.nan)
    pairs = zip(labels, depths.tolist(), strict=True)
    return {
        "certain": [label[:depth] if label and depth else None for label, depth in pairs],
        "certain_confidence": shown(chances),
    }
