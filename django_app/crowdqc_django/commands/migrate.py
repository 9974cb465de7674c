from typing import Annotated

import typer

from crowdqc_django.commands.startup import DataDir, console, load_django, migrate
from crowdqc_plugin.errors import CrowdqcError


def run(
    data_dir: DataDir = None,
    username: Annotated[
        str | None, typer.Option(help="Also make a first lead with this e-mail address.")
    ] = None,
    password: Annotated[
        str | None, typer.Option(envvar="CROWDQC_PASSWORD", help="Asked for if it is not given.")
    ] = None,
) -> None:
    """Bring the database up to date, for Label Studio and crowdqc. It is safe to repeat.

    Example: crowdqc migrate --username lead@example.com
    """
    if username and "@" not in username:
        raise CrowdqcError("--username takes an e-mail address.")
    if username and not password:
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True)
    load_django(data_dir)
    migrate()
    console.print("The database is up to date.")
    from crowdqc_django.host import accounts

    if username:
        user = accounts.ensure_user(username, password, superuser=True)
        if not (user.is_superuser and user.check_password(password)):
            raise CrowdqcError(f"{username} already has an account, which was left as it is.")
        console.print(f"{username} can sign in, and leads every project.")
    elif not accounts.anyone_exists():
        console.print("Nobody can sign in yet. Run `crowdqc migrate --username EMAIL`.")
