"""Private servers for tests and benchmarks: crowdqc, stock Label Studio, Redis and PostgreSQL.

All listen on the loopback address only, with Label Studio's outside calls switched off.
"""

import hashlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import httpx
import pytest
from filelock import FileLock

from crowdqc_plugin.simulation.member import Member

ROOT = Path(__file__).resolve().parent.parent
LEAD, PASSWORD = "lead@example.com", "a-test-password-42"
CROWDQC = [sys.executable, "-m", "crowdqc_plugin"]
DATABASE = "label_studio.sqlite3"


def wait_until(condition, seconds=120, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}."
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(**settings):
    """This process's environment, less whatever configures a server, plus `settings`."""
    ours = ("DJANGO_", "LABEL_STUDIO_", "CROWDQC_", "POSTGRE_", "DISABLE_SIGNUP")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return inherited | {"PYTHONPATH": str(ROOT / "tests"), "PYTHONUNBUFFERED": "1"} | settings


class Process:
    """A program in a process group of its own, with its output in a file."""

    def __init__(self, command, log, env=None, **options):
        self.command, self.log, self.env, self.options = command, Path(log), env, options
        self.start()

    def start(self):
        with self.log.open("a") as output:
            self.process = subprocess.Popen(
                list(map(str, self.command)),
                env=self.env or environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                **self.options,
            )

    @property
    def output(self):
        return self.log.read_text()

    def wait_for(self, condition, seconds=300):
        def ready():
            assert self.process.poll() is None, f"{self.command} ended:\n{self.output[-4000:]}"
            return condition()

        wait_until(ready, seconds, self.command)

    def stop(self, how=signal.SIGINT):
        """Signal the whole group, as Ctrl-C does, and return the exit code."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, how)
        try:
            return self.process.wait(30)
        except subprocess.TimeoutExpired:
            return self.stop(signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class WebServer(Process):
    def __init__(self, command, port, data_dir, env, **options):
        self.url, self.data_dir = f"http://127.0.0.1:{port}", Path(data_dir)
        super().__init__(command, self.data_dir / "web.log", env, **options)

    def start(self):
        super().start()
        try:
            self.wait_for(self._healthy)
        except BaseException:
            self.stop(signal.SIGKILL)
            raise

    def _healthy(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/health/", trust_env=False, timeout=2).is_success

    def lead(self):
        return Member(self.url).sign_in(LEAD, PASSWORD)


def _migrated(name, settings, start_from=None):
    """A SQLite file with the lead in it. Migrating takes a minute, so it is kept between runs."""
    cached = ROOT / ".cache" / f"{name}.sqlite3"
    cached.parent.mkdir(exist_ok=True)
    with FileLock(f"{cached}.lock"), tempfile.TemporaryDirectory() as folder:
        if not cached.exists():
            if start_from:
                shutil.copy(start_from, Path(folder, DATABASE))
            env = environment(DJANGO_SETTINGS_MODULE=settings, LABEL_STUDIO_BASE_DATA_DIR=folder)
            subprocess.run(
                [sys.executable, "-c", _PREPARE], env=env, check=True, capture_output=True
            )
            shutil.move(Path(folder, DATABASE), cached)
    return cached


_PREPARE = f"""
import django
from django.core.management import call_command
from django.db import connection
django.setup()
call_command("migrate", skip_checks=True)
from crowdqc_django.host.accounts import ensure_user
ensure_user({LEAD!r}, {PASSWORD!r}, superuser=True)
connection.close()
"""


def stock_database():
    return _migrated(f"stock-{version('label-studio')}", "stock_settings")


def crowdqc_database():
    """The stock database, with crowdqc's migrations applied on top."""
    migrations = sorted((ROOT / "django_app/crowdqc_django/migrations").glob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in migrations)).hexdigest()[:12]
    name = f"crowdqc-{version('label-studio')}-{digest}"
    return _migrated(name, "crowdqc_django.settings", stock_database())


def data_dir_from(database, folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    if not Path(folder, DATABASE).exists():
        shutil.copy(database, Path(folder, DATABASE))
    return Path(folder)


def serve(folder, **settings):
    """`crowdqc serve`, on SQLite unless the settings say otherwise."""
    port, data_dir = free_port(), data_dir_from(crowdqc_database(), folder)
    command = [*CROWDQC, "serve", "--data-dir", data_dir, "--port", port]
    command += ["--username", LEAD, "--password", PASSWORD]
    return WebServer(command, port, data_dir, environment(**settings))


def serve_stock(folder, **settings):
    """Label Studio with no plugin, under gunicorn."""
    port, data_dir = free_port(), data_dir_from(stock_database(), folder)
    command = [sys.executable, "-m", "gunicorn", "--bind", f"127.0.0.1:{port}", "--threads", 4]
    command += ["--no-control-socket", "django.core.wsgi:get_wsgi_application()"]
    where = {
        "DJANGO_SETTINGS_MODULE": "stock_settings",
        "LABEL_STUDIO_BASE_DATA_DIR": str(data_dir),
    }
    return WebServer(command, port, data_dir, environment(**where, **settings))


def worker(data_dir, *options, **settings):
    command = [*CROWDQC, "worker", "--data-dir", data_dir, *options]
    return Process(command, Path(data_dir, "worker.log"), environment(**settings))


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    return found or pytest.skip(f"{name} is not installed.")


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Redis(Process):
    def __init__(self, folder):
        self.port = free_port()
        self.settings = {"CROWDQC_REDIS_URL": f"redis://127.0.0.1:{self.port}/0"}
        command = [
            program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--port",
            self.port,
            "--save",
            "",
        ]
        super().__init__(command, Path(folder, "redis.log"), cwd=folder)

    def start(self):
        super().start()
        self.wait_for(lambda: _listening(self.port))


class Postgres(Process):
    """An empty cluster. It refuses to run as root, so root runs it as `nobody`."""

    def __init__(self, folder):
        self.bin = (
            Path(program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"))))
            .resolve()
            .parent
        )
        self.port, cluster = free_port(), Path(folder, "cluster")
        user = {"user": "nobody"} if os.geteuid() == 0 else {}
        if user:
            shutil.chown(folder, "nobody")
        init = [
            self.bin / "initdb",
            "-D",
            cluster,
            "-U",
            "postgres",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "-N",
        ]
        subprocess.run(init, check=True, capture_output=True, cwd=folder, **user)
        self.settings = {
            "DJANGO_DB": "default",
            "POSTGRE_HOST": "127.0.0.1",
            "POSTGRE_PORT": str(self.port),
        }
        command = [
            self.bin / "postgres",
            "-D",
            cluster,
            "-h",
            "127.0.0.1",
            "-p",
            self.port,
            "-k",
            folder,
        ]
        super().__init__(command, Path(folder, "postgres.log"), cwd=folder, **user)

    def start(self):
        super().start()
        ready = [self.bin / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        self.wait_for(lambda: subprocess.run(ready).returncode == 0)

    def stop(self, how=signal.SIGINT):
        # Only the first process, which shuts the others down itself.
        if self.process.poll() is None:
            self.process.send_signal(how)
        return self.process.wait(60)


@contextmanager
def postgres():
    # Not under pytest's folder, which other users cannot enter.
    with tempfile.TemporaryDirectory() as folder, Postgres(folder) as server:
        yield server


@contextmanager
def serve_cluster(folder):
    """`crowdqc serve` on PostgreSQL, with a separate worker on Redis."""
    with postgres() as database, Redis(folder) as redis:
        settings = database.settings | redis.settings
        with serve(folder, **settings) as server, worker(folder, **settings) as server.worker:
            server.postgres, server.redis, server.settings = database, redis, settings
            yield server


@pytest.fixture(scope="session")
def stock_server(tmp_path_factory):
    with serve_stock(tmp_path_factory.mktemp("stock")) as server:
        yield server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`crowdqc serve` on SQLite with its embedded worker."""
    with serve(tmp_path_factory.mktemp("crowdqc")) as server:
        yield server


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with serve_cluster(tmp_path_factory.mktemp("cluster")) as server:
        yield server
