"""The answer log. One function brings it in line with Label Studio, whatever changed there.

It compares rather than replays, so calling it twice, late or out of order does no harm.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import timedelta
from functools import cached_property
from math import isfinite

from django.db.models import Q

from crowdqc_django.db import insert_rows, save_fields
from crowdqc_django.host import accounts, data
from crowdqc_django.host.data import HostAnnotation, HostTask
from crowdqc_django.models import Annotator, Answer, Assignment, Project, Task
from crowdqc_django.selectors.roles import lead_ids
from crowdqc_django.services import budget, checks, enrolment
from crowdqc_django.services.ledger import note_change
from crowdqc_django.services.reading import read

Source = Annotator.Source

_ANSWER_FIELDS = [field.attname for field in Answer._meta.fields if not field.primary_key]
_PERSON_FIELDS = ("answers", "skips", "paid", "since_gold", "last_active")


def sync_tasks(
    project: Project, task_ids: Collection[int], author: Annotator | None = None
) -> None:
    """Log, pay for and score what is new on some tasks, given by Label Studio's ids.

    With `author`, look only at that person's annotations. The project must be locked.
    """
    found = data.tasks(project.pk, task_ids)
    tasks = _current_tasks(project, task_ids, found)
    annotations = data.annotations(found, author.user_id if author else None)
    logged = Answer.objects.filter(task__in=tasks.values()).order_by("pk")
    if author:
        logged = logged.filter(
            Q(annotator=author) | Q(annotation_id__in=[a.id for a in annotations])
        )
    elif project.model_version:
        annotations += data.predictions(found, project.model_version)

    update = _Update(project, found, tasks, list(logged), author)
    update.compare(annotations)
    update.save()


def _current_tasks(
    project: Project, task_ids: Collection[int], found: Mapping[int, HostTask]
) -> dict[int, Task]:
    rows = project.tasks.filter(host_id__in=task_ids)
    tasks = {task.number: task for task in rows}
    gone = [
        tasks.pop(number).pk
        for number, task in list(tasks.items())
        if number not in found or found[number].created_at != task.host_created_at
    ]
    enrolment.retire(project, gone)
    if new := found.keys() - tasks.keys():
        enrolment.enrol(project, data.unknown_tasks(project.pk, project.tasks.all(), new))
        return {task.number: task for task in rows.all()}
    return tasks


class _Update:
    def __init__(
        self,
        project: Project,
        found: Mapping[int, HostTask],
        tasks: Mapping[int, Task],
        answers: list[Answer],
        author: Annotator | None,
    ) -> None:
        self.project, self.found, self.tasks, self.answers = project, found, tasks, answers
        self.task_by_pk = {task.pk: task for task in tasks.values()}
        self.people = {author.pk: author} if author else {}
        self.by_author = {(Source.PERSON.value, author.user_id): author} if author else {}
        self.whole = author is None
        self.before = self._counts()
        # Pairs of task and annotator whose vote may have changed.
        self.touched = {
            (a.task_id, a.annotator_id)
            for a in answers
            if self.whole and self.task_by_pk[a.task_id].unsynced
        }

    def compare(self, annotations: list[HostAnnotation]) -> None:
        live = {
            (answer.task_id, answer.annotation_id, answer.created_at): answer
            for answer in self.answers
            if answer.annotation_id is not None
        }
        if self.whole:
            authors = {annotation.author_id for annotation in annotations}
            for person in self.project.annotators.filter(user_id__in=authors):
                self.by_author[Source.PERSON, person.user_id] = self.people[person.pk] = person
        for annotation in annotations:
            task = self.tasks[annotation.task_id]
            answer = live.pop((task.pk, annotation.id, annotation.created_at), None)
            if answer is None:
                answer = self._add(task, annotation)
            elif answer.host_updated_at != annotation.updated_at:
                self._edit(answer, annotation)
            else:
                continue
            self.touched.add((answer.task_id, answer.annotator_id))
        for answer in live.values():
            answer.annotation_id = None
            self.touched.add((answer.task_id, answer.annotator_id))

    def _add(self, task: Task, annotation: HostAnnotation) -> Answer:
        seconds = annotation.seconds
        answer = Answer(
            project_id=self.project.pk,
            task_id=task.pk,
            annotator_id=self._author_of(annotation).pk,
            annotation_id=annotation.id,
            created_at=annotation.created_at,
            answered_at=annotation.updated_at,
            host_updated_at=annotation.updated_at,
            seconds=seconds if seconds and isfinite(seconds) and seconds > 0 else None,
            skipped=annotation.skipped,
            result=annotation.result or [],
            stands=False,
        )
        self.answers.append(answer)
        return answer

    def _edit(self, answer: Answer, annotation: HostAnnotation) -> None:
        answer.host_updated_at = annotation.updated_at
        person = self._person(answer.annotator_id)
        if person.source == Source.PERSON and annotation.editor_id not in (None, person.user_id):
            return
        answer.first_result = None if answer.skipped else answer.original
        answer.result, answer.skipped = annotation.result or [], annotation.skipped
        answer.answered_at = annotation.updated_at

    def _author_of(self, annotation: HostAnnotation) -> Annotator:
        source = self._source_of(annotation)
        user_id = annotation.author_id if source == Source.PERSON else None
        if (source, user_id) not in self.by_author:
            person = self.project.annotators.filter(source=source, user_id=user_id).first()
            if person is None:
                email = accounts.emails([user_id]).get(user_id, "") if user_id else ""
                person = self.project.annotators.create(source=source, user_id=user_id, email=email)
            self.by_author[source, user_id] = self.people.setdefault(person.pk, person)
        return self.by_author[source, user_id]

    def _source_of(self, annotation: HostAnnotation) -> str:
        author, editor = annotation.author_id, annotation.editor_id
        if annotation.id < 0:
            return Source.MODEL
        if author is None:
            # A storage sync names who ran it as the editor. Deleting a user clears both.
            return Source.OWNERLESS if editor is None else Source.IMPORTED
        if editor is None:
            # An import credits whoever ran it with each annotation that names no author.
            return Source.IMPORTED if author in self._importers else Source.PERSON
        edited = annotation.updated_at - annotation.created_at > timedelta(milliseconds=20)
        # What the author said before a colleague's edit is lost, so they answer for none of it.
        return Source.IMPORTED if edited and editor != author else Source.PERSON

    @cached_property
    def _importers(self) -> set[int | None]:
        host = data.project(self.project.pk)
        return {*lead_ids(self.project), host.creator_id if host else None}

    def _person(self, pk: int) -> Annotator:
        if pk not in self.people:
            missing = {answer.annotator_id for answer in self.answers} - self.people.keys()
            self.people.update(Annotator.objects.in_bulk(missing))
        return self.people[pk]

    def _counts(self) -> dict[tuple[int, int], tuple[int, int]]:
        """Standing answers and skips, by task and annotator."""
        counts: dict[tuple[int, int], tuple[int, int]] = defaultdict(lambda: (0, 0))
        for answer in self.answers:
            stands, skips = counts[answer.task_id, answer.annotator_id]
            skip = answer.skipped and answer.annotation_id is not None
            counts[answer.task_id, answer.annotator_id] = stands + answer.stands, skips | skip
        return counts

    def save(self) -> None:
        groups = defaultdict(list)
        for answer in self.answers:
            if (pair := (answer.task_id, answer.annotator_id)) in self.touched:
                groups[pair].append(answer)
        for (task, person), answers in groups.items():
            self._choose_vote(self.task_by_pk[task], self._person(person), answers)
        changed = [answer for answers in groups.values() for answer in answers]
        save_fields([answer for answer in changed if answer.pk], _ANSWER_FIELDS)
        rows = ([getattr(a, name) for name in _ANSWER_FIELDS] for a in changed if not a.pk)
        insert_rows(Answer, _ANSWER_FIELDS, rows)

        self._settle_assignments(groups)
        self._save_tasks_and_people(groups)
        on_gold = [pair for pair in groups if self.task_by_pk[pair[0]].is_gold]
        checks.score_answers(self.project, on_gold, self.found)

    def _choose_vote(self, task: Task, person: Annotator, answers: list[Answer]) -> None:
        """A person's latest answer stands, but their first on gold."""
        given = [a for a in answers if a.annotation_id is not None and not a.skipped]
        if person.source != Source.OWNERLESS and len(given) > 1:
            first = min(given, key=lambda answer: answer.created_at)
            given = [first if task.is_gold else max(given, key=lambda answer: answer.answered_at)]
        for answer in answers:
            answer.stands = any(answer is chosen for chosen in given)
            answer.labels = answer.confidence = answer.problems = None
            if answer.stands:
                result = answer.original if task.is_gold else answer.result
                reading = read(self.project, result, self.found[task.number].data)
                answer.labels = reading.labels
                answer.confidence = reading.confidence or None
                answer.problems = reading.problems or None

    def _settle_assignments(self, groups: Mapping[tuple[int, int], list[Answer]]) -> None:
        unpaid = Assignment.objects.filter(task__in={task for task, _ in groups})
        if not self.whole:
            unpaid = unpaid.filter(annotator__in=self.people)
        for assignment in unpaid.exclude(state=budget.PAID):
            answers = groups.get((assignment.task_id, assignment.annotator_id))
            assignment.task = self.task_by_pk[assignment.task_id]
            if answers and any(answer.stands for answer in answers):
                budget.pay(self.project, assignment, self._person(assignment.annotator_id))
            elif answers and assignment.state == budget.RESERVED:
                budget.refund(self.project, [assignment])

    def _save_tasks_and_people(self, groups: Mapping[tuple[int, int], list[Answer]]) -> None:
        after = self._counts()
        tasks = {task.pk: task for task in self.tasks.values() if task.unsynced and self.whole}
        people = {}
        for pair, answers in groups.items():
            task = tasks[pair[0]] = self.task_by_pk[pair[0]]
            person = people[pair[1]] = self._person(pair[1])
            stands, skips = (
                now - was for now, was in zip(after[pair], self.before[pair], strict=True)
            )
            self.project.unanswered -= budget.is_unanswered(task)
            task.attempts, task.skips = task.attempts + stands, task.skips + skips
            self.project.unanswered += budget.is_unanswered(task)
            person.answers, person.skips = person.answers + stands, person.skips + skips
            latest = max(answer.answered_at for answer in answers)
            person.last_active = max(latest, person.last_active or latest)
        if tasks:
            note_change(self.project)
        for task in tasks.values():
            task.changed, task.unsynced = self.project.changes, task.unsynced and not self.whole
        save_fields(list(tasks.values()), ("attempts", "skips", "changed", "unsynced"))
        save_fields(list(people.values()), _PERSON_FIELDS)
