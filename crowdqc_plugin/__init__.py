"""Consensus labels, annotator trust and label budgets, with no server needed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crowdqc_plugin.campaign import Campaign
    from crowdqc_plugin.errors import CrowdqcError
    from crowdqc_plugin.report import aggregate

__all__ = ["Campaign", "CrowdqcError", "aggregate"]

_HOMES = {"Campaign": "campaign", "CrowdqcError": "errors", "aggregate": "report"}


def __getattr__(name: str) -> Any:
    # Loaded on demand so that each command pays only for the imports it uses.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
