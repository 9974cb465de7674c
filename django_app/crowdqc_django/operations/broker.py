"""The broker's address, and whether it answers. Nothing here repeats its password."""

from urllib.parse import urlsplit

from crowdqc_django import conf
from crowdqc_plugin.errors import CrowdqcError

TIMEOUTS = {"socket_connect_timeout": 3, "socket_timeout": 10}


def validate() -> None:
    """Celery masks a password only where it belongs, and quotes a URL that it cannot read."""
    try:
        parts = urlsplit(conf.redis_url() or "")
        parts.port  # noqa: B018
        stray = parts.path + parts.query + parts.fragment
        readable = "@" not in stray and "password=" not in stray
    except ValueError:
        readable = False
    if not readable:
        raise CrowdqcError(
            "CROWDQC_REDIS_URL must look like redis://:password@host:6379/0, with any / ? # or @"
            " in the password percent-encoded."
        )


def fault() -> str | None:
    """Why Redis cannot be used. None if it can, or if none is set."""
    from kombu import Connection

    if not (url := conf.redis_url()):
        return None
    with Connection(url, transport_options=TIMEOUTS) as connection:
        try:
            connection.connect()
        except Exception as error:
            return f"Redis at {connection.as_uri()} cannot be used: {error}"
    return None
