"""Label Studio with crowdqc under gunicorn: `gunicorn --config gunicorn.conf.py`."""

import os

from crowdqc_django.operations import logs

logs.quieten_loading()

wsgi_app = "crowdqc_django.wsgi:application"
bind = os.environ.get("CROWDQC_BIND", "127.0.0.1:8080")
workers = int(os.environ.get("WEB_CONCURRENCY", "2"))
threads = 4
# Loaded once: the processes share its memory, and a host that does not fit stops the server.
preload_app = True
graceful_timeout = 25
# The Data Manager puts its filters in the query string.
limit_request_line = 0
control_socket_disable = True

accesslog = "-"
# The path without its query, which can hold an invitation's token.
access_log_format = '%(t)s %(h)s "%(m)s %(U)s" %(s)s %(B)s %(M)sms'


def pre_fork(server: object, worker: object) -> None:
    """Label Studio opens a database connection as it loads, which processes must not share."""
    from django.db import connections

    connections.close_all()
