"""How long the work takes, and what it costs."""

import numpy as np

from crowdqc_plugin.insights import work
from crowdqc_plugin.insights.blocks import (
    Cell,
    Heading,
    Section,
    chart,
    figure,
    person,
    quoted,
    series,
    table,
)
from crowdqc_plugin.insights.study import Question, Study
from crowdqc_plugin.insights.wording import duration, moment, money, number, p_value, percent

PACE = Heading(
    "pace",
    "work",
    "Speed and cost",
    "Speed comes from the median work time, so a tab left open overnight changes nothing. The "
    "cost of a label counts every answer, gold included.",
)
TREND = Heading(
    "trend",
    "work",
    "Work time as the job goes on",
    "Speeding up can be learning or carelessness, so read it beside the person's trust.",
)
BY_ANSWER = Heading(
    "by-answer",
    "work",
    "Work time by answer",
    "An answer that comes much faster may be the easy way out. A p-value under 0.05 (Welch's "
    "test, against all other answers) means that chance is an unlikely cause.",
)
NEEDS_SECONDS = "This needs the time that each answer took."
NEEDS_BOTH = "This needs work times for ten answers that one person submitted over time."
FEWEST_FOR_TREND, MOST_TRENDS, MOST_DOTS = 10, 10, 300


def pace(study: Study) -> Section:
    typical, hourly = (
        work.median_seconds(study.work.seconds),
        work.labels_an_hour(study.work.seconds),
    )
    answers = int(study.counts.sum())
    labelled = int(np.any([~q.having("gold", "unlabelled") for q in study.questions], axis=0).sum())
    figures, findings = [], []
    if hourly:
        figures.append(figure("Median work time", duration(typical), "for one answer"))
        figures.append(figure("Answers an hour", number(hourly), "for one person"))
        findings.append(f"A typical answer takes {duration(typical)}.")
    if hourly and labelled:
        final = number(hourly * labelled / answers)
        figures.append(figure("Labels an hour", final, f"at {answers / labelled:.1f} answers each"))
    if study.price is not None and labelled:
        cost = money(work.cost_a_label(study.price, answers, labelled), study.currency)
        total = money(study.price * answers, study.currency)
        figures.append(figure("Cost a label", cost, f"{total} in all"))
        findings.append(f"A final label costs {cost}.")
    if study.price is not None and hourly:
        pay = money(study.price * hourly, study.currency)
        figures.append(figure("Pay an hour", pay, "at the median speed"))
    if not figures:
        return PACE.empty("This needs the time that each answer took, or the price of an answer.")
    return PACE.found(" ".join(findings), figures=figures)


def trend(study: Study) -> Section:
    found = work.time_trend(study.work, len(study.workers))
    activity = work.work_over_time(study.work, study.trusted)
    known = np.flatnonzero((found.answers >= FEWEST_FOR_TREND) & ~np.isnan(found.slope))
    if activity is None or len(activity.starts) < 2 or not len(known):
        return TREND.empty(NEEDS_BOTH)
    change = found.late / found.early - 1
    shown = known[np.argsort(change[known], kind="stable")][:MOST_TRENDS].tolist()
    rows: list[list[Cell | str]] = [
        [
            person(study, worker),
            duration(found.early[worker]),
            duration(found.late[worker]),
            f"{change[worker]:+z.0%}",
            f"{found.slope[worker]:+z.2f} s",
            percent(study.trust.mean[worker] if study.trust.proven[worker] else None),
        ]
        for worker in shown
    ]
    columns = ["Person", "Earlier half", "Later half", "Change", "Slope an hour", "Trust"]
    finding = _change("The typical person", float(np.median(change[known])))
    periods = [moment(start, clock=activity.period < work.DAY) for start in activity.starts]
    line = [series("Median work time", activity.seconds)]
    return TREND.found(
        finding,
        charts=[chart("line", "Work time by submit time", finding, ("", "Seconds"), line, periods)],
        tables=[table("Who sped up most", columns, rows)],
    )


def own_times(study: Study, worker: int) -> Section:
    rows = study.work.worker == worker
    seconds, when = work.timed(study.work.seconds[rows]), study.work.submitted[rows]
    found = work.time_trend(work.Work(np.zeros(len(when), int), seconds, when), 1)
    if found.answers[0] < FEWEST_FOR_TREND or np.isnan(found.slope[0]):
        return TREND.empty(NEEDS_BOTH)
    dots = np.column_stack([when, seconds])[np.lexsort((seconds, when))]
    dots = dots[(dots[:, 1] <= work.IDLE * study.seconds[worker]) & ~np.isnan(dots[:, 0])]
    drawn = [series("Answers", dots[:: len(dots) // MOST_DOTS + 1])]
    finding = _change("This person", float(found.late[0] / found.early[0] - 1))
    title, axes = "Work time by submit time", ("", "Seconds")
    return TREND.found(
        finding, charts=[chart("scatter", title, finding, axes, drawn, units=("time", "number"))]
    )


def by_answer(study: Study, question: Question) -> Section | None:
    if not question.has_classes:
        return None
    seconds = question.answers.seconds
    times = [] if seconds is None else work.time_by_answer(question.answers.label, seconds)
    if len(times) < 2:
        return BY_ANSWER.empty("This needs work times for at least two different answers.")
    slow, fast = times[0], times[-1]
    rows = [
        [
            question.kind.describe(time.label),
            number(time.answers),
            duration(time.seconds),
            p_value(time.against_rest.p if time.against_rest else None),
        ]
        for time in times
    ]
    finding = (
        f"{quoted(question, slow.label)} takes {duration(slow.seconds)} and "
        f"{quoted(question, fast.label)} takes {duration(fast.seconds)}."
    )
    if not any(time.against_rest and time.against_rest.p < 0.05 / len(times) for time in times):
        finding += " No answer is clearly faster than the others."
    columns = ["Answer", "Times given", "Median time", "p-value"]
    return BY_ANSWER.found(finding, tables=[table("Slowest first", columns, rows)])


def _change(who: str, change: float) -> str:
    if abs(change) < 0.05:
        return f"{who} kept an even pace."
    way = "less" if change < 0 else "more"
    return f"{who} took {abs(change):.0%} {way} time in the later half of their answers."
