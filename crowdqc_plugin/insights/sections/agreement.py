"""Agreement, the classes that get mixed up, and what more votes buy."""

from crowdqc_plugin.insights.agreement import NO_OVERLAP, SAMPLED_PAIRS, most_confused
from crowdqc_plugin.insights.blocks import (
    Cell,
    Heading,
    Section,
    chart,
    figure,
    quoted,
    series,
    table,
    tasks_cell,
)
from crowdqc_plugin.insights.redundancy import VoteCurve, accuracy_by_votes
from crowdqc_plugin.insights.study import Question, Study
from crowdqc_plugin.insights.wording import count, number, percent

AGREEMENT = Heading(
    "agreement",
    "agreement",
    "How well people agree",
    "Krippendorff's alpha is agreement beyond chance: 1 is perfect and 0 is guessing. By custom, "
    "0.8 is reliable, and under 0.67 calls for clearer instructions or more votes on each task.",
)
VOTES = Heading(
    "votes",
    "agreement",
    "What more votes buy",
    "Votes are drawn at random from those that each task got. The expert is whichever of a task's "
    "voters has the best record on the other tasks.",
)
FEWEST_GOLD = 10


def verdict(alpha: float) -> tuple[str, str]:
    """A word and a tone, by Krippendorff's own cut-offs."""
    if alpha >= 0.8:
        return "high", "good"
    return ("fair", "warn") if alpha >= 0.667 else ("low", "bad")


def agreement(study: Study, question: Question) -> Section:
    found = question.agreement
    if found.undefined == NO_OVERLAP:
        return AGREEMENT.empty("No task has two answers yet. Have a sample labelled twice.")
    basis = f"{SAMPLED_PAIRS:,} sampled pairs" if found.sampled else count(found.answers, "answer")
    figures = [
        figure("Two people agree", percent(found.observed), f"from {basis}"),
        figure("Alpha", number(found.alpha, 2), found.undefined or found.level),
    ]
    beyond = (
        f"Alpha is {found.undefined}."
        if found.alpha is None
        else f"Allowing for chance, that is {verdict(found.alpha)[0]}."
    )
    how = ", within the tolerance," if question.kind.tolerance_help else ""
    finding = f"Two people on one task agree{how} {percent(found.observed)} of the time. {beyond}"
    pairs = most_confused(question.assessment.answers) if question.has_classes else []
    if not pairs or len(question.answers.label.values) <= 2:
        return AGREEMENT.found(finding, figures=figures)
    names = [" and ".join(quoted(question, label) for label in pair.classes) for pair in pairs]
    rows: list[list[Cell | str]] = [
        [name, percent(pair.share), tasks_cell(study, number(len(pair.tasks)), pair.tasks)]
        for name, pair in zip(names, pairs, strict=True)
    ]
    confused = table("Most confused classes", ["Classes", "Share of disagreement", "Tasks"], rows)
    finding += f" {names[0]} are mixed up most."
    return AGREEMENT.found(finding, figures=figures, tables=[confused])


def votes(study: Study, question: Question) -> Section | None:
    if len(question.kind.columns) > 1:
        return None
    answers = question.assessment.answers
    curve = accuracy_by_votes(question.judge, answers, question.gold)
    if curve and len(curve.tasks) >= FEWEST_GOLD:
        return _votes_section(study, curve, "Accuracy on gold", "is right on", "")
    if question.kind.name == "choice":
        final = {
            task: [label] for task, label in enumerate(question.reference) if label is not None
        }
        curve = accuracy_by_votes(question.judge, answers, final)
        if curve and len(curve.tasks) >= FEWEST_GOLD:
            caveat = (
                " With too little gold, the yardstick is the final label, which these same votes "
                "decided, so true accuracy is lower."
            )
            return _votes_section(study, curve, "Same as the final label", "matches", caveat)
    return VOTES.empty(f"This needs {FEWEST_GOLD} gold tasks that several people answered.")


def _votes_section(study: Study, curve: VoteCurve, measure: str, verb: str, caveat: str) -> Section:
    most = len(curve.accuracy)
    finding = (
        f"The average individual {verb} {percent(curve.individual)} of the tasks, one expert "
        f"{percent(curve.expert)}, and {most} votes together {percent(curve.accuracy[-1])}."
    )
    lines = [
        series("Votes together", curve.accuracy),
        series("One expert", [curve.expert] * most, "good", dashed=True),
        series("Average individual", [curve.individual] * most, "muted", dashed=True),
    ]
    axes, steps = ("Votes for each task", measure), range(1, most + 1)
    drawn = chart(
        "line", f"{measure}, by votes", finding, axes, lines, steps, ("number", "percent")
    )
    basis = tasks_cell(study, f"Measured on {count(len(curve.tasks), 'task')}.", curve.tasks)
    return VOTES.found(finding + caveat, points=[basis], charts=[drawn])
