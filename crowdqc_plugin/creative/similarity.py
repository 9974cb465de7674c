"""A map of one task's outputs, from votes on which are alike and which is better."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from crowdqc_plugin.aggregation.groups import leaders
from crowdqc_plugin.aggregation.reviews.scarpa import Tally, cluster, embed
from crowdqc_plugin.aggregation.tallies import shown
from crowdqc_plugin.creative.rows import rows_of, yes_or_no
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.names import name_key
from crowdqc_plugin.formats.notes import listed
from crowdqc_plugin.results import Columns

Votes: TypeAlias = Counter[tuple[str, str, bool]]


@dataclass(frozen=True)
class SimilarityMap:
    columns: Columns
    """`output`; `score` from preferences; `x`, `y`, `cluster` from similarity; `best` from both."""
    loss: float
    warnings: Sequence[str]


def similarity_map(votes: Any, task: Any = None, clusters: int | None = None) -> SimilarityMap:
    """From rows of `left`, `right`, and `similar` (yes or no), `label` (the better one) or both.

    With a `worker` column, a person's last vote on a pair counts. With several tasks, name one.
    """
    alike, preferred = _count(_one_task(votes, task))
    names = _in_neutral_order(alike, preferred)
    if clusters is not None and not 1 <= clusters <= len(names):
        raise CrowdqcError(f"Ask for 1 to {len(names)} clusters, not {clusters}.")
    code = {name: at for at, name in enumerate(names)}
    similar, better = _tally(alike, code), _tally(preferred, code)
    fit = embed(len(names), similar, better)
    score = fit.score.round(4) if preferred else np.zeros(len(names))
    order = np.argsort(-score, kind="stable")
    columns: dict[str, Sequence[Any]] = {"output": [names[at] for at in order]}
    if preferred:
        columns["score"] = shown(score[order])
    if alike:
        found = cluster(fit.points, similar, clusters)[order].tolist()
        number = {group: at for at, group in enumerate(dict.fromkeys(found))}
        group = np.array([number[each] for each in found])
        x, y = map(shown, fit.points[order].T)
        columns |= {"x": x, "y": y, "cluster": (group + 1).tolist()}
        if preferred:
            best = leaders(group, score[order], len(number))[0]
            columns["best"] = np.isin(np.arange(len(names)), best).tolist()
    return SimilarityMap(columns, fit.loss, _unlinked(len(names), similar, better))


def _one_task(votes: Any, task: Any) -> list[tuple[str, ...]]:
    rows = rows_of(votes, "votes", ("left", "right"), ("similar", "label", "worker", "task"))
    tasks = sorted({row[-1] for row in rows})
    if name_key(task) not in tasks if task is not None else len(tasks) > 1:
        raise CrowdqcError(f"A map shows one task. Name one of these with --task: {listed(tasks)}.")
    return [row[:-1] for row in rows if task is None or row[-1] == name_key(task)]


def _count(rows: Sequence[tuple[str, ...]]) -> tuple[Votes, Votes]:
    alike, preferred = {}, {}
    for number, (left, right, similar, label, worker) in enumerate(rows):
        if left == right:
            raise CrowdqcError(f"A vote compares {left!r} with itself.")
        if label not in ("", left, right):
            raise CrowdqcError(f"The winner {label!r} is neither {left!r} nor {right!r}.")
        first, second = sorted((left, right))
        vote = (worker or number, first, second)
        if similar:
            alike[vote] = (first, second, yes_or_no(similar, "similar"))
        if label:
            preferred[vote] = (label, right if label == left else left, True)
    if not alike and not preferred:
        raise CrowdqcError("There are no votes. Fill in a column named similar or label.")
    return Counter(alike.values()), Counter(preferred.values())


def _in_neutral_order(alike: Votes, preferred: Votes) -> list[str]:
    """Random starts follow this order, so it comes from the votes and not from the names."""
    ties = [(a, b, 2 + yes, n) for (x, y, yes), n in alike.items() for a, b in ((x, y), (y, x))]
    ties += [t for (a, b, _), n in preferred.items() for t in ((a, b, 0, n), (b, a, 1, n))]
    mark = dict.fromkeys((tie[0] for tie in ties), 0)
    for _ in range(3):
        before, mark = mark, dict.fromkeys(mark, 0)
        for name, other, relation, count in ties:
            mark[name] += hash((before[other], relation, count))
    return sorted(mark, key=lambda name: (mark[name], name))


def _tally(votes: Votes, code: Mapping[str, int]) -> Tally:
    rows = sorted((code[a], code[b], n * yes, n * (not yes)) for (a, b, yes), n in votes.items())
    first, second, yes, no = np.array(rows, int).reshape(-1, 4).T
    return Tally(first, second, yes.astype(float), no.astype(float))


def _unlinked(size: int, similar: Tally, better: Tally) -> list[str]:
    pairs = np.r_[similar.first, better.first], np.r_[similar.second, better.second]
    groups = connected_components(coo_array((np.ones(len(pairs[0])), pairs), (size, size)), False)[
        0
    ]
    message = f"The votes form {groups} disconnected groups, whose places cannot be compared."
    return [message] if groups > 1 else []
