"""What a budget would have saved."""

from crowdqc_plugin.insights.blocks import Heading, Section, chart, figure, series
from crowdqc_plugin.insights.study import Question, Study
from crowdqc_plugin.insights.wording import count, money, number, percent
from crowdqc_plugin.simulation.savings import Savings

SAVINGS = Heading(
    "savings",
    "savings",
    "What a budget would have saved",
    "A replay of these same answers, in which crowdqc asks for another only where a label is still "
    "in doubt. The yardstick is the label from all the answers, not the truth, and the replay "
    "cannot buy an answer that nobody gave.",
)
FAITHFUL = 0.85


def savings_section(study: Study, question: Question, found: Savings | None) -> Section:
    """Apart from `build_sections`, because the replay in `estimate_savings` takes seconds."""
    needs = "A replay needs ten tasks that several people answered, once each."
    section = _section(study, found) if found else SAVINGS.empty(needs)
    return section | {"question": question.name}


def _section(study: Study, found: Savings) -> Section:
    saved = found.labels_bought - found.labels_needed
    basis = f"replayed on {found.sampled_tasks:,} of {count(found.tasks, 'task')}"
    figures = [
        figure("Answers saved", percent(found.share_saved), count(saved, "answer")),
        figure("Answers needed", number(found.labels_needed), f"of {found.labels_bought:,} given"),
        figure("Same label", percent(found.agreement, 1), basis),
    ]
    if study.price is not None and len(study.questions) == 1:
        figures.append(figure("Money saved", money(saved * study.price, study.currency)))
    finding = (
        f"Stopping once a label is sure would have taken about {found.labels_needed:,} of the "
        f"{number(found.labels_bought)} answers, for the same label on "
        f"{percent(found.agreement)} of the tasks."
        if saved > 0
        else "A budget would have saved nothing: these labels needed every answer that they got."
    )
    if saved > 0 and found.agreement < FAITHFUL:
        finding += " That changes many labels, so set a higher target or allow more answers."
    line = [series("Same label", (step.agreement for step in found.curve))]
    steps = (f"{step.labels:,} ({step.labels_per_task:.1f} a task)" for step in found.curve)
    axes = ("Budget, in answers", "Same label")
    drawn = chart("line", "Smaller budgets", finding, axes, line, steps, ("number", "percent"))
    return SAVINGS.found(finding, figures=figures, charts=[drawn] if len(found.curve) > 1 else [])
