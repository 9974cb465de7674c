"""Label Studio's settings, and what crowdqc changes in them."""

import os
from pathlib import Path

from crowdqc_django.host.environment import load_stock_settings

_stock = load_stock_settings()
globals().update({name: value for name, value in vars(_stock).items() if name.isupper()})

ROOT_URLCONF = "crowdqc_django.urls"
_ADMIN = {"django.contrib.admin": "crowdqc_django.host.admin_app.Config"}
INSTALLED_APPS = [*(_ADMIN.get(app, app) for app in _stock.INSTALLED_APPS), "crowdqc_django"]
# Last, so that sessions and personal tokens have already been resolved.
MIDDLEWARE = [*_stock.MIDDLEWARE, "crowdqc_django.host.gate.middleware.Gate"]

_stock.TEMPLATES[0]["DIRS"].insert(0, str(Path(__file__).parent / "templates"))

DATA_MANAGER_GET_ALL_COLUMNS = "crowdqc_django.host.grid_columns.columns"
DATA_MANAGER_CHECK_ACTION_PERMISSION = "crowdqc_django.host.grid_actions.may_act"

_stock.SPECTACULAR_SETTINGS["PREPROCESSING_HOOKS"] = [
    "crowdqc_django.host.schema_hooks.without_crowdqc"
]

# Label Studio reads only the mail backend from the environment, and by default drops all mail.
if _mail_host := _stock.get_env("EMAIL_HOST"):
    EMAIL_BACKEND = _stock.get_env("EMAIL_BACKEND", "django.core.mail.backends.smtp.EmailBackend")
    EMAIL_HOST = _mail_host
    EMAIL_PORT = _stock.get_env("EMAIL_PORT", "587")
    EMAIL_HOST_USER = _stock.get_env("EMAIL_HOST_USER", "")
    EMAIL_HOST_PASSWORD = _stock.get_env("EMAIL_HOST_PASSWORD", "")
    EMAIL_USE_TLS = _stock.get_bool_env("EMAIL_USE_TLS", True)
DEFAULT_FROM_EMAIL = _stock.get_env("FROM_EMAIL", "crowdqc@localhost")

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
