"""One task as a lead reviews it: the answers that could be its label, and who gave each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from crowdqc_django.host import data
from crowdqc_django.models import Annotator, Answer, Decision, Gold, Project, Task
from crowdqc_django.selectors.gold_book import answer_key
from crowdqc_plugin.answers import Label
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.gold_cells import accepted_labels
from crowdqc_plugin.forms import Form, Labels
from crowdqc_plugin.kinds.base import Item, Kind, TaskData

_MOST_CLASSES_LISTED = 9
_MOST_ANSWERS = 500


@dataclass
class Option:
    key: str
    text: str
    result: list[Item]
    voters: list[Annotator] = field(default_factory=list)
    role: str = ""
    """What it is to the task now: "gold", "decided", "consensus" or nothing."""


@dataclass(frozen=True)
class Case:
    task: Task
    data: TaskData
    options: list[Option]
    set_aside: list[Answer]
    """Skips and malformed answers."""
    gold: Gold | None
    decided: bool

    @property
    def current(self) -> Option | None:
        return next((option for option in self.options if option.role), None)


def case_of(project: Project, number: int) -> Case:
    task = project.tasks.filter(host_id=number).first()
    host = data.tasks(project.pk, [number]).get(number)
    if task is None or host is None:
        raise CrowdqcError(f"Task {number} is not in this project, or has not been read yet.")
    form, options = project.form, dict[bytes, Option]()

    def option(labels: Labels) -> Option:
        labels = {name: labels[name] for name in form.questions if labels.get(name) is not None}
        key = answer_key(labels)
        if key not in options:
            result = form.write(labels, host.data)
            text = _quoted_spans(result) or form.describe(labels)
            options[key] = Option(sha256(key).hexdigest()[:12], text, result)
        return options[key]

    for labels in _every_answer(form, host.data):
        option(labels)
    gold = Gold.objects.filter(task=task).exclude(state=Gold.State.RETIRED).first()
    decision = Decision.objects.filter(task=task).first()
    published = dict(task.labels.filter(value__isnull=False).values_list("question", "value"))
    if gold:
        role, current = "gold", [] if gold.problem else gold.accepted
    else:
        role = "decided" if decision else "consensus"
        current = [published | decision.labels if decision else published]
    # Until they are read again, stored labels may be of a form that has since changed.
    readable = not task.unsynced
    for labels in current if readable else ():
        if any(label is not None for label in labels.values()):
            option(labels).role = role
    log = task.answers.filter(annotation_id__isnull=False).select_related("annotator")
    answers = list(log.defer("result", "first_result").order_by("pk")[:_MOST_ANSWERS])
    for answer in answers if readable else ():
        if answer.stands and answer.labels:
            option(answer.labels).voters.append(answer.annotator)
    set_aside = [answer for answer in answers if answer.skipped or answer.problems]
    return Case(task, host.data, list(options.values()), set_aside, gold, decision is not None)


def _quoted_spans(result: Sequence[Item]) -> str:
    """The marked words, which say more than their offsets. Empty unless all items are spans."""
    values = [item["value"] for item in result]
    if not all(value.get("text") and value.get("labels") for value in values):
        return ""
    return ", ".join(f"“{value['text']}” {'/'.join(value['labels'])}" for value in values)


def closed_choices(kind: Kind, task_data: TaskData) -> list[str]:
    """Everything that a question offers, or nothing if its answers are open."""
    control = kind.form_control
    if control.tag == "Rating":
        return [str(n + 1) for n in range(int(control.attributes.get("maxrating", 5)))]
    if control.tag == "Pairwise":
        return ["left", "right"]
    return control.options(task_data) if control.tag == "Choices" else []


def typed_result(form: Form, cells: Mapping[str, Sequence[str]], task_data: TaskData) -> list[Item]:
    """What a lead picked or typed for each question, as a Label Studio result."""
    labels = {}
    for name, kind in form.questions.items():
        given = [cell for cell in cells.get(name, ()) if cell.strip()]
        if given:
            labels[name] = _label(kind, given, task_data)
    return form.write(labels, task_data)


def _label(kind: Kind, given: Sequence[str], task_data: TaskData) -> Label | None:
    """Picked classes are taken as they are, and typed text is read as a gold file's cell is."""
    if kind.form_control.tag == "Choices":
        return kind.read([kind.form_control.item({"choices": list(given)})], task_data)
    label, *others = accepted_labels(kind, given[0], task_data)
    if others:
        raise CrowdqcError(f"{kind.form_control.name}: give one answer, not several.")
    return label


def _every_answer(form: Form, task_data: TaskData) -> list[Labels]:
    """Of a form that asks one question with a few classes."""
    if len(form.questions) != 1:
        return []
    ((name, kind),) = form.questions.items()
    choices = closed_choices(kind, task_data)
    if kind.name == "multichoice" or len(choices) > _MOST_CLASSES_LISTED:
        return []
    return [{name: _label(kind, [choice], task_data)} for choice in choices]
