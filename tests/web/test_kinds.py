"""The whole loop for every kind of question, with simulated annotators."""

from random import Random

import pytest

from crowdqc_django.models import Project
from crowdqc_django.services import jobs
from crowdqc_plugin.simulation.crowd import Habit, SampleProject
from servers import PASSWORD

KINDS = (
    "multichoice hierarchy rating number pairwise ranking spans boxes points polygons masks text"
)


@pytest.mark.parametrize("kind", KINDS.split())
def test_the_careless_are_paused_the_careful_are_not_and_doubt_buys_an_answer(lead, kind):
    project, rng = SampleProject(lead, kind, kind, tasks=45, gold=40), Random(0)
    careless, careful, second = (lead.invite(f"person-{n}@example.com", PASSWORD) for n in range(3))
    Project.objects.update(secret="0" * 32)

    def work(member, care, most):
        tasks = []
        while len(tasks) < most and (task := project.visit(member, Habit(care, 5), rng)):
            tasks.append(task)
        jobs.finish(project.id)
        return tasks

    answered = set(work(careful, 1, 25)) - set(project.gold)
    work(careless, 0, 80)
    people = {row["user"]: row for row in lead.quality(project.id, "annotators/")["results"]}
    assert (people[careless.id]["pause"], people[careful.id]["pause"]) == ("gold", "")
    assert people[careful.id]["gold_seen"] >= 3

    # Against another answer that is far off, the label is unclear whoever gave the first.
    unclear = min(answered)
    data, truth = project.tasks[unclear]
    question = project.form.questions["answer"]
    far_off = next(
        a
        for a in iter(lambda: project.sample.careless(rng, data), None)
        if not question.matches(a, truth)
    )
    lead.submit(unclear, project.result(unclear, far_off)).raise_for_status()
    for task in project.tasks.keys() - {unclear, *project.gold}:
        decision = {"action": "decide", "result": project.result(task, project.tasks[task][1])}
        lead.quality(project.id, f"tasks/{task}/", "POST", decision)
    jobs.finish(project.id)
    assert unclear in work(second, 1, 20)
