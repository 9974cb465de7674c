"""Running the web server and the embedded worker side by side."""

import gc
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from multiprocessing import get_context
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from crowdqc_django import conf
from crowdqc_django.commands.worker import start_worker
from crowdqc_plugin.errors import CrowdqcError

_GRACE_SECONDS = 8


def listen(host: str, port: int) -> socket.socket:
    """Taken before the slow start-up, so that a port in use is reported at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise CrowdqcError(f"Cannot listen on {host}:{port}: {error.strerror}.") from error


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run_until_stopped(
    listener: socket.socket, workers: int, when_ready: Callable[[], None]
) -> None:
    """Both are forked from this process, so that Label Studio is loaded only once."""
    from django.db import connections
    from django.urls import get_resolver

    from crowdqc_django.wsgi import application

    get_resolver().reverse_dict  # noqa: B018  Imports every view.
    connections.close_all()
    gc.freeze()  # Or each full collection walks all of Label Studio, in the middle of a request.
    children = [_fork(lambda: _serve(application, listener, workers))]
    if conf.redis_url() is None:
        children.append(_fork(lambda: _work(listener)))
    listener.close()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=when_ready, daemon=True).start()
        wait([child.sentinel for child in children])
        raise SystemExit("A server process stopped unexpectedly. Its log is above.")
    except KeyboardInterrupt:
        pass
    finally:
        _stop(children)


def _fork(target: Callable[[], object]) -> BaseProcess:
    parent = os.getpid()

    def watch_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.killpg(0, signal.SIGKILL)

    def run() -> None:
        # In a group of its own, so that Ctrl-C reaches only the parent, which stops it in order.
        os.setpgid(0, 0)
        threading.Thread(target=watch_parent, daemon=True).start()
        target()

    child = get_context("fork").Process(target=run)
    child.start()
    return child


def _stop(children: list[BaseProcess]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    deadline = time.monotonic() + _GRACE_SECONDS
    for child in children:
        child.terminate()
    for child in children:
        child.join(max(0, deadline - time.monotonic()))
        if child.is_alive() and child.pid:
            os.killpg(child.pid, signal.SIGKILL)


def _work(listener: socket.socket) -> None:
    listener.close()
    start_worker()


def _serve(application: Any, listener: socket.socket, workers: int) -> None:
    from gunicorn.app.base import BaseApplication

    options = {
        "bind": f"fd://{listener.fileno()}",
        "workers": workers,
        "threads": 4,
        "timeout": 0,
        # Longer than clients keep theirs, or a request may meet a connection that is closing.
        "keepalive": 75,
        "graceful_timeout": 2,
        "limit_request_line": 0,
        "loglevel": "warning",
        "control_socket_disable": True,
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return application

    Server().run()
