"""The Django admin: who gets in, what they see, and that writes go through the services."""

import pytest
from django.contrib.auth import get_user_model
from django.contrib.auth.models import Permission
from django.forms import model_to_dict

from crowdqc_django.models import Annotator, Event, Gold, Label, Project, Task
from crowdqc_django.models.project import SETTINGS

MODELS = {model._meta.model_name: model for model in (Project, Annotator, Task, Label, Gold, Event)}


@pytest.fixture
def job(start):
    """Its `manager` leads it and no other project, and is not staff."""
    job = start(tasks=2, gold=1, mode="observe")
    job.manager, job.worker = job.hire(2)
    job.set(leads=[job.manager.id])
    for task in job.tasks:
        job.answer(job.worker, task, "cat")
    job.settle()
    return job


def rows_of(model, job):
    return model.objects.filter(**{"pk" if model is Project else "project": job.id})


def act(member, name, action, rows, **fields):
    form = {"action": action, "_selected_action": [row.pk for row in rows], **fields}
    return member.post(f"/admin/crowdqc/{name}/", data=form, follow_redirects=True)


def test_a_lead_who_is_not_staff_sees_their_own_project_and_no_other(job, start):
    other = start(tasks=1, gold=1, mode="observe")
    other.answer(other.hire(), other.tasks[0], "dog")
    other.settle()
    mine, theirs = (Project.objects.get(pk=one.id).title for one in (job, other))
    for name, model in MODELS.items():
        page = f"/admin/crowdqc/{name}/"
        shown = job.manager.get(page).text
        assert mine in shown and theirs not in shown, name
        for query in ("q=cat", "q=1", f"project={other.id}", "project=x", "o=2"):
            assert theirs not in job.manager.get(f"{page}?{query}", follow_redirects=True).text
        own, foreign = (rows_of(model, one).first().pk for one in (job, other))
        assert job.manager.get(f"{page}{own}/change/").status_code == 200
        assert job.manager.get(f"{page}{foreign}/change/").status_code == 302
        assert job.manager.post(f"{page}{own}/delete/", data={"post": "yes"}).status_code == 403
        assert job.manager.get(f"{page}add/").status_code == 403
    act(job.manager, "annotator", "pause", rows_of(Annotator, other))
    assert not rows_of(Annotator, other).exclude(pause="")


def test_a_lead_who_is_not_staff_reaches_no_other_model_even_with_its_permission(job):
    get_user_model().objects.get(pk=job.manager.id).user_permissions.set(Permission.objects.all())
    index = job.manager.get("/admin/").text
    assert "/admin/crowdqc/task/" in index and "/admin/users/" not in index
    for path in ("users/", "users/user/", "users/user/1/password/", "tasks/task/", "r/1/1/"):
        assert job.manager.get(f"/admin/{path}", follow_redirects=True).url.path == "/admin/"


def test_annotators_and_staff_who_lead_nothing_get_none_of_it(job, visitor):
    staff = job.hire()
    get_user_model().objects.filter(pk=staff.id).update(is_staff=True)
    index = staff.get("/admin/")
    assert index.status_code == 200 and "/admin/crowdqc/" not in index.text
    assert job.worker.get("/admin/", follow_redirects=True).status_code == 403
    for name in MODELS:
        page = f"/admin/crowdqc/{name}/"
        for member in (staff, job.worker):
            assert member.get(page, follow_redirects=True).status_code == 403
        assert visitor.get(page, follow_redirects=True).url.path == "/user/login/"


def test_settings_go_through_configure(job):
    def save(**changes):
        now = model_to_dict(Project.objects.get(pk=job.id), SETTINGS)
        form = {n: str(v) for n, v in (now | changes).items() if v is not None and v is not False}
        return job.manager.post(f"/admin/crowdqc/project/{job.id}/change/", data=form)

    assert save(mode="control", budget=5).status_code == 302
    event = job.rows("history/")[0]
    assert (event["actor"], set(event["detail"]["changes"])) == (
        job.manager.email,
        {"mode", "budget"},
    )
    job.settle()
    job.work(job.hire(), most=2)
    assert "below the 2 labels already spent" in save(budget=1, overlap=7).text
    assert (job.get()["budget"], job.get()["spent"]) == (5, 2)


def test_bulk_actions_change_every_row_or_none(job):
    people, tasks = rows_of(Annotator, job), rows_of(Task, job)
    act(job.manager, "annotator", "pause", people, note="<b>Careless</b>")
    assert job.person(job.worker)["pause_reason"] == "<b>Careless</b>"
    assert "<b>Careless" not in job.manager.get("/admin/crowdqc/event/").text
    act(job.manager, "annotator", "resume", people)
    assert job.person(job.worker)["pause"] == ""

    assert "Nothing was changed" in act(job.manager, "task", "ambiguous", tasks).text
    first, second = (rows_of(Label, job).filter(task__number=task) for task in job.tasks)
    act(job.manager, "label", "accept", first)
    act(job.manager, "label", "make_gold", second)
    assert [job.labels()[task]["status"] for task in job.tasks] == ["decided", "gold"]
    act(job.manager, "gold", "retire", rows_of(Gold, job))
    assert job.rows("gold/") == []


def test_writes_need_a_csrf_token_and_the_history_takes_none(job):
    form = {"action": "pause", "_selected_action": rows_of(Annotator, job).get().pk}
    for path in ("annotator/", f"project/{job.id}/change/"):
        forged = job.manager.post(f"/admin/crowdqc/{path}", data=form, headers={"X-CSRFToken": ""})
        assert forged.status_code == 403
    assert job.person(job.worker)["pause"] == ""
    event = rows_of(Event, job).first()
    assert job.manager.post(f"/admin/crowdqc/event/{event.pk}/change/").status_code == 403
