"""Every URL pattern, with every method, for everyone who is not the project's lead."""

import pytest
from django.db import transaction
from django.http import JsonResponse
from django.urls import URLResolver, get_resolver, path, resolve
from django.utils.regex_helper import normalize

from crowdqc_django import urls
from crowdqc_django.host.gate.routes import OPEN, ROUTES, view_name
from team import choice

SECRET = "what-a-colleague-said"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")

# Written out again here, so that opening a route takes a change in two places.
ANNOTATORS_MAY = {
    "GET": "task_page project_settings ProjectAPI ProjectListAPI ProjectCountsListAPI"
    " ProjectStateAPI ProjectColumnsAPI ProjectActionsAPI ProjectNextTaskAPI LabelStreamHistoryAPI"
    " ViewAPI TaskListAPI MLBackendListAPI LabelLinkAPI UserAPI JWTSettingsAPI",
    "POST": "ProjectListAPI ViewAPI UserAPI",
    "PATCH": "ViewAPI",
    "DELETE": "UserAPI",
}
# Of crowdqc's own views: those for anyone, and those in which people reach only their own record.
PUBLIC = ("no_tips", "serve_asset", "health")
OWN = ("AppealView", "standing_page", "StandingView")


def patterns(resolver, prefix=""):
    for entry in resolver.url_patterns:
        regex = prefix + entry.pattern.regex.pattern.lstrip("^")
        if isinstance(entry, URLResolver):
            yield from patterns(entry, regex)
        else:
            yield regex, entry.callback


@pytest.fixture
def scene(start, tmp_path):
    """A controlled project in which everything that a URL can name has the id 1."""
    from django.apps import apps

    job = start(tasks=1, max_answers=1)
    colleague = job.hire()
    task = job.take(colleague)
    result = [choice("cat")[0] | {"id": SECRET}]
    annotation = colleague.submit(task, result).json()["id"]
    colleague.fetch("POST", f"/api/tasks/{task}/drafts", {"result": result})
    job.lead.fetch("POST", "/api/predictions/", {"task": task, "result": result})
    job.lead.fetch("POST", "/api/dm/views/", {"project": job.id, "data": {"title": SECRET}})
    owned = [
        m for m in apps.get_app_config("io_storages").get_models() if m.__name__.endswith("Storage")
    ]
    owned += map(
        apps.get_model,
        [
            "ml.MLBackend",
            "data_export.Export",
            "projects.ProjectImport",
            "projects.ProjectReimport",
        ],
    )
    for model in owned:
        model.objects.create(project_id=job.id)
    apps.get_model("webhooks.Webhook").objects.create(
        project_id=job.id, organization_id=1, is_active=False
    )
    apps.get_model("data_import.FileUpload").objects.create(
        project_id=job.id, user_id=1, file="upload/1"
    )
    label = apps.get_model("labels_manager.Label").objects.create(
        organization_id=1, created_by_id=1, value=[]
    )
    label.links.create(project_id=job.id)
    assert (job.id, task, annotation, job.lead.id) == (1, 1, 1, 1)
    job.settle()
    return job


def requests_to_try():
    samples = {"format": "json", "entity_name": "task", "app_label": "crowdqc"}
    for regex, view in patterns(get_resolver()):
        name = view_name(view)
        if name in OPEN or regex.startswith("admin/"):
            continue
        template, names = normalize(regex)[0]
        values = {
            n: ".json" if n == "format" and "." not in template else samples.get(n, "1")
            for n in names
        }
        url = "/" + template % values
        yield view_name(resolve(url).func), f"{url}?project=1&filepath=upload/1&d=1&fileuri=1"


@pytest.mark.parametrize("who", ["annotator", "paused", "other lead", "signed out"])
def test_every_route_is_closed_unless_it_is_listed(scene, start, visitor, who):
    caller = visitor if who == "signed out" else scene.hire()
    if who == "paused":
        scene.post(f"annotators/{caller.id}/pause/")
    if who == "other lead":
        start(leads=[caller.id])

    tried = 0
    for name, url in requests_to_try():
        for method in METHODS:
            with transaction.atomic():
                response = caller.request(method, url, json={"project": 1})
                transaction.set_rollback(True)
            tried += 1
            assert SECRET not in response.text, (method, url)
            short = name.rsplit(".", 1)[1]
            if who != "signed out" and short in ANNOTATORS_MAY.get(method, "").split():
                continue
            if name.startswith("crowdqc_django.") and (
                short in PUBLIC or who != "signed out" and short in OWN
            ):
                continue
            to_login = response.headers.get("location", "").startswith("/user/login")
            # No storage holds the file that is asked for, so that view has nothing to show.
            nothing = short == "localfiles_data" and response.status_code in (404, 405)
            unrouted = name.startswith("crowdqc_django.") and response.status_code in (404, 405)
            assert response.status_code in (401, 403) or to_login or nothing or unrouted, (
                method,
                url,
                response.status_code,
            )
    assert tried > 900


def test_a_route_that_a_later_release_adds_is_closed(start, monkeypatch, visitor):
    def new_view(request):
        return JsonResponse({"answer": SECRET})

    monkeypatch.setattr(
        get_resolver(), "url_patterns", [path("api/new/", new_view), *urls.urlpatterns]
    )
    job = start()
    codes = [caller.get("/api/new/").status_code for caller in (job.lead, job.hire(), visitor)]
    assert codes == [200, 403, 302]


def test_every_listed_view_exists():
    served = {view_name(view) for _, view in patterns(get_resolver())}
    assert ROUTES.keys() - served == set()
    assert OPEN - served == set()
