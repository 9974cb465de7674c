"""Loading Label Studio's settings from inside another settings module."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from django.conf import ENVIRONMENT_VARIABLE, settings
from django.utils.functional import empty

_OUTSIDE_CALLS_OFF = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}


def load_stock_settings() -> ModuleType:
    for name, value in _OUTSIDE_CALLS_OFF.items():
        os.environ.setdefault(name, value)
    # Label Studio imports its own apps by bare names such as `core` and `tasks`.
    package = find_spec("label_studio")
    assert package and package.origin
    sys.path.insert(0, str(Path(package.origin).parent))

    # Its settings read Django's while they load, and at that moment the caller's are half made.
    chosen = os.environ.get(ENVIRONMENT_VARIABLE, "crowdqc_django.settings")
    os.environ[ENVIRONMENT_VARIABLE] = "core.settings.base"
    try:
        return import_module("core.settings.label_studio")
    finally:
        os.environ[ENVIRONMENT_VARIABLE] = chosen
        settings._wrapped = empty
