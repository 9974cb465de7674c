"""crowdqc's columns and actions in the Data Manager: for leads, and invisible to anyone else."""

import json

import pytest
from data_manager.managers import TaskQuerySet
from data_manager.serializers import DataManagerTaskSerializer
from django.conf import settings
from django.db import connection
from django.test import override_settings
from django.test.utils import CaptureQueriesContext

COLUMNS = [f"crowdqc_{name}" for name in ("consensus", "confidence", "status", "gold")]


@pytest.fixture
def job(start):
    """An unanswered task, gold, three votes for dog, and one for cat."""
    job = start(tasks=4, mode="observe")
    job.people = job.hire(3)
    job.make_gold({job.tasks[1]: "cat"})
    for person in job.people:
        job.answer(person, job.tasks[2], "dog")
    job.answer(job.people[0], job.tasks[3], "cat")
    job.settle()
    return job


def where(column, operator, value, kind="String", **more):
    line = {"filter": f"filter:tasks:{column}", "operator": operator, "type": kind, "value": value}
    return {"filters": {"conjunction": "and", "items": [line | more]}}


GOLD_ONLY = where("crowdqc_gold", "equal", True, "Boolean")
AS_A_CHILD = where("id", "greater", 0, "Number", child_filter=GOLD_ONLY["filters"]["items"][0])


def grid(job, member, query=None):
    return member.get("/api/tasks/", params={"project": job.id, "query": json.dumps(query or {})})


def listed(job, member, query):
    return [job.tasks.index(row["id"]) for row in grid(job, member, query).json()["tasks"]]


def act(job, member, action, tasks, **fields):
    body = {"selectedItems": {"all": False, "included": tasks}, **fields}
    return member.post(f"/api/dm/actions?id={action}&project={job.id}", json=body)


def test_a_lead_sees_sorts_and_filters_the_columns(job):
    columns = job.lead.fetch("GET", f"/api/dm/columns?project={job.id}")["columns"]
    assert [c["id"] for c in columns if c["id"] in COLUMNS] == COLUMNS
    rows = grid(job, job.lead).json()["tasks"]
    assert [rows[0][name] for name in COLUMNS] == ["", None, "unlabelled", False]
    assert [rows[1][name] for name in COLUMNS] == ["cat", 1.0, "gold", True]
    assert job.lead.fetch("GET", f"/api/tasks/{job.tasks[2]}/")["crowdqc_consensus"] == "dog"
    for query, expected in [
        ({"ordering": ["-tasks:crowdqc_confidence"]}, [1, 2, 3, 0]),
        ({"ordering": ["tasks:crowdqc_consensus"]}, [0, 1, 3, 2]),
        (GOLD_ONLY, [1]),
        (AS_A_CHILD, [1]),
        (where("crowdqc_consensus", "contains", "CA"), [1, 3]),
        (where("crowdqc_consensus", "empty", True), [0]),
        (where("crowdqc_status", "not_equal", "single"), [0, 1, 2]),
        (where("crowdqc_confidence", "in", {"min": 0, "max": 0.9999}, "Number"), [2, 3]),
    ]:
        assert listed(job, job.lead, query) == expected, query
    assert grid(job, job.lead, where("crowdqc_confidence", "less", "x")).status_code == 400


def test_a_page_of_the_grid_reads_crowdqcs_tasks_once(job):
    with CaptureQueriesContext(connection) as queries:
        grid(job, job.lead)
    assert sum("crowdqc_task" in query["sql"] for query in queries) == 1


@pytest.mark.parametrize("mode", ["observe", "off"])
def test_anyone_else_and_any_project_that_is_off_get_stock_replies(job, mode, monkeypatch):
    job.set(mode=mode)
    caller = job.lead if mode == "off" else job.people[0]
    paths = [f"/api/{p}?project={job.id}" for p in ("dm/columns", "dm/actions", "tasks/")]
    paths.append(f"/api/tasks/{job.tasks[1]}/")
    with CaptureQueriesContext(connection) as queries:
        ours = [caller.get(path).text for path in paths]
    assert not any("crowdqc_task" in query["sql"] for query in queries)

    for owner, name in [
        (TaskQuerySet, "prepared"),
        (DataManagerTaskSerializer, "to_representation"),
    ]:
        monkeypatch.setattr(owner, name, getattr(owner, name).__wrapped__)
    with override_settings(
        DATA_MANAGER_GET_ALL_COLUMNS="data_manager.functions.get_all_columns",
        DATA_MANAGER_CHECK_ACTION_PERMISSION="data_manager.actions.check_action_permission",
        DATA_MANAGER_ACTIONS={
            name: action
            for name, action in settings.DATA_MANAGER_ACTIONS.items()
            if not name.startswith("crowdqc")
        },
    ):
        assert ours == [caller.get(path).text for path in paths]


@pytest.mark.parametrize("mode", ["observe", "off"])
def test_a_hand_made_filter_ordering_or_tab_reveals_nothing(job, mode):
    job.set(mode=mode)
    caller = job.lead if mode == "off" else job.people[0]
    orderings = ["-tasks:crowdqc_gold", "tasks:-crowdqc_gold", "filter:tasks:crowdqc_status"]
    queries = [GOLD_ONLY, AS_A_CHILD, where("-crowdqc_status", "equal", "gold")]
    queries += [where("crowdqc_confidence", "less", "x"), *({"ordering": [o]} for o in orderings)]
    for query in queries:
        assert listed(job, caller, query) == [0, 1, 2, 3], query
    tab = {"project": job.id, "data": GOLD_ONLY | {"ordering": orderings[:1]}}
    view = job.lead.fetch("POST", "/api/dm/views/", tab)["id"]
    assert caller.get(f"/api/tasks/?view={view}").json() == grid(job, caller).json()

    everything = {"selectedItems": {"all": True, "excluded": []}} | GOLD_ONLY
    for action in ("delete_tasks", "next_task"):
        response = caller.post(f"/api/dm/actions?id={action}&project={job.id}", json=everything)
        assert response.status_code in (200, 404)
    assert listed(job, caller, {}) == [0, 1, 2, 3]
    for action in ("crowdqc_mark_gold", "crowdqc_ask_again", "crowdqc_accept_consensus"):
        assert act(job, caller, action, job.tasks[2:]).status_code == 403


def test_a_leads_tab_filters_label_studios_own_export(job):
    view = job.lead.fetch("POST", "/api/dm/views/", {"project": job.id, "data": GOLD_ONLY})["id"]
    options = {"task_filter_options": {"view": view}}
    made = job.lead.fetch("POST", f"/api/projects/{job.id}/exports/", options)["id"]
    exported = job.lead.fetch("GET", f"/api/projects/{job.id}/exports/{made}/download")
    assert [task["id"] for task in exported] == [job.tasks[1]]


def test_a_lead_marks_gold_accepts_and_asks_again(job):
    empty, _, dog, cat = job.tasks
    refused = act(job, job.lead, "crowdqc_accept_consensus", [empty, cat])
    assert (refused.status_code, f"Task {empty} has no consensus" in refused.text) == (400, True)
    assert "under control" in act(job, job.lead, "crowdqc_ask_again", [cat]).text
    assert job.labels()[cat]["status"] == "single"

    act(job, job.lead, "crowdqc_mark_gold", [dog]).raise_for_status()
    act(job, job.lead, "crowdqc_accept_consensus", [cat]).raise_for_status()
    assert [job.labels()[task]["status"] for task in (dog, cat)] == ["gold", "decided"]
    job.set(mode="control")
    act(job, job.lead, "crowdqc_ask_again", [cat]).raise_for_status()
    assert job.rows("tasks/?show=open")[0]["task"] == cat
    job.answer(job.lead, empty, "dog")
    act(job, job.lead, "crowdqc_mark_gold", [empty], source="my_answers").raise_for_status()
    assert (job.labels()[empty]["label"], job.labels()[empty]["status"]) == ("dog", "gold")
