"""The control tags of a Label Studio labelling config."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from crowdqc_plugin.errors import CrowdqcError, MalformedAnswer


@dataclass(frozen=True)
class Control:
    element: Element
    targets: tuple[Element, ...]
    """The object tags that `toName` points at."""

    @property
    def name(self) -> str:
        return self.element.attrib["name"]

    @property
    def tag(self) -> str:
        return self.element.tag

    @cached_property
    def attributes(self) -> dict[str, str]:
        """By lower-case name, because the editor ignores their case."""
        return {name.lower(): value for name, value in self.element.attrib.items()}

    def options(self, data: Mapping[str, Any] | None = None) -> list[str]:
        """The classes as results spell them: an alias stands in for its value."""
        children = (child for child in self.element.iter() if child.tag in ("Choice", "Label"))
        return [child.get("alias") or child.get("value", "") for child in children]

    def option(self, name: Any, data: Mapping[str, Any]) -> str:
        """The class `name`, which must be one of this control's."""
        options = self.options(data)
        if name not in options:
            raise MalformedAnswer(f"{name!r} is not one of its classes ({', '.join(options)}).")
        return str(name)

    def item(self, value: dict[str, Any], **extra: Any) -> dict[str, Any]:
        """A result item from this control."""
        return {
            "from_name": self.name,
            "to_name": self.attributes["toname"],
            "type": self.tag.lower(),
            "value": value,
            **extra,
        }


def parse_controls(config: str) -> list[Control]:
    try:
        root = fromstring(config)
    except (ParseError, DefusedXmlException) as error:
        raise CrowdqcError(f"The labelling config is not valid XML: {error}.") from error
    named = {element.attrib["name"]: element for element in root.iter() if "name" in element.attrib}
    controls = []
    for element in named.values():
        to_name = Control(element, ()).attributes.get("toname")
        if to_name:
            targets = (named.get(name.strip()) for name in to_name.split(","))
            controls.append(Control(element, tuple(t for t in targets if t is not None)))
    return controls
