"""The control tags of a Label Studio labelling config."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from crowdqc_plugin.errors import CrowdqcError, MalformedAnswer

_VARIABLE = re.compile(r"\$[\w\[\].]+")


@dataclass(frozen=True)
class Control:
    element: Element
    targets: tuple[Element, ...]
    """The object tags that `toName` points at."""
    ancestors: tuple[Element, ...] = ()
    """The tags around it, innermost first."""

    @property
    def name(self) -> str:
        return self.element.attrib["name"]

    @property
    def tag(self) -> str:
        return self.element.tag

    @cached_property
    def attributes(self) -> dict[str, str]:
        return attributes_of(self.element)

    @cached_property
    def target(self) -> Element:
        """The first object tag, or a nameless one if `toName` points at nothing."""
        return self.targets[0] if self.targets else Element("")

    def flag(self, name: str) -> bool:
        """Whether the attribute with this lower-case name is switched on."""
        return self.attributes.get(name, "").lower() == "true"

    @cached_property
    def aliases(self) -> dict[str, str]:
        """How results spell each class of the config, by its value."""
        children = (c for c in self.element.iter() if c.tag in ("Choice", "Label"))
        return {c.get("value", ""): c.get("alias") or c.get("value", "") for c in children}

    @cached_property
    def dynamic(self) -> bool:
        """Whether some classes come from each task's data."""
        return any(map(_VARIABLE.search, [self.attributes.get("value", ""), *self._written]))

    @cached_property
    def _written(self) -> list[str]:
        children = (c for c in self.element.iter() if c.tag in ("Choice", "Label"))
        return [child.get("alias") or child.get("value", "") for child in children]

    @cached_property
    def _written_set(self) -> frozenset[str]:
        return frozenset(self._written)

    def options(self, data: Mapping[str, Any] | None = None) -> list[str]:
        """The classes as results spell them: an alias stands in for its value.

        Without a task's `data`, the classes that come from it are left out.
        """
        if not self.dynamic:
            return list(self._written)
        if data is None:
            return [name for name in self._written if not _VARIABLE.search(name)]
        written = (_filled_in(name, data) for name in self._written)
        return [*written, *_listed(lookup(self.attributes.get("value", ""), data))]

    def option(self, name: Any, data: Mapping[str, Any]) -> str:
        """The class `name`, which must be one of this control's."""
        if isinstance(name, str) and name in self._written_set:
            return name
        options = self.options(data)
        if str(name) not in options:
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


def attributes_of(element: Element) -> dict[str, str]:
    """By lower-case name, because the editor ignores their case."""
    return {name.lower(): value for name, value in element.attrib.items()}


def lookup(variable: str, data: Mapping[str, Any]) -> Any:
    """What `$name` or `$name.part[0]` stands for in a task's data; None if nothing."""
    if not variable.startswith("$"):
        return None
    if variable[1:] in data:
        return data[variable[1:]]
    found: Any = data
    for step in re.findall(r"\w+", variable):
        if isinstance(found, list) and step.isdecimal() and int(step) < len(found):
            found = found[int(step)]
        else:
            found = found.get(step) if isinstance(found, Mapping) else None
    return found


def _filled_in(text: str, data: Mapping[str, Any]) -> str:
    def value(match: re.Match[str]) -> str:
        found = lookup(match[0], data)
        return match[0] if found is None else str(found)

    return _VARIABLE.sub(value, text)


def _listed(entries: Any) -> Iterator[str]:
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, Mapping):
            yield str(entry.get("alias") or entry.get("value", ""))
            yield from _listed(entry.get("children"))
        else:
            yield str(entry)


def parse_controls(config: str) -> list[Control]:
    try:
        root = fromstring(config)
    except (ParseError, DefusedXmlException) as error:
        raise CrowdqcError(f"The labelling config is not valid XML: {error}.") from error
    named = {element.attrib["name"]: element for element in root.iter() if "name" in element.attrib}
    parents = {child: parent for parent in root.iter() for child in parent}

    def ancestors(element: Element) -> Iterator[Element]:
        while element in parents:
            element = parents[element]
            yield element

    controls = []
    for element in named.values():
        if to_name := attributes_of(element).get("toname"):
            found = (named.get(name.strip()) for name in to_name.split(","))
            targets = tuple(target for target in found if target is not None)
            controls.append(Control(element, targets, tuple(ancestors(element))))
    return controls
