"""When the work was done, and by whom."""

import numpy as np

from crowdqc_plugin.answers import Floats, Ints
from crowdqc_plugin.insights import work
from crowdqc_plugin.insights.blocks import (
    Heading,
    Section,
    Series,
    Table,
    chart,
    clip,
    figure,
    series,
    table,
)
from crowdqc_plugin.insights.predictors import is_missing, is_numeric
from crowdqc_plugin.insights.study import Study
from crowdqc_plugin.insights.wording import count, moment, number, people, percent

OVER_TIME = Heading(
    "over-time",
    "work",
    "Work over time",
    "Trusted work comes from people who are proven, not at risk and not paused. Times are UTC.",
)
TIMELINE = Heading(
    "timeline",
    "work",
    "Who worked when",
    "Each bar is a stretch of work, with short breaks joined. Times are UTC.",
)
PARETO = Heading(
    "pareto",
    "work",
    "Who does the work",
    "When a few people do most of the work, their accuracy is the accuracy of the job.",
)
GROUPS = Heading(
    "groups",
    "work",
    "Work by group",
    "A group with few trusted people can still give much of the trusted work. An entry exam is "
    "fairer than shutting a group out, and loses less.",
)
NEEDS_TIMES = "This needs the time at which each answer was submitted."
MOST_TIMELINE_ROWS, MOST_STRETCHES, MOST_GROUPS, MOST_ATTRIBUTES = 25, 150, 20, 8


def over_time(study: Study) -> Section:
    found = work.work_over_time(study.work, study.trusted)
    if found is None:
        return OVER_TIME.empty(NEEDS_TIMES)
    periods = [moment(start, clock=found.period < work.DAY) for start in found.starts]
    finding = (
        f"Trusted people gave {percent(found.trusted.sum() / found.total.sum())} of "
        f"{count(found.total.sum(), 'answer')}. The busiest period began "
        f"{periods[int(found.total.argmax())]}."
    )
    total, trusted = work.work_by_hour(study.work, study.trusted)
    busiest = f"The busiest hour starts at {total.argmax()}:00 UTC."
    active = [series("People", found.people)]
    most = f"At most {people(found.people.max())} worked in one period."
    charts = [
        chart(
            "bar", "Answers", finding, ("", "Answers"), _split(found.total, found.trusted), periods
        ),
        chart("bar", "People at work", most, ("", "People"), active, periods),
        chart(
            "bar", "By hour of day", busiest, ("Hour", "Answers"), _split(total, trusted), range(24)
        ),
    ]
    return OVER_TIME.found(finding, charts=charts)


def timeline(study: Study) -> Section:
    dated = ~np.isnan(study.work.submitted)
    if not dated.any():
        return TIMELINE.empty(NEEDS_TIMES)
    first, last = study.work.submitted[dated].min(), study.work.submitted[dated].max()
    counts = np.bincount(study.work.worker[dated])
    active = np.count_nonzero(counts)
    shown = np.argsort(-counts, kind="stable")[: min(active, MOST_TIMELINE_ROWS)].tolist()
    stretches = work.timeline(study.work, shown, gap=(last - first) / MOST_STRETCHES)
    bars: dict[bool, list[tuple[float, ...]]] = {True: [], False: []}
    for row, (worker, own) in enumerate(zip(shown, stretches, strict=True)):
        bars[bool(study.trusted[worker])] += [(*stretch, row) for stretch in own.round()]
    drawn = [series("Trusted", bars[True]), series("Others", bars[False], "warn")]
    clock = last - first < 30 * work.DAY
    finding = f"{people(active)} worked from {moment(first, clock)} to {moment(last, clock)}."
    title = "Everyone" if active == len(shown) else f"The {len(shown)} busiest people"
    names = map(study.name, shown)
    return TIMELINE.found(
        finding,
        charts=[chart("timeline", title, finding, ("", ""), drawn, names, ("time", "number"))],
    )


def pareto(study: Study) -> Section:
    found = work.pareto(study.counts)
    if found is None or len(found.cumulative) < 2:
        return PARETO.empty("This needs answers from at least two people.")
    finding = f"{found.cover_half:,} of {people(len(found.cumulative))} gave half of the answers."
    lines = [series("All work", _curve(found))]
    figures = [figure("The busiest 20% of people", percent(found.top(0.2)), "of all work")]
    if trusted := work.pareto(study.counts * study.trusted):
        lines.append(series("Trusted work", _curve(trusted), "good"))
        share = percent(trusted.top(0.2))
        figures.append(figure("The busiest 20% of trusted people", share, "of trusted work"))
    lines.append(series("Even shares", [(0, 0), (1, 1)], "muted", dashed=True))
    sizes = np.bincount(np.log2(study.counts[study.counts > 0]).astype(int))
    steps = range(int(np.flatnonzero(sizes)[0]), len(sizes))
    bands = [f"{2**step:,}–{2 ** (step + 1) - 1:,}" if step else "1" for step in steps]
    middle = float(np.median(study.counts[study.counts > 0]))
    typical = f"The median is {count(middle, 'answer')} each."
    axes, bars = (
        ("People, busiest first", "Share of work"),
        [series("People", sizes[steps.start :])],
    )
    charts = [
        chart("curve", "Pareto curve", finding, axes, lines, units=("percent", "percent")),
        chart("bar", "Answers for each person", typical, ("Answers", "People"), bars, bands),
    ]
    return PARETO.found(
        finding, figures=figures if len(found.cumulative) >= 5 else [], charts=charts
    )


def groups(study: Study) -> Section:
    names = [name for name, values in study.attributes.items() if not is_numeric(values)]
    if not names or not study.counts.any():
        return GROUPS.empty("Add a table of people's attributes, such as team or region.")
    shares = {name: _shares(study, name) for name in names[:MOST_ATTRIBUTES]}
    first = shares[names[0]]
    return GROUPS.found(
        f"The largest group by {clip(names[0])} is “{clip(first.groups[0])}”, with "
        f"{percent(first.people[0])} of the people and {percent(first.work[0])} of the work.",
        tables=[_group_table(name, found) for name, found in shares.items()],
    )


def _split(total: Ints, trusted: Ints) -> list[Series]:
    return [series("Trusted", trusted), series("Others", total - trusted, "warn")]


def _curve(found: work.Pareto) -> Floats:
    size = len(found.cumulative)
    kept = np.unique(np.linspace(0, size, 101).round().astype(int))
    return np.column_stack([kept / size, np.append(0, found.cumulative)[kept]])


def _shares(study: Study, name: str) -> work.GroupShares:
    labels = ["Not given" if is_missing(v) else str(v) for v in study.attributes[name]]
    return work.group_shares(labels, study.counts, study.trusted)


def _group_table(name: str, found: work.GroupShares) -> Table:
    shares = (found.people, found.trusted_people, found.work, found.trusted_work)
    rows = [
        [group, *(percent(share[row]) for share in shares)]
        for row, group in enumerate(found.groups[:MOST_GROUPS])
    ]
    note = f"The largest of {number(len(found.groups))}." if len(rows) < len(found.groups) else ""
    columns = [name, "People", "Trusted people", "Work", "Trusted work"]
    return table(f"Shares by {name}", columns, rows, note=note)
