"""Methods for choices between two items.

A label is `{"winner": a, "loser": b}`, or `{"winner": None, "drawn": [a, b]}`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from crowdqc_plugin.aggregation.groups import leaders
from crowdqc_plugin.aggregation.pairwise.crowd_bt import Duels, fit_crowd_bt
from crowdqc_plugin.aggregation.pairwise.verdicts import Bouts, judge
from crowdqc_plugin.aggregation.tallies import TIE, by_worker, codes_of, pair_up, shown, total
from crowdqc_plugin.answers import Answers, Floats, Gold, Label
from crowdqc_plugin.results import Columns, Consensus

METHODS = ("auto", "crowd-bt", "bradley-terry", "majority")


def items_of(label: Label) -> Sequence[Any]:
    return label.get("drawn") or (label["winner"], label["loser"])


def fit_pairs(answers: Answers, gold: Gold, method: str) -> Consensus:
    """A task that holds several pairs is labelled by the one with the most votes."""
    names, bouts = _encode(answers, gold)
    duels = _duels(bouts, len(names))
    fit = fit_crowd_bt(duels, trust_all=method == "bradley-terry")
    score, honesty = fit.state
    verdicts = judge(bouts, score, honesty)
    wins = total(duels.winner, duels.weight, duels.items)
    met = wins + total(duels.loser, duels.weight, duels.items)
    odds = verdicts.odds
    if method == "majority":
        odds, score = bouts.tally(bouts.side), wins / np.maximum(met, 1)

    leads, same = odds > -TIE, bouts.first == bouts.second
    winner = np.where(leads, bouts.first, bouts.second).tolist()
    loser = np.where(leads, bouts.second, bouts.first).tolist()
    main = leaders(bouts.task, bouts.tally(None), len(answers.tasks))[0]
    confidence = np.where(same, 1, np.where(leads, verdicts.chance, 1 - verdicts.chance))
    return Consensus(
        labels=[
            {"winner": names[winner[at]], "loser": names[loser[at]]} if at >= 0 else None
            for at in main.tolist()
        ],
        confidence=np.append(confidence, 0)[main],
        tied=np.append((np.abs(odds) < TIE) & ~same, False)[main],
        credit=verdicts.credit,
        worker_details={"reliability": by_worker(answers, honesty[:-1])},
        tables={"items": (table := _ranking(names, duels, score, wins, met))},
        warnings=[*(fit.warnings or verdicts.warnings), *_islands(table)],
    )


def _encode(answers: Answers, gold: Gold) -> tuple[list[Any], Bouts]:
    labels = answers.label.cells()
    ends = [item for label in labels for item in items_of(label)]
    index = codes_of(ends)
    left, right = np.fromiter(map(index.__getitem__, ends), np.intp).reshape(-1, 2).T
    drawn = np.fromiter((label["winner"] is None for label in labels), bool)
    first, second, pair = pair_up(np.minimum(left, right), np.maximum(left, right))
    task, which, bout = pair_up(answers.task, pair)
    first, second, names = first[which], second[which], list(index)
    held = np.full(len(task), np.nan)
    for at in np.flatnonzero(np.isin(task, list(gold))).tolist():
        accepted = [label["winner"] for label in gold[int(task[at])]]
        held[at] = (names[first[at]] in accepted) - (names[second[at]] in accepted) or np.nan
    side = np.sign(right - left) * ~drawn * 1.0
    return names, Bouts(answers, task, first, second, held, bout, side)


def _duels(bouts: Bouts, items: int) -> Duels:
    """Gold grades the people who answered it, and its own verdict stands in for theirs."""
    worker, people = bouts.answers.worker, len(bouts.answers.workers)
    marks = bouts.gold[bouts.bout] * bouts.side
    side = np.where(np.isnan(marks), bouts.side, bouts.gold[bouts.bout])
    first, second = bouts.first[bouts.bout], bouts.second[bouts.bout]
    weight = np.append(1 + side, 1 - side) / 2 * np.tile(first != second, 2)
    rows = weight > 0
    # On gold the votes are cast by a person of their own, who never errs.
    voter = np.where(np.isnan(marks), worker, people)
    passed = np.append(total(worker, marks > 0, people), 1e6)
    failed = np.append(total(worker, marks < 0, people), 0)
    winner, loser = np.append(first, second)[rows], np.append(second, first)[rows]
    return Duels(items, winner, loser, np.tile(voter, 2)[rows], weight[rows], passed, failed)


def _ranking(names: list[Any], duels: Duels, score: Floats, wins: Floats, met: Floats) -> Columns:
    """Best first. Scores compare only within a group of items that comparisons connect."""
    links = coo_array((duels.weight, (duels.winner, duels.loser)), (duels.items, duels.items))
    group = connected_components(links, directed=False)[1] + 1
    score = score.round(6)
    order = np.argsort(-score, kind="stable")
    return {
        "item": [names[code] for code in order.tolist()],
        "score": shown(score[order], 6),
        "rank": (np.searchsorted(-score[order], -score[order]) + 1).tolist(),
        "wins": wins[order].tolist(),
        "comparisons": met[order].astype(int).tolist(),
        "group": group[order].tolist(),
    }


def _islands(ranking: Columns) -> list[str]:
    groups = max(ranking["group"], default=1)
    if groups == 1:
        return []
    return [
        f"The items fall into {groups} groups that were never compared with each other, "
        "so a score means something only within its group."
    ]
