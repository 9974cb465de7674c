"""A page's form, checked by the serializer that checks the same request in the API."""

from collections.abc import Mapping
from typing import Any

from rest_framework.serializers import Serializer

from crowdqc_plugin.errors import CrowdqcError


def entered(serializer: type[Serializer[Any]], given: Mapping[str, Any]) -> Any:
    names = serializer().get_fields()
    reader = serializer(data={name: given[name] for name in names if name in given})
    if reader.is_valid():
        return reader.validated_data
    name, problems = next(iter(reader.errors.items()))
    while not isinstance(problems, str):
        problems = next(iter(problems.values() if isinstance(problems, dict) else problems))
    raise CrowdqcError(f"{reader.fields[name].label}: {problems}")


def filled(given: Mapping[str, Any]) -> dict[str, Any]:
    """A box that was left empty means the field's default."""
    return {name: value for name, value in given.items() if value != ""}
