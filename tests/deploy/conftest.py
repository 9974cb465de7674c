"""Reading commands out of the files that ship, and running them as plain processes."""

import configparser
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import servers

DEPLOY = servers.ROOT / "deploy"
BIN = Path(sys.executable).parent


class Shipped:
    def __init__(self):
        self.dockerfile = (DEPLOY / "Dockerfile").read_text()
        self.image_environment = dict(
            re.findall(r"^ENV (?!PATH)(\w+)=(.*)$", self.dockerfile, re.M)
        )
        unit_variables = (DEPLOY / "systemd/crowdqc.env").read_text()
        self.unit_environment = dict(re.findall(r"^(\w+)=(.*)$", unit_variables, re.M))

    def compose(self, **variables):
        """The services, with variables filled in. One that is required and not given raises."""

        def fill(match):
            name, sign, default = match.groups()
            return variables[name] if sign == "?" else variables.get(name, default)

        text = (DEPLOY / "compose.yaml").read_text()
        return yaml.safe_load(re.sub(r"\$\{(\w+):([?-])([^}]*)\}", fill, text))["services"]

    def unit(self, name):
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string((DEPLOY / f"systemd/crowdqc-{name}.service").read_text())
        return parser

    def unit_command(self, name):
        return shlex.split(self.unit(name)["Service"]["ExecStart"])

    def documented(self, heading, language="sh"):
        page = (servers.ROOT / "docs/operations.md").read_text()
        return re.search(rf"# {heading}\n.*?```{language}\n(.*?)```", page, re.S)[1]

    def environment(self, **settings):
        path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
        return servers.environment(**{"PATH": path} | {n: str(v) for n, v in settings.items()})

    def run(self, command, folder=None, **settings):
        env = self.environment(**settings)
        options = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL}
        return subprocess.run(command, cwd=folder, env=env, timeout=300, **options)

    def follow(self, heading, folder, **settings):
        """Run the commands under a heading of the manual."""
        done = self.run(["sh", "-ec", self.documented(heading)], folder, **settings)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="session")
def shipped():
    return Shipped()


@pytest.fixture(scope="session")
def children():
    def of(pid):
        files = Path(f"/proc/{pid}/task").glob("*/children")
        return sorted(int(child) for file in files for child in file.read_text().split())

    return of
