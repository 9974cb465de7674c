"""Django's system checks. `check --deploy --tag crowdqc` runs all that `crowdqc doctor` does."""

from typing import Any

from django.core.checks import CheckMessage, register

from crowdqc_django.host import compatibility
from crowdqc_django.operations import diagnosis


@register("crowdqc")
def host_fits(**_: Any) -> list[CheckMessage]:
    return compatibility.misfit_code() or compatibility.misfit_routing()


# Only on request, or a missing migration would stop `migrate`, and a dead worker a new worker.
@register("crowdqc", deploy=True)
def services_run(**_: Any) -> list[CheckMessage]:
    return list(diagnosis.diagnose())
