from django.apps import AppConfig
from django.core.checks import CheckMessage
from django.core.signals import request_started

from crowdqc_django.operations import broker, logs
from crowdqc_django.operations.findings import Misfit


class CrowdqcConfig(AppConfig):
    name = "crowdqc_django"
    label = "crowdqc"
    verbose_name = "crowdqc"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        """A WSGI server runs no system checks, so a host that does not fit is refused here."""
        from crowdqc_django import checks  # noqa: F401  Registers them.
        from crowdqc_django.host import compatibility
        from crowdqc_django.operations.heartbeats import note_web_settings

        broker.validate()
        _refuse(compatibility.misfit_code())
        from crowdqc_django.host import data_manager

        # Before the views are loaded, since they read these hooks as they load.
        data_manager.install()
        _refuse(compatibility.misfit_routing())
        logs.quieten_requests()
        request_started.connect(note_web_settings)


def _refuse(findings: list[CheckMessage]) -> None:
    if findings:
        raise Misfit(findings)
