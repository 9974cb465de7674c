"""Whether attributes, or people's own confidence, predict accuracy."""

import numpy as np

from crowdqc_plugin.answers import Floats
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.insights.blocks import (
    Figure,
    Heading,
    Section,
    Table,
    chart,
    clip,
    figure,
    series,
    table,
)
from crowdqc_plugin.insights.predictors import check_confidence, is_missing, regress
from crowdqc_plugin.insights.statistics import Finding, means
from crowdqc_plugin.insights.study import Question, Study
from crowdqc_plugin.insights.wording import number, p_value, people, percent

REGRESSION = Heading(
    "regression",
    "work",
    "What goes with accuracy",
    "A least-squares fit of rated people's accuracy. An effect is in percentage points, for one "
    "unit more or against the commonest category. It is called clear if its p-value is under 0.05 "
    "divided by the number of effects. A link is not a cause.",
)
CONFIDENCE = Heading(
    "confidence",
    "people",
    "Do people know when they are right",
    "Each person's stated confidence beside their accuracy, which is judged by gold and, on other "
    "tasks, by the consensus.",
)
MOST_ATTRIBUTES, MOST_TERMS, MOST_DOTS = 20, 40, 300


def regression(study: Study) -> Section:
    rated = np.flatnonzero(~np.isnan(study.accuracy)).tolist()
    offered = {"Median work time, s": study.seconds.tolist(), **study.attributes}
    # An attribute that most people lack would cost most of the rows.
    usable = [
        name
        for name, values in offered.items()
        if 2 * sum(is_missing(values[worker]) for worker in rated) < len(rated)
    ][:MOST_ATTRIBUTES]
    if not usable:
        return REGRESSION.empty(
            "This needs rated people, with work times or attributes such as their team."
        )
    try:
        fit = regress(study.accuracy, {name: offered[name] for name in usable})
    except CrowdqcError as error:
        return REGRESSION.empty(str(error))
    if not fit.terms:
        return REGRESSION.empty("Everyone has the same attributes, so they explain nothing.")
    terms = sorted(fit.terms, key=lambda term: term.p)[:MOST_TERMS]
    clear = [f"“{clip(term.name)}”" for term in terms if term.p < 0.05 / len(fit.terms)]
    finding = f"Accuracy goes with {', '.join(clear[:3])}." if clear else "No effect is clear."
    rows = [
        [term.name, f"{100 * term.coefficient:+z.3g}", f"{100 * term.error:.3g}", p_value(term.p)]
        for term in terms
    ]
    left_out = [*fit.dropped, *(name for name in study.attributes if name not in usable)]
    note = clip(f"Left out: {', '.join(left_out)}.", 400) if left_out else ""
    return REGRESSION.found(
        f"{finding} Among {people(fit.people)}, the attributes explain {percent(fit.r2)} of the "
        f"differences in accuracy (R² {number(fit.r2, 2)}, adjusted {number(fit.adjusted_r2, 2)}).",
        tables=[
            table("Effects", ["Attribute", "Effect", "Standard error", "p-value"], rows, note=note)
        ],
    )


def confidence(study: Study, question: Question) -> Section:
    answers = question.assessment.answers
    stated = np.full(len(answers), np.nan) if answers.confidence is None else answers.confidence
    known = ~np.isnan(stated + question.credit)
    stated, right, worker = stated[known], question.credit[known], answers.worker[known]
    predicted, actual = (means(worker, values, len(study.workers)) for values in (stated, right))
    found = check_confidence(predicted, actual)
    if found is None:
        return CONFIDENCE.empty("This needs a question that asks people how sure they are.")
    if found.pearson is None:
        link = "A correlation needs three people who differ in confidence and in accuracy."
    elif found.pearson.p >= 0.05:
        link = "People who feel surer are not clearly more accurate."
    else:
        link = (
            f"People who feel surer are {'more' if found.pearson.value > 0 else 'less'} accurate."
        )
    way = "overrate" if found.gap > 0 else "underrate"
    finding = f"{link} On average they {way} themselves by {abs(found.gap) * 100:.1f} points."
    dots = np.column_stack([predicted, actual])[~np.isnan(predicted)]
    drawn = [series("People", dots[np.lexsort(dots.T)][:: len(dots) // MOST_DOTS + 1])]
    axes = ("Stated confidence", "Accuracy")
    return CONFIDENCE.found(
        finding,
        figures=[_correlation("Pearson", found.pearson), _correlation("Spearman", found.spearman)],
        charts=[
            chart("scatter", "Each person", finding, axes, drawn, units=("percent", "percent"))
        ],
        tables=[_bands(stated, right)],
    )


def _correlation(name: str, found: Finding | None) -> Figure:
    note = f"p-value {p_value(found.p)}" if found else "undefined"
    return figure(f"{name} correlation", number(found.value if found else None, 2), note)


def _bands(stated: Floats, right: Floats) -> Table:
    band = np.clip((stated * 10 + 1e-9).astype(int), 0, 9)
    sizes, accuracy = np.bincount(band), means(band, right, 10)
    rows = [
        [f"{step * 10}% to {step * 10 + 10}%", number(sizes[step]), percent(accuracy[step])]
        for step in np.flatnonzero(sizes).tolist()
    ]
    return table("Answers by stated confidence", ["Confidence", "Answers", "Right"], rows)
