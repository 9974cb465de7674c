"""`crowdqc serve` and `crowdqc demo`, as a newcomer runs them."""

import re
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

import servers
from crowdqc_plugin.simulation.member import Member
from team import Job

# Loaded by every Python process that has its folder on PYTHONPATH.
WATCH_SOCKETS = """
import sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        with open({log!r}, "a") as log:
            print(arguments[1] if event == "socket.connect" else arguments[:2], file=log)

sys.addaudithook(watch)
"""


def test_serve_is_private_keeps_its_data_and_stops_cleanly(tmp_path):
    calls = tmp_path / "calls.txt"
    calls.touch()
    (tmp_path / "sitecustomize.py").write_text(WATCH_SOCKETS.format(log=str(calls)))
    with servers.serve(tmp_path / "data", PYTHONPATH=str(tmp_path)) as server:
        job = Job(server.lead())
        (task,) = job.work(job.hire(), most=1)
        assert job.lead.get("/heidi-tips/").is_success
        with pytest.raises(httpx.HTTPStatusError):
            Member(server.url).sign_in("stranger@example.com", servers.PASSWORD, "/user/signup/")
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", httpx.URL(server.url).port))

        assert server.stop(signal.SIGINT) == 0
        assert "Traceback" not in server.output.partition("/user/signup/")[0]
        server.start()
        assert job.labels()[task]["votes"] == 1
    assert [line for line in calls.read_text().splitlines() if line != "/dev/null"] == []


@pytest.mark.parametrize(
    ("options", "settings", "cause"),
    [
        (["--username", "lead@example.com"], {}, "needs --password"),
        (["--port", "0"], {"CROWDQC_REDIS_URL": "localhost"}, "must start with redis://"),
        (["--port", "0"], {"CROWDQC_BULK_JOBS": "few"}, "CROWDQC_BULK_JOBS must be a whole number"),
        (["--port", "{busy}"], {}, "Cannot listen on 127.0.0.1"),
    ],
)
def test_serve_names_a_bad_setting_and_changes_nothing(tmp_path, options, settings, cause):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        options = [option.format(busy=busy.getsockname()[1]) for option in options]
        command = [*servers.CROWDQC, "serve", "--data-dir", tmp_path / "data", *options]
        ran = subprocess.run(
            command, env=servers.environment(**settings), capture_output=True, text=True
        )
    assert (ran.returncode, cause in ran.stderr) == (2, True), ran.stderr
    assert not (tmp_path / "data").exists()


def install(source, folder):
    """A new environment with only crowdqc in it, which borrows this one's dependencies."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    python = folder / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, source], check=True)
    # A folder that is listed this way has its own .pth files ignored, the checkout's among them.
    (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    return folder / "bin" / "crowdqc"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_styled_when_installed_outside_the_checkout(tmp_path, source):
    copy = tmp_path / "source"
    listed = subprocess.run(
        ["git", "ls-files", "-co", "--exclude-standard"],
        cwd=servers.ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    for name in (name for name in listed.stdout.splitlines() if (servers.ROOT / name).exists()):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(servers.ROOT / name, copy / name)
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "-o", tmp_path, copy], check=True, capture_output=True
        )
        crowdqc = install(next(tmp_path.glob("*.whl")), tmp_path / "env")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
            subprocess.run([*git, *step], cwd=copy, check=True, capture_output=True)
        crowdqc = install(f"git+{copy.as_uri()}", tmp_path / "env")
    shutil.rmtree(copy)

    port, data_dir = (
        servers.free_port(),
        servers.data_dir_from(servers.crowdqc_database(), tmp_path / "data"),
    )
    # The cached database already holds the lead, with the tests' password.
    Path(data_dir, "demo-password").write_text(servers.PASSWORD)
    command = [crowdqc, "demo", "--data-dir", data_dir, "--port", port]
    with servers.WebServer(
        command, port, data_dir, servers.environment(PYTHONPATH=""), cwd=tmp_path
    ) as demo:
        demo.wait_for(lambda: "Ctrl-C" in demo.output)
        logins = re.findall(r"(?:Lead|Annotator): +(\S+) +(\S+)", demo.output)
        lead, annotator = (Member(demo.url).sign_in(*login) for login in logins)
        (page, project), *_ = re.findall(r"(/projects/(\d+)/quality/)", demo.output)
        demo.wait_for(lambda: lead.quality(project, "labels/?status=single")["count"])

        assets = re.findall(
            r'(?:href|src)="(/crowdqc/assets/[^"]+)"', lead.get(page, follow_redirects=True).text
        )
        types = {lead.get(asset).headers["content-type"].split(";")[0] for asset in assets}
        assert {name.split("/")[1] for name in types} == {"css", "javascript"}
        assert annotator.ask(project).json()["data"]["text"]
        assert demo.stop(signal.SIGINT) == 0
    assert "Traceback" not in demo.output
