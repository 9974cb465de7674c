"""Who worked when, how fast, how much and at what cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from crowdqc_plugin.answers import Column, Flags, Floats, Ints, Label
from crowdqc_plugin.insights.classes import distinct
from crowdqc_plugin.insights.statistics import Finding, medians, ratio, welch

HOUR, DAY = 3600, 86400
PERIODS = (60, 600, HOUR, DAY, 7 * DAY, 28 * DAY, 364 * DAY)
MOST_PERIODS = 96
IDLE = 10
"""A time over this many medians is a tab left open, and no measure of work."""


@dataclass(frozen=True)
class Work:
    """One row for each submitted answer, however many questions it covers. NaN is unknown."""

    worker: Ints
    seconds: Floats
    submitted: Floats
    """In seconds since 1970, UTC."""


def timed(seconds: Floats) -> Floats:
    """Work times, with NaN for those that were not measured: imports record 0."""
    return np.where((seconds > 0) & (seconds < 365 * DAY), seconds, np.nan)


def median_seconds(seconds: Floats) -> float | None:
    known = seconds[~np.isnan(timed(seconds))]
    return float(np.median(known)) if len(known) else None


def labels_an_hour(seconds: Floats) -> float | None:
    typical = median_seconds(seconds)
    return HOUR / typical if typical else None


def cost_a_label(price: float, answers: int, labelled: int) -> float | None:
    """What a final label cost, when every answer, gold included, is paid `price`."""
    return price * answers / labelled if labelled else None


def timeline(work: Work, workers: Sequence[int], gap: float = 0) -> list[Floats]:
    """For each of `workers`, rows of (start, end). Answers within `gap` seconds are joined."""
    longest = IDLE * (median_seconds(work.seconds) or 0)
    start = work.submitted - np.minimum(np.nan_to_num(timed(work.seconds)), longest)
    stretches = []
    for worker in workers:
        rows = np.flatnonzero((work.worker == worker) & ~np.isnan(start))
        rows = rows[np.argsort(start[rows])]
        starts, ends = start[rows], np.maximum.accumulate(work.submitted[rows])
        opens = starts > np.append(-np.inf, ends[:-1] + gap)
        stretches.append(np.column_stack([starts[opens], ends[np.roll(opens, -1)]]))
    return stretches


@dataclass(frozen=True)
class Activity:
    """Work in consecutive periods of `period` seconds."""

    period: int
    starts: Floats
    total: Ints
    trusted: Ints
    people: Ints
    seconds: Floats
    """The median work time."""


def work_over_time(work: Work, trusted: Flags) -> Activity | None:
    """`trusted` is for each worker."""
    dated = ~np.isnan(work.submitted)
    if not dated.any():
        return None
    when, worker = work.submitted[dated], work.worker[dated]
    span = float(np.ptp(when))
    period = next((p for p in PERIODS if span < p * MOST_PERIODS), ceil(span / MOST_PERIODS))
    first = when.min() // period
    slot = (when // period - first).astype(np.int64)
    size = int(slot.max()) + 1
    return Activity(
        period,
        (first + np.arange(size)) * period,
        np.bincount(slot),
        np.bincount(slot[trusted[worker]], minlength=size),
        np.bincount(np.unique(slot * len(trusted) + worker) // len(trusted)),
        medians(slot, timed(work.seconds[dated]), size),
    )


def work_by_hour(work: Work, trusted: Flags) -> tuple[Ints, Ints]:
    """All answers, and trusted people's, in each hour of the day, UTC."""
    dated = ~np.isnan(work.submitted)
    hour = (work.submitted[dated] % DAY // HOUR).astype(np.int64)
    return np.bincount(hour, minlength=24), np.bincount(
        hour[trusted[work.worker[dated]]], minlength=24
    )


@dataclass(frozen=True)
class Trend:
    """For each worker, the median time in the earlier and the later half of their answers."""

    early: Floats
    late: Floats
    slope: Floats
    """In seconds of work for each hour that passes, through the two halves' medians."""
    answers: Ints


def time_trend(work: Work, workers: int) -> Trend:
    seconds = timed(work.seconds)
    known = ~np.isnan(seconds + work.submitted)
    worker, when, seconds = work.worker[known], work.submitted[known], seconds[known]
    middle = medians(worker, when, workers)[worker]
    (early, began), (late, ended) = (
        [medians(worker[half], values[half], workers) for values in (seconds, when)]
        for half in (when < middle, when > middle)
    )
    slope = ratio(late - early, (ended - began) / HOUR)
    return Trend(early, late, slope, np.bincount(worker, minlength=workers))


@dataclass(frozen=True)
class AnswerTime:
    label: Label
    answers: int
    seconds: float
    """The median."""
    against_rest: Finding | None
    """Welch's test against all other answers, without idle times."""


def time_by_answer(label: Column, seconds: Floats, most: int = 12) -> list[AnswerTime]:
    """Work time for the most common answers, slowest first."""
    known = ~np.isnan(timed(seconds))
    label, seconds = distinct(label.take(known)), seconds[known]
    counts = np.bincount(label.codes)
    typical = medians(label.codes, seconds, len(counts))
    active = seconds <= IDLE * typical[label.codes]
    times = []
    for code in np.argsort(-counts, kind="stable")[:most].tolist():
        own = label.codes == code
        test = welch(seconds[active & own], seconds[active & ~own])
        times.append(AnswerTime(label.values[code], int(counts[code]), float(typical[code]), test))
    return sorted(times, key=lambda time: -time.seconds)


@dataclass(frozen=True)
class Pareto:
    cumulative: Floats
    """The share of the work that the busiest 1, 2, 3... people did."""

    def top(self, share: float) -> float:
        """The work of the busiest `share` of people, rounded up to whole people."""
        return float(self.cumulative[max(1, ceil(round(share * len(self.cumulative), 9))) - 1])

    @property
    def cover_half(self) -> int:
        return int(np.searchsorted(self.cumulative, 0.5)) + 1


def pareto(counts: Ints) -> Pareto | None:
    busy = np.sort(counts[counts > 0])[::-1]
    return Pareto(np.cumsum(busy) / busy.sum()) if len(busy) else None


@dataclass(frozen=True)
class GroupShares:
    """Each group's share of four totals, largest group first. NaN where a total is 0."""

    groups: list[Any]
    people: Floats
    trusted_people: Floats
    work: Floats
    trusted_work: Floats


def group_shares(groups: Sequence[Any], counts: Ints, trusted: Flags) -> GroupShares:
    """All three arguments are for each worker. People with no answers are left out."""
    active = counts > 0
    column = distinct(Column(np.flatnonzero(active), groups))
    weights = (active, trusted, counts, counts * trusted)
    sums = [np.bincount(column.codes, weight[active]) for weight in weights]
    order = np.argsort(-sums[0], kind="stable")
    shares = (ratio(total[order], float(total.sum())) for total in sums)
    return GroupShares([column.values[code] for code in order], *shares)
