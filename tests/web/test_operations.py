"""System checks, the health endpoint and the metrics."""

import logging
import sys
from datetime import timedelta
from types import ModuleType

import pytest
from django.conf import settings
from django.core.checks import run_checks
from django.db.migrations.recorder import MigrationRecorder
from django.http import HttpResponse
from django.test import override_settings
from django.urls import include, path
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

import servers
from crowdqc_django.host import compatibility
from crowdqc_django.host.gate.routes import CLOSED, ROUTES
from crowdqc_django.models import Lane, Project
from crowdqc_django.models.operations import Heartbeat
from crowdqc_django.operations import heartbeats
from crowdqc_django.operations.findings import Fault
from crowdqc_django.operations.rebuilding import rebuild
from crowdqc_django.services import jobs


def found(running=False):
    findings = run_checks(tags=["crowdqc"], include_deployment_checks=running)
    assert all(finding.hint for finding in findings)
    return {finding.id.removeprefix("crowdqc."): finding.msg for finding in findings}


@pytest.fixture
def staffed(visitor):
    """A server with a worker, a scheduler and sign-up by invitation."""
    visitor.get("/health/")
    heartbeats.beat("web", "web", open_signup=False)
    for role in ("worker", "scheduler"):
        heartbeats.beat(role, "here", broker=True)


def test_a_sound_installation_has_no_finding(staffed, start):
    start()
    assert found(running=True) == {}


@pytest.mark.parametrize("version", ["1.23.1", "1.24.0", "1.24.0rc1", "2.0"])
def test_an_unsupported_label_studio_is_named(monkeypatch, version):
    monkeypatch.setattr(compatibility, "version", lambda name: version)
    assert version in found()["E001"]


@pytest.mark.parametrize(
    "name",
    [
        "tasks.serializers.PredictionSerializer",
        "core.utils.params.bool_from_request",
        "tasks.models.Task.resolve_uri",
        "data_manager.managers.TaskQuerySet.prepared",
    ],
)
def test_a_name_that_label_studio_has_dropped_is_named(monkeypatch, name):
    monkeypatch.delattr(name)
    assert name in found()["E002"]


def test_a_function_with_a_new_argument_is_named(monkeypatch):
    monkeypatch.setattr("tasks.models.Task.resolve_uri", lambda self, data, project, user: data)
    assert "resolve_uri" in found()["E002"]


def test_a_hook_setting_that_label_studio_no_longer_has_is_named(monkeypatch):
    monkeypatch.delattr("core.settings.base.DATA_MANAGER_GET_ALL_COLUMNS")
    assert "DATA_MANAGER_GET_ALL_COLUMNS" in found()["E002"]


def test_a_field_that_is_gone_is_named(monkeypatch):
    monkeypatch.setitem(compatibility._FIELDS, "tasks.Task", "data colour")
    assert found() == {"E002": "Label Studio has no field tasks.Task.colour."}


def test_a_listed_view_that_is_gone_is_named(monkeypatch):
    monkeypatch.setitem(ROUTES, "tasks.api.VanishedAPI", CLOSED)
    assert "tasks.api.VanishedAPI" in found()["E003"]


def test_the_gate_must_be_there_and_last():
    *others, gate = settings.MIDDLEWARE
    with override_settings(MIDDLEWARE=others):
        assert found().keys() == {"E004"}
    with override_settings(MIDDLEWARE=[gate, *others]):
        assert found().keys() == {"E005"}


@pytest.mark.parametrize(
    ("own", "included", "faults"),
    [
        ("about/", "crowdqc_django.urls", set()),
        ("about/", "core.urls", {"E006"}),
        ("api/tasks/1/annotations/", "crowdqc_django.urls", {"E003"}),
    ],
)
def test_an_own_urlconf_must_keep_our_paths(monkeypatch, own, included, faults):
    urls = ModuleType("own_urls")
    urls.urlpatterns = [path(own, lambda request: HttpResponse()), path("", include(included))]
    monkeypatch.setitem(sys.modules, "own_urls", urls)
    with override_settings(ROOT_URLCONF="own_urls"):
        assert found().keys() == faults


def test_a_missing_migration_is_named(staffed):
    applied = MigrationRecorder.Migration.objects.filter(app="crowdqc")
    last = applied.latest("name")
    last.delete()
    assert last.name in found(running=True)["E008"]
    assert found() == {}


def test_a_dead_broker_is_named_without_its_password(staffed, monkeypatch):
    monkeypatch.setenv("CROWDQC_REDIS_URL", f"redis://:hush@127.0.0.1:{servers.free_port()}/0")
    problem = found(running=True)["E009"]
    assert "127.0.0.1" in problem and "hush" not in problem


@pytest.mark.parametrize(("role", "fault"), [("worker", "E010"), ("scheduler", "E011")])
def test_a_process_that_has_gone_silent_fails_the_health_check(staffed, visitor, role, fault):
    assert visitor.fetch("GET", "/crowdqc/health") == {"ok": True, "faults": []}
    Heartbeat.objects.filter(role=role).update(seen_at=timezone.now() - timedelta(seconds=31))
    assert found(running=True).keys() == {fault}
    reply = visitor.get("/crowdqc/health/")
    assert (reply.status_code, reply.json()["faults"]) == (503, [f"crowdqc.{fault}"])


def test_a_failing_job_is_named(staffed, start, monkeypatch):
    job = start()
    monkeypatch.setattr(jobs, "work", lambda *_: 1 / 0)
    for lane, ticket in list(jobs.claim_due()):
        jobs.run(lane, ticket)
    assert f"project {job.id} failed with ZeroDivisionError" in found(running=True)["E012"]


def test_results_that_are_far_behind_are_a_warning(staffed, start):
    job = start()
    Project.objects.update(behind_since=timezone.now() - timedelta(minutes=20))
    assert found(running=True) == {"W001": f"Project {job.id} is 20 minutes behind."}
    job.settle()
    assert found(running=True) == {}


def test_open_sign_up_matters_only_once_a_project_is_controlled(staffed, start):
    with override_settings(DISABLE_SIGNUP_WITHOUT_LINK=False):
        heartbeats.note_web_settings()
    job = start(mode="observe")
    assert found(running=True) == {}
    job.set(mode="control")
    assert found(running=True).keys() == {"W002"}


def test_the_manual_lists_every_check():
    manual = (servers.ROOT / "docs/monitoring.md").read_text()
    assert all(f"| {fault.id.removeprefix('crowdqc.')} |" in manual for fault in Fault)


@pytest.mark.parametrize("token", ["", "right"])
@pytest.mark.parametrize("sent", ["", "Bearer", "Bearer ", "Bearer wrong", "right"])
def test_metrics_are_closed_without_the_token_even_to_a_lead(lead, monkeypatch, token, sent):
    monkeypatch.setenv("CROWDQC_METRICS_TOKEN", token)
    reply = lead.get("/crowdqc/metrics/", headers={"Authorization": sent})
    assert reply.status_code == 403


def test_metrics_give_lag_queue_fit_time_pauses_and_budget(staffed, start, visitor, monkeypatch):
    def scrape():
        text = visitor.get("/crowdqc/metrics/", headers={"Authorization": "Bearer right"}).text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        return {" ".join([s.name, *sorted(s.labels.values())]): s.value for s in samples}

    monkeypatch.setenv("CROWDQC_METRICS_TOKEN", "right")
    job = start(tasks=5, budget=10, price="0.25")
    worked, holding = job.hire(2)
    job.work(worked, most=2)
    job.take(holding)
    job.post(f"annotators/{worked.id}/pause/")
    Project.objects.update(behind_since=timezone.now() - timedelta(seconds=90))
    tickets, waiting = list(jobs.claim_due()), scrape()
    assert 90 <= waiting[f"crowdqc_lag_seconds {job.id}"] < 150
    assert waiting["crowdqc_queue_depth quick"] == 1

    for lane, ticket in tickets:
        jobs.run(lane, ticket)
    expected = {
        f"crowdqc_lag_seconds {job.id}": 0,
        "crowdqc_queue_depth quick": 0,
        f"crowdqc_fit_seconds {job.id} quick": Lane.objects.get(name="quick").seconds,
        f"crowdqc_job_failing {job.id} quick": 0,
        f"crowdqc_paused_annotators {job.id}": 1,
        f"crowdqc_open_tasks {job.id}": 4,
        f"crowdqc_budget_spent_labels {job.id}": 2,
        f"crowdqc_budget_reserved_labels {job.id}": 1,
        f"crowdqc_budget_left_labels {job.id}": 7,
        f"crowdqc_budget_spent_money {job.id}": 0.5,
        "crowdqc_processes worker": 1,
    }
    done = scrape()
    assert {name: done[name] for name in expected} == expected


def test_refusals_stay_out_of_the_log_and_faults_do_not(lead, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("django"), "propagate", True)
    assert lead.get("/api/tasks/999999/").status_code == 404
    assert not caplog.records
    monkeypatch.setattr("tasks.api.TaskAPI.initial", lambda *_, **__: 1 / 0)
    assert lead.get("/api/tasks/999999/").status_code == 500
    assert "ZeroDivisionError" in caplog.text


def test_a_rebuild_ends_even_though_answers_keep_arriving(start, monkeypatch):
    job, catch_up, shown = start(tasks=8), jobs.catch_up, []
    person = job.hire()
    job.work(person, most=2)

    def catch_up_and_get_an_answer(project):
        catch_up(project)
        task = job.take(person)
        job.answer(person, task, job.truth[task])

    monkeypatch.setattr(jobs, "catch_up", catch_up_and_get_an_answer)
    rebuild(job.id, lambda done, total: shown.append((done, total)))
    assert shown == [(0, 2)]
    assert sum(row["votes"] for row in job.rows("labels/")) == 2
    assert job.get()["pending"]
