import os
from pathlib import Path
from typing import Annotated

import typer

from crowdqc_django import conf
from crowdqc_django.commands import processes
from crowdqc_django.commands.startup import DataDir, console, load_django, migrate
from crowdqc_plugin.errors import CrowdqcError

Port = Annotated[int, typer.Option(min=0, max=65535)]


def run(
    data_dir: DataDir = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8080,
    username: Annotated[str | None, typer.Option(help="The first lead's e-mail address.")] = None,
    password: Annotated[
        str | None, typer.Option(envvar="CROWDQC_PASSWORD", help="Their password.")
    ] = None,
    web_workers: Annotated[int, typer.Option(min=1, help="Web processes.")] = 2,
) -> None:
    """Run Label Studio with crowdqc, and a worker unless CROWDQC_REDIS_URL is set.

    Example: crowdqc serve --data-dir data --username lead@example.com --password 'a long secret'
    """
    if username and ("@" not in username or not password):
        raise CrowdqcError("--username takes an e-mail address, and needs --password too.")
    listener = processes.listen(host, port)
    prepare(data_dir)
    from crowdqc_django.host import accounts

    if username:
        accounts.ensure_user(username, password, superuser=True)
    elif not accounts.anyone_exists():
        console.print("Nobody can sign in yet. Start again with --username and --password.")
    if conf.redis_url():
        console.print("Redis is set, so results need `crowdqc worker` to be running too.")
    ready = f"Label Studio with crowdqc is at {processes.address(listener)} (Ctrl-C stops it)."
    processes.run_until_stopped(listener, web_workers, lambda: console.print(ready))


def prepare(data_dir: Path | None) -> None:
    os.environ.setdefault("DISABLE_SIGNUP_WITHOUT_LINK", "true")
    load_django(data_dir)
    migrate()
