"""Keeps Label Studio's OpenAPI schema as it is in stock. crowdqc has its own."""

from typing import Any


def without_crowdqc(endpoints: list[Any]) -> list[Any]:
    """Names such as Project and Task would clash with Label Studio's."""
    return [e for e in endpoints if not e[-1].cls.__module__.startswith("crowdqc_django.")]
