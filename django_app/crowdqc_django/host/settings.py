"""Label Studio's settings, and what crowdqc changes in them."""

import os
from pathlib import Path

from crowdqc_django.host.environment import load_stock_settings

_stock = load_stock_settings()
globals().update({name: value for name, value in vars(_stock).items() if name.isupper()})

ROOT_URLCONF = "crowdqc_django.urls"
INSTALLED_APPS = [*_stock.INSTALLED_APPS, "crowdqc_django"]
# Last, so that sessions and personal tokens have already been resolved.
MIDDLEWARE = [*_stock.MIDDLEWARE, "crowdqc_django.host.gate.middleware.Gate"]

_stock.TEMPLATES[0]["DIRS"].insert(0, str(Path(__file__).parent / "templates"))

# Label Studio never uses these queues, but pings the first on localhost at import.
RQ_QUEUES = {name: {"UNIX_SOCKET_PATH": os.devnull, "DB": 0} for name in _stock.RQ_QUEUES}

_database = _stock.DATABASES["default"]
_database.update(CONN_MAX_AGE=300, CONN_HEALTH_CHECKS=True)
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        # A deferred transaction that later writes fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    }
