"""A labelling config worked out from results, for an export that comes without one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from crowdqc_plugin.formats.notes import Notes
from crowdqc_plugin.kinds import TAGS

_TAGS = {tag.lower(): tag for tags in TAGS.values() for tag in tags}
_OBJECTS = {
    "hypertextlabels": "HyperText",
    "paragraphlabels": "Paragraphs",
    "timeserieslabels": "TimeSeries",
    "ranker": "List",
}
_NEED_NO_DATA = ("choices", "rating", "number", "taxonomy", "textarea")
_REGION_KEYS = frozenset(("start", "x", "points", "rle", "sequence"))


@dataclass
class _Seen:
    """What the results have shown of one control."""

    type: str
    target: str
    classes: set[tuple[str, ...]] = field(default_factory=set)
    several: bool = False
    per_region: bool = False
    highest: int = 5

    def learn(self, value: Mapping[str, Any]) -> None:
        given = value.get(self.type)
        if self.type in _NEED_NO_DATA and not _REGION_KEYS.isdisjoint(value):
            self.per_region = True
        if isinstance(given, list):
            self.several |= len(given) > 1
            for name in given:
                self.classes.add(tuple(map(str, name)) if isinstance(name, list) else (str(name),))
        elif isinstance(given, dict):
            self.classes.update((bucket,) for bucket in given)
        elif self.type == "rating" and isinstance(given, int) and given <= 100:
            self.highest = max(self.highest, given)


class Inference:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.controls: dict[str, _Seen] = {}
        self.objects: dict[str, str] = {}
        self.fields: dict[str, None] = {}

    def learn(self, result: Any, data: Mapping[str, Any]) -> bool:
        """Take in one result, and say whether reading it may need the task's data."""
        needs_data = False
        for item in result if isinstance(result, list) else ():
            if not isinstance(item, dict):
                continue
            name, kind, value = item.get("from_name"), item.get("type"), item.get("value")
            if not (isinstance(name, str) and isinstance(kind, str) and isinstance(value, dict)):
                continue
            if name not in self.controls:
                self.controls[name] = _Seen(kind.lower(), str(item.get("to_name") or "data"))
                self.fields.update(dict.fromkeys(data))
            seen = self.controls[name]
            seen.learn(value)
            if seen.type not in _NEED_NO_DATA:
                needs_data = True
                self.objects[seen.target] = _object_tag(item)
        return needs_data

    def config(self, kind: str | None) -> str:
        """`kind` settles whether choices are single or multiple."""
        root = Element("View")
        for name, seen in sorted(self.controls.items()):
            targets = self._targets(name, seen)
            for target, source in targets.items():
                if not any(element.get("name") == target for element in root):
                    tag = self.objects.get(seen.target, "Text")
                    SubElement(root, tag, name=target, value=f"${source}")
            tag = _TAGS.get(seen.type) or "".join(filter(str.isalpha, seen.type.title())) or "Other"
            _describe(SubElement(root, tag, name=name, toName=",".join(targets)), seen, kind)
        return tostring(root, encoding="unicode")

    def _targets(self, name: str, seen: _Seen) -> dict[str, str]:
        """The object tags that a control points at, with the data field that each shows."""
        fields = sorted(self.fields)
        if seen.type == "pairwise":
            advice = "Give the labelling config with --config"
            if len(fields) == 2:
                self.notes.warn(
                    f"{name} was read with {fields[0]} on the left and {fields[1]} on the right. "
                    f"{advice} if that is wrong."
                )
                return {f"{name} {side}": side for side in fields}
            self.notes.warn(f"The export does not say what {name} compares. {advice}.")
        target = f"{seen.target} data" if seen.target in self.controls else seen.target
        return {target: fields[0] if len(fields) == 1 else seen.target}


def _object_tag(item: Mapping[str, Any]) -> str:
    if "sequence" in item["value"]:
        return "Video"
    if "original_length" in item or "channel" in item["value"]:
        return "Audio"
    if "original_width" in item or not {"x", "points", "rle"}.isdisjoint(item["value"]):
        return "Image"
    return _OBJECTS.get(item["type"], "Text")


def _describe(control: Element, seen: _Seen, kind: str | None) -> None:
    if seen.per_region:
        control.set("perRegion", "true")
    if seen.type == "rating":
        control.set("maxRating", str(seen.highest))
    if seen.type == "ranker":
        for (bucket,) in sorted(seen.classes - {("_",), (control.attrib["name"],)}):
            SubElement(control, "Bucket", name=bucket)
        return
    if kind == "multichoice" or (seen.several and kind != "choice"):
        control.set("choice", "multiple")
    child = "Choice" if seen.type in ("choices", "taxonomy") else "Label"
    made: dict[tuple[str, ...], Element] = {(): control}
    paths = {path[: depth + 1] for path in seen.classes for depth in range(len(path))}
    for path in sorted(paths):
        made[path] = SubElement(made[path[:-1]], child, value=path[-1])
