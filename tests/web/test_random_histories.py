"""Whatever happens, in whatever order, the budget holds and results equal a clean rebuild's."""

from random import Random

import pytest
from django.db.models import Sum
from django.utils import timezone
from tasks.models import Annotation

from crowdqc_django.models import Assignment, Project
from crowdqc_django.services import jobs, projects
from results import assert_same, published
from team import CLASSES, choice

BUDGET = 70


class History:
    def __init__(self, job, rng):
        self.job, self.rng, self.people = job, rng, job.hire(5)
        self.holding, self.answered = {}, set()

    def ask(self, person):
        if task := self.job.take(person):
            assert (person.id, task) not in self.answered
            self.holding[person.id] = task

    def submit(self, person, skip=False):
        if person.id not in self.holding:
            self.ask(person)
        if task := self.holding.pop(person.id, None):
            careful = self.rng.random() < 0.4 + 0.15 * self.people.index(person)
            name = self.job.truth[task] if careful else self.job.wrong(task)
            if person.submit(task, choice(name), was_cancelled=skip).status_code == 201:
                self.answered.add((person.id, task))

    def skip(self, person):
        self.submit(person, skip=True)

    def edit(self, person):
        if annotation := self._annotation(person):
            editor = self.rng.choice([person, self.job.lead])
            editor.patch(
                f"/api/annotations/{annotation}/", json={"result": choice(self.rng.choice(CLASSES))}
            )

    def delete(self, person):
        if annotation := self._annotation(person):
            self.job.lead.fetch("DELETE", f"/api/annotations/{annotation}/")

    def pause_or_resume(self, person):
        self.job.post(f"annotators/{person.id}/{self.rng.choice(['pause', 'resume', 'resume'])}/")

    def repair_gold(self, person):
        task, how = (
            self.rng.choice(self.job.gold),
            self.rng.choice(["correct", "accept", "retire", "undo"]),
        )
        if how == "undo":
            self.job.post(f"gold/{task}/undo/")
        else:
            self.job.post(
                f"gold/{task}/repair/", {"how": how, "result": choice(self.rng.choice(CLASSES))}
            )

    def expire(self, person):
        Assignment.objects.filter(annotator__user_id=person.id).update(expires_at=timezone.now())

    def refit(self, person):
        jobs.catch_up(Project.objects.get(pk=self.job.id))

    def _annotation(self, person):
        ids = list(Annotation.objects.filter(completed_by=person.id).values_list("pk", flat=True))
        return self.rng.choice(sorted(ids)) if ids else None


def assert_the_books_balance(job):
    project = Project.objects.get(pk=job.id)
    states = [project.assignments.filter(state=state).count() for state in ("paid", "reserved")]
    assert [project.spent, project.reserved] == states
    assert project.spent + project.reserved <= BUDGET
    totals = project.tasks.aggregate(held=Sum("held"), attempts=Sum("attempts"))
    assert totals == {
        "held": project.reserved,
        "attempts": project.answers.filter(stands=True).count(),
    }
    assert project.unanswered == project.tasks.filter(is_gold=False, attempts=0, held=0).count()
    assert not project.assignments.filter(state="reserved").exclude(annotator__pause="").exists()


@pytest.mark.parametrize("seed", range(3))
def test_a_random_history_keeps_the_budget_and_equals_a_rebuild(start, seed):
    job, rng = start(tasks=25, gold=8, budget=BUDGET), Random(seed)
    history = History(job, rng)
    steps = [history.submit] * 12 + [history.refit] * 2
    steps += [history.ask, history.skip, history.edit, history.delete, history.expire]
    steps += [history.pause_or_resume, history.repair_gold]
    for _ in range(170):
        rng.choice(steps)(rng.choice(history.people))
        assert_the_books_balance(job)

    assert job.get()["spent"] > BUDGET / 2
    found = published(job)
    projects.rebuild(job.id)
    assert_same(found, published(job))
