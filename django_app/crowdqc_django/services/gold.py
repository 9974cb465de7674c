"""Making gold, and keeping it in step with the labelling config."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4

from django.db.models import Exists, OuterRef
from django.utils import timezone

from crowdqc_django.db import batches
from crowdqc_django.host import data
from crowdqc_django.host.accounts import User
from crowdqc_django.models import Annotator, Answer, Check, Gold, Mode, Project, Task
from crowdqc_django.selectors import roles
from crowdqc_django.services import checks, enrolment
from crowdqc_django.services.ledger import locked, note_change, record
from crowdqc_django.services.log import sync_tasks
from crowdqc_django.services.reading import read
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.forms import Labels
from crowdqc_plugin.kinds.base import TaskData

MOST_AT_ONCE = 10_000


@dataclass(frozen=True)
class NewGold:
    task: int
    """Label Studio's id."""
    results: Sequence[Any]
    """Each accepted answer as a Label Studio result."""
    explanation: str | None = None
    practice: bool | None = None
    """None keeps what the task's gold already has, as does a None `explanation`."""
    from_answers: bool = False
    """Whether the task's own annotations give this answer away."""


def set_gold(project_id: int, actor: User, items: Sequence[NewGold], note: str = "") -> list[Gold]:
    """Add or correct gold: all of it, or none. Gold that is already so is left alone."""
    if len(items) > MOST_AT_ONCE:
        raise CrowdqcError(f"Send at most {MOST_AT_ONCE} gold tasks at once, not {len(items)}.")
    with locked(project_id) as project:
        return put(project, actor, items, note)


def put(project: Project, actor: User, items: Sequence[NewGold], note: str) -> list[Gold]:
    numbers = [item.task for item in items]
    found = data.tasks(project.pk, numbers)
    accepted: dict[int, list[Labels]] = {}
    for item in items:
        if item.task not in found:
            raise CrowdqcError(f"Task {item.task} is not in this project.")
        labels = accepted_labels(project, item.task, item.results, found[item.task].data)
        if accepted.setdefault(item.task, labels) != labels:
            raise CrowdqcError(f"Task {item.task} is listed twice, with different answers.")
    for some in batches(numbers, 500):
        sync_tasks(project, some)
    tasks = {task.number: task for task in project.tasks.filter(host_id__in=numbers)}
    known = {gold.task_id: gold for gold in Gold.objects.filter(task__in=tasks.values())}
    readable = _readable_until(project, tasks.values(), {i.task for i in items if i.from_answers})

    changed = []
    for item in {item.task: item for item in items}.values():
        task = tasks[item.task]
        gold = known.setdefault(task.pk, Gold(project=project))
        before = snapshot(gold) if gold.pk else None
        gold.task, gold.state, gold.problem = task, Gold.State.ACTIVE, ""
        gold.explanation = gold.explanation if item.explanation is None else item.explanation
        gold.practice = gold.practice if item.practice is None else item.practice
        if before is None or gold.accepted != accepted[item.task]:
            gold.results, gold.accepted = list(item.results), accepted[item.task]
            gold.confirmed, gold.known_at = False, timezone.now()
            gold.readable_until = gold.readable_until or readable.get(task.pk)
        elif before["state"] == Gold.State.QUARANTINED:
            gold.confirmed = True
        if snapshot(gold) != before:
            gold.save()
            action = "gold corrected" if before else "gold added"
            record(project, actor, action, note, task_number=task.number, before=before)
            changed.append(gold)
    rescore(project, changed)
    return [known[tasks[number].pk] for number in dict.fromkeys(numbers)]


def snapshot(gold: Gold) -> dict[str, Any]:
    """What an undo puts back."""
    names = ("results", "explanation", "practice", "state", "confirmed")
    return {name: getattr(gold, name) for name in names}


def accepted_labels(
    project: Project, number: int, results: Sequence[Any], task_data: TaskData
) -> list[Labels]:
    controls = {*project.form.questions, *project.form.unscored}
    options: list[Labels] = []
    for result in results:
        if not isinstance(result, list) or not all(isinstance(item, dict) for item in result):
            raise CrowdqcError(f"Task {number}: a result must be a list of Label Studio items.")
        for name in (item.get("from_name") for item in result if item.get("type") != "relation"):
            if not isinstance(name, str) or name not in controls:
                raise CrowdqcError(f"Task {number}: the config has no question named {name!r}.")
        reading = read(project, result, task_data)
        for question, problem in reading.problems.items():
            raise CrowdqcError(f"Task {number}, question {question}: {problem}")
        if not reading.labels:
            raise CrowdqcError(f"Task {number}: the result answers no question that is scored.")
        if reading.labels not in options:
            options.append(reading.labels)
    if not options:
        raise CrowdqcError(f"Task {number}: gold needs an answer.")
    return options


def _readable_until(
    project: Project, tasks: Collection[Task], from_answers: Collection[int]
) -> dict[int, datetime]:
    """For tasks whose answer stood in Label Studio outside control, when that ended."""
    since = project.controlled_since if project.mode == Mode.CONTROL else None
    until = since or timezone.now()
    leads, flagged = (
        roles.lead_ids(project),
        data.ground_truth(project.pk, [t.number for t in tasks]),
    )
    earlier = Answer.objects.filter(task__in=tasks, created_at__lt=until, skipped=False)
    return {
        task: until
        for task, number, author in earlier.values_list(
            "task", "task__number", "annotator__user_id"
        )
        if number in from_answers or number in flagged or author in leads
    }


def rescore(project: Project, changed: Sequence[Gold]) -> None:
    """Follow a change of gold through to votes, scores, tallies and pauses."""
    if not changed:
        return
    project.gold_stamp = uuid4()
    scores = Check.objects.filter(gold__in=changed)
    missed_before = set(scores.filter(passed=False).values_list("annotator", "gold"))
    for some in batches(changed, 500):
        tasks = Task.objects.filter(gold__in=some, host_id__isnull=False)
        in_use = Gold.objects.filter(task=OuterRef("pk")).exclude(state=Gold.State.RETIRED)
        tasks.update(is_gold=Exists(in_use), unsynced=True)
        sync_tasks(project, list(tasks.values_list("number", flat=True)))
    checks.retally(project)
    enrolment.recount(project)
    note_change(project, wide=True)

    active = scores.filter(passed=False, gold__state=Gold.State.ACTIVE)
    missed_now = set(active.values_list("annotator", "gold"))
    cleared = {person for person, _ in missed_before - missed_now}
    blamed = {person for person, _ in missed_now - missed_before}
    for person in Annotator.objects.filter(pk__in=cleared | blamed):
        if person.pk in cleared or not person.pause:
            checks.rejudge(project, person, "The gold that they missed was changed.")


def follow_form(project: Project) -> None:
    """Read all gold again. What no longer fits is suspended, and comes back once it does."""
    rows = project.gold.filter(task__host_id__isnull=False).exclude(state=Gold.State.RETIRED)
    gold_rows = list(rows.select_related("task"))
    found = data.tasks(project.pk, [gold.task.number for gold in gold_rows])
    regraded = []
    for gold in (gold for gold in gold_rows if gold.task.number in found):
        state, number = gold.state, gold.task.number
        try:
            gold.accepted = accepted_labels(project, number, gold.results, found[number].data)
        except CrowdqcError as error:
            gold.state, gold.problem = Gold.State.SUSPENDED, str(error)
        else:
            gold.state = Gold.State.ACTIVE if state == Gold.State.SUSPENDED else state
            gold.problem = ""
            regraded.append(gold)
        gold.save()
        if gold.state != state:
            action = "gold suspended" if gold.problem else "gold restored"
            record(project, None, action, gold.problem, task_number=number)
    project.gold_stamp = uuid4()
    checks.retally(project)
    rescore(project, regraded)


def adopt_ground_truth(project_id: int, actor: User, tasks: Collection[int] | None) -> list[Gold]:
    """Make gold of the annotations that Label Studio flags, on some tasks or on all."""
    flagged = data.ground_truth(project_id, tasks)
    if missing := sorted(set(tasks or ()) - flagged.keys()):
        raise CrowdqcError(f"Task {missing[0]} has no annotation flagged as ground truth.")
    items = [NewGold(task, results, from_answers=True) for task, results in flagged.items()]
    return set_gold(project_id, actor, items, "From Label Studio's ground truth.")


def adopt_own_answers(project_id: int, actor: User, tasks: Collection[int]) -> list[Gold]:
    own = {a.task_id: a.result for a in data.annotations(tasks, actor.pk) if not a.skipped}
    if missing := sorted(set(tasks) - own.keys()):
        raise CrowdqcError(f"You have not answered task {missing[0]}.")
    items = [NewGold(task, [own[task]], from_answers=True) for task in tasks]
    return set_gold(project_id, actor, items, "From the lead's own answer.")


def adopt_consensus(project_id: int, actor: User, tasks: Collection[int]) -> list[Gold]:
    project = Project.objects.get(pk=project_id)
    found, labels = data.tasks(project_id, tasks), consensus_of(project, tasks)
    items = [
        NewGold(task, [project.form.write(labels[task], found[task].data)], from_answers=True)
        for task in tasks
    ]
    return set_gold(project_id, actor, items, "From the consensus.")


def consensus_of(project: Project, tasks: Collection[int]) -> dict[int, Labels]:
    """The published labels of tasks, each of which must have some and no tie."""
    found: dict[int, dict[str, Any]] = {}
    rows = project.labels.filter(task__host_id__in=tasks, value__isnull=False)
    for number, question, value, status in rows.values_list(
        "task__number", "question", "value", "status"
    ):
        if status == "tie":
            raise CrowdqcError(f"Task {number} is tied, so it has no consensus.")
        found.setdefault(number, {})[question] = value
    if missing := sorted(set(tasks) - found.keys()):
        raise CrowdqcError(f"Task {missing[0]} has no consensus.")
    return dict(found)
