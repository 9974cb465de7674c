"""From stock Label Studio to crowdqc and back, by the manual's commands."""

import sqlite3
import sys
from contextlib import closing

import pytest

import servers
from crowdqc_plugin.simulation.member import Member
from servers import DATABASE, PASSWORD, wait_until
from team import Job, choice, config

HOST = "127.0.0.1"


def launch(how, port):
    bind = ["--internal-host", HOST, "--port", str(port), "--no-browser"]
    return {
        "label-studio": ["label-studio", "start", *bind],
        "gunicorn": ["gunicorn", "--config", servers.ROOT / "deploy/gunicorn.conf.py"]
        + ["--bind", f"{HOST}:{port}"],
    }[how]


def settings_for(folder, module="crowdqc_django.settings"):
    where = {"LABEL_STUDIO_BASE_DATA_DIR": folder, "XDG_CONFIG_HOME": folder, "PYTHONPATH": folder}
    return where | {"DJANGO_SETTINGS_MODULE": module}


def label_studio_start(shipped, folder, *module):
    port, env = servers.free_port(), shipped.environment(**settings_for(folder, *module))
    return servers.WebServer(launch("label-studio", port), port, folder, env)


def save_tab_on_our_columns(lead, project):
    """Label Studio's own filter in it leaves out the last of four tasks."""
    lines = [("crowdqc_consensus", "equal", "cat"), ("data.text", "not_equal", "Pet 3")]
    items = [
        {"filter": f"filter:tasks:{column}", "operator": test, "type": "String", "value": value}
        for column, test, value in lines
    ]
    filters = {"conjunction": "and", "items": items}
    data = {"filters": filters, "ordering": ["tasks:-crowdqc_confidence"]}
    return lead.fetch("POST", "/api/dm/views/", {"project": project, "data": data})["id"]


def tables(folder):
    with closing(sqlite3.connect(folder / DATABASE)) as database:
        return {name for (name,) in database.execute("SELECT tbl_name FROM sqlite_master")}


def test_crowdqc_is_added_backed_up_and_removed_without_losing_an_annotation(shipped, tmp_path):
    folder, restored = tmp_path / "data", tmp_path / "restored"
    with servers.serve_stock(folder) as stock:
        lead = stock.lead()
        project = lead.create_project("Before", config(), maximum_annotations=2)
        tasks = lead.import_tasks(project, [{"data": {"text": f"Pet {n}"}} for n in range(4)])
        for email in ("one@example.com", "two@example.com"):
            assert lead.invite(email, PASSWORD).submit(tasks[0], choice("cat")).status_code == 201

    shipped.follow("Adding crowdqc to an existing Label Studio", tmp_path, **settings_for(folder))
    with label_studio_start(shipped, folder) as server, servers.worker(folder):
        lead = server.lead()
        assert lead.quality(project)["mode"] == "off"
        lead.quality(project, "", "PATCH", {"mode": "control"})
        wait_until(lambda: lead.quality(project)["pending"] == 0)
        label = lead.quality(project, "labels/")["results"][0]
        assert (label["task"], label["label"], label["votes"]) == (tasks[0], "cat", 2)
        job = Job(lead, tasks=3, gold=2)
        paused = job.hire()
        answered = job.work(paused, most=2)
        job.post(f"annotators/{paused.id}/pause/")
        assert paused.get(f"/api/projects/{job.id}/export").status_code == 403
        tab = save_tab_on_our_columns(lead, project)
        assert lead.fetch("GET", f"/api/tasks/?view={tab}")["total"] == 1
        shipped.follow("Back up SQLite", tmp_path, **settings_for(folder))
    shipped.follow("Restore SQLite", tmp_path, **settings_for(restored))
    assert (restored / ".env").read_text() == (folder / ".env").read_text()

    # The original keeps crowdqc's tables, and the restored copy drops them.
    for data in (folder, restored):
        shipped.follow("Removal", tmp_path, **settings_for(data))
    shipped.follow("Dropping the tables", tmp_path, **settings_for(restored))
    assert "crowdqc_answer" in tables(folder)
    assert not any(name.startswith("crowdqc") for name in tables(restored))
    for data in (folder, restored):
        with servers.serve_stock(data) as stock:
            lead, person = stock.lead(), Member(stock.url).sign_in(paused.email, PASSWORD)
            assert lead.get(job.api).status_code == 404
            assert lead.fetch("GET", f"/api/tasks/?view={tab}")["total"] == 3
            kept = lead.fetch("GET", f"/api/projects/{job.id}/export?exportType=JSON")
            assert sorted(task["id"] for task in kept) == sorted(answered)
            assert person.submit(person.ask(job.id).json()["id"], choice("dog")).status_code == 201
            for doomed in (project, job.id):
                assert lead.delete(f"/api/projects/{doomed}/").status_code == 204
            assert lead.fetch("GET", "/api/projects/")["count"] == 0


def test_an_operators_own_settings_keep_both_their_change_and_the_gate(shipped, tmp_path):
    folder = servers.data_dir_from(servers.crowdqc_database(), tmp_path)
    own = shipped.documented("Adding crowdqc to an existing Label Studio", "python")
    (folder / "own_settings.py").write_text(own)
    with label_studio_start(shipped, folder, "own_settings") as server:
        job = Job(server.lead())
        assert job.lead.get(f"/api/projects/{job.id}/").headers["Content-Encoding"] == "gzip"
        assert job.hire().get(f"/api/projects/{job.id}/export").status_code == 403


@pytest.fixture
def misfit(tmp_path):
    own = "from crowdqc_django.settings import *\nMIDDLEWARE.pop()\n"
    (tmp_path / "own_settings.py").write_text(own)
    return settings_for(tmp_path, "own_settings")


@pytest.mark.parametrize("how", ["gunicorn", "label-studio"])
def test_a_server_without_the_gate_does_not_start(shipped, misfit, how):
    done = shipped.run(launch(how, servers.free_port()), **misfit)
    assert done.returncode != 0
    assert "crowdqc.E004" in done.stderr and "Fix: " in done.stderr


def test_the_doctor_names_what_stops_a_server_from_starting(shipped, misfit):
    done = shipped.run([sys.executable, "-m", "crowdqc_plugin", "doctor"], **misfit)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith("crowdqc.E004: The gate is not in MIDDLEWARE")
