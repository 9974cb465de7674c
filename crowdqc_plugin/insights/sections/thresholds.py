"""The threshold of a yes/no question, with its curves on gold."""

import numpy as np

from crowdqc_plugin.answers import Floats
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.insights.blocks import (
    Chart,
    Heading,
    Section,
    chart,
    figure,
    quoted,
    series,
    table,
    tasks_cell,
)
from crowdqc_plugin.insights.study import Question, Study
from crowdqc_plugin.insights.thresholds import Calibration, Goal, calibrate
from crowdqc_plugin.insights.wording import count, number, percent

THRESHOLD = Heading(
    "threshold",
    "thresholds",
    "Where to draw the line",
    "A task's score is its share of yes votes, weighted by each voter's record. Cross-validated "
    "figures judge each gold task by a threshold chosen without it, as new tasks will be.",
)
MOST_POINTS = 120


def calibration_of(question: Question) -> Calibration:
    """The threshold that meets a yes/no question's goal. Apply it to `question.yes_scores`."""
    scores = question.yes_scores
    tasks = [
        task
        for task, accepted in question.gold.items()
        if len(set(accepted)) == 1 and not np.isnan(scores[task])
    ]
    truth = np.array([question.gold[task][0] == question.yes for task in tasks], bool)
    return calibrate(scores[tasks], truth, question.goal)


def threshold(study: Study, question: Question) -> Section | None:
    if question.yes is None:
        return None
    try:
        found = calibration_of(question)
    except CrowdqcError as error:
        return THRESHOLD.empty(str(error))
    curve, at, yes = found.curve, found.place, quoted(question, question.yes)
    rule = f"Say {yes} from a score of {percent(found.threshold)}" if at else f"Never say {yes}"
    is_yes = np.array([label == question.yes for label in question.assessment.consensus.labels])
    movable = ~question.having("gold", "decided", "unlabelled")
    changed = np.flatnonzero(movable & (found.apply(question.yes_scores) != is_yes))
    figures = [
        figure("Accuracy", percent(found.accuracy, 1), "cross-validated"),
        figure("Miss rate", percent(found.miss_rate, 1), "cross-validated"),
        figure("ROC area", number(curve.roc_area, 3), "0.5 is guessing"),
        figure("Average precision", number(curve.average_precision, 3)),
        figure("Labels it changes", tasks_cell(study, number(len(changed)), changed)),
    ]
    outcomes = table(
        "On gold, at this threshold",
        ["Gold", f"Called {yes}", "Not called"],
        [
            [yes, number(curve.hits[at]), number(curve.misses[at])],
            ["The other class", number(curve.false_alarms[at]), number(curve.rejections[at])],
        ],
    )
    charts = [
        _curve(
            "ROC curve", ("False alarm rate", "Recall"), curve.false_alarm_rate, curve.recall, at
        ),
        _curve("Precision and recall", ("Recall", "Precision"), curve.recall, curve.precision, at),
    ]
    gold = count(curve.hits[-1] + curve.false_alarms[-1], "gold task")
    finding = f"{rule}. On {gold}, that {_aim(question.goal)}."
    if curve.roc_area <= 0.5:
        finding = f"On {gold}, the scores are no better than guessing, so no threshold helps."
    return THRESHOLD.found(finding, figures=figures, charts=charts, tables=[outcomes])


def _aim(goal: Goal) -> str:
    if goal.aim == "cost":
        weight = goal.miss_cost / goal.false_alarm_cost
        return f"costs least when a miss weighs {weight:.3g} times a false alarm"
    if goal.aim == "miss_rate":
        return f"is the highest threshold that misses at most {percent(goal.miss_rate, 1)}"
    return "is the most accurate threshold"


def _curve(title: str, axes: tuple[str, str], x: Floats, y: Floats, at: int) -> Chart:
    kept = np.union1d(np.linspace(0, len(x) - 1, MOST_POINTS).round().astype(int), [at])
    points = np.column_stack([x, y])
    lines = [
        series("Chosen threshold", [points[at]], "bad"),
        series("Every threshold", points[kept[~np.isnan(y[kept])]]),
    ]
    alt = f"At the chosen threshold: {axes[0]} {percent(x[at])}, {axes[1]} {percent(y[at])}."
    return chart("curve", title, alt, axes, lines, units=("percent", "percent"))
