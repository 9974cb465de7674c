"""What can be wrong with an installation, each with its number and its fix."""

from collections.abc import Sequence
from enum import Enum

from django.core.checks import ERROR, WARNING, CheckMessage

from crowdqc_plugin.errors import CrowdqcError

_SETTINGS = "Set DJANGO_SETTINGS_MODULE=crowdqc_django.settings, or star-import it in your own."


class Fault(Enum):
    VERSION = "E001", "Install a Label Studio in that range, or a crowdqc made for this one."
    HOOK = "E002", "Reinstall Label Studio unmodified, or install a crowdqc made for this one."
    VIEW = "E003", "Reinstall Label Studio unmodified, and do not route its paths to other views."
    NO_GATE = "E004", _SETTINGS
    GATE_NOT_LAST = "E005", "Add your own before it: MIDDLEWARE.insert(-1, 'your.Middleware')."
    URLCONF = "E006", "End your URLconf with path('', include('crowdqc_django.urls'))."
    DATABASE = "E007", "Start the database, and check DJANGO_DB and the POSTGRE_ variables."
    MIGRATION = "E008", "Run `crowdqc migrate`."
    BROKER = "E009", "Start Redis, and check CROWDQC_REDIS_URL. No work is lost meanwhile."
    WORKER = (
        "E010",
        "Start `crowdqc worker`, or `crowdqc serve`, which has one unless Redis is set.",
    )
    SCHEDULER = "E011", "Start `crowdqc scheduler`, or a worker without --no-scheduler."
    FAILING = "E012", "The worker's log has the cause. Once it is gone, the job is tried again."
    BEHIND = "W001", "Add workers. If they are idle, give every process the same CROWDQC_REDIS_URL."
    OPEN_SIGNUP = "W002", "Set DISABLE_SIGNUP_WITHOUT_LINK=true and restart the web server."

    def __init__(self, number: str, fix: str) -> None:
        self.id, self.fix = f"crowdqc.{number}", fix
        self.level = ERROR if number.startswith("E") else WARNING

    def found(self, problem: str) -> CheckMessage:
        return CheckMessage(self.level, problem, hint=self.fix, id=self.id)


def database_fault(error: Exception) -> CheckMessage:
    reason = str(error).partition("\n")[0]
    return Fault.DATABASE.found(f"The database cannot be used: {reason}")


def describe(finding: CheckMessage) -> str:
    return f"{finding.id}: {finding.msg}\n  Fix: {finding.hint}"


class Misfit(CrowdqcError):
    """Label Studio is not as the gate needs it, so nothing may be served."""

    def __init__(self, findings: Sequence[CheckMessage]) -> None:
        lines = ["crowdqc will not start, because it could not guard its projects."]
        super().__init__("\n".join([*lines, *map(describe, findings)]))
        self.findings = list(findings)
