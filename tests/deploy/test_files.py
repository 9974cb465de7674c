"""What can be seen in deploy/ without running it."""

import json
import re
import tomllib

import pytest

from servers import ROOT

SECRETS = {"SECRET_KEY": "key", "POSTGRE_PASSWORD": "one", "REDIS_PASSWORD": "two"}


@pytest.mark.parametrize("name", SECRETS)
def test_no_secret_has_a_default(shipped, name):
    with pytest.raises(KeyError, match=name):
        shipped.compose(**{other: value for other, value in SECRETS.items() if other != name})
    assert not shipped.unit_environment.get(name)
    assert name not in shipped.image_environment


def test_only_the_web_server_is_published_and_only_to_this_machine(shipped):
    services = shipped.compose(**SECRETS)
    ports = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert ports == {"web": ["127.0.0.1:8080:8080"]}


def test_each_lasting_service_has_a_health_check_and_waits_for_the_migration(shipped):
    services = shipped.compose(**SECRETS)
    assert {name for name in services if "healthcheck" not in services[name]} == {"migrate"}
    for name, unit in {"web": "web", "worker": "worker@", "scheduler": "scheduler"}.items():
        waits = services[name]["depends_on"]
        assert waits["migrate"] == {"condition": "service_completed_successfully"}
        assert waits.keys() <= services.keys()
        assert "crowdqc-migrate.service" in shipped.unit(unit)["Unit"]["After"]


def test_the_image_is_built_from_all_that_the_wheel_needs_and_nothing_else(shipped):
    lines = re.findall(r"^COPY (?!--from)(.*) \S+$", shipped.dockerfile, re.M)
    copied = {source for line in lines for source in line.split()}
    assert all((ROOT / source).exists() for source in copied)
    assert copied == set(re.findall(r"^!(.*)$", (ROOT / ".dockerignore").read_text(), re.M))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert {project["project"]["readme"], *(path.split("/")[0] for path in packages)} <= copied


def test_the_image_serves_as_compose_does_and_not_as_root(shipped):
    command = json.loads(re.search(r"^CMD (.*)$", shipped.dockerfile, re.M)[1])
    assert command == shipped.compose(**SECRETS)["web"]["command"]
    assert re.findall(r"^USER (.*)$", shipped.dockerfile, re.M) == ["crowdqc"]
