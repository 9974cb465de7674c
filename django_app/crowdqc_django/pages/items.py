"""A task's data as a lead sees it, with one answer's spans and regions drawn on."""

from base64 import urlsafe_b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import unescape
from itertools import pairwise
from math import isfinite
from string import Template
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring
from django.urls import get_script_prefix
from django.utils.html import strip_tags

from crowdqc_plugin.formats import brush
from crowdqc_plugin.formats.conditions import holds_classes
from crowdqc_plugin.formats.controls import attributes_of, lookup
from crowdqc_plugin.kinds.base import Item, TaskData

_MEDIA = {"Image": "image", "Audio": "audio", "AudioPlus": "audio", "Video": "video"}
_TEXTS = ("Text", "HyperText", "Markdown", "Paragraphs", "List", "Table", "TimeSeries", "Pdf")
_STORAGES = ("s3://", "gs://", "azure-blob://")
_DIRECT = ("http://", "https://", "/", "data:image/", "data:audio/", "data:video/")
_LONGEST_TEXT = 50_000
_COLOURS = 8


class Region(NamedTuple):
    name: str
    colour: int
    value: Mapping[str, Any]
    item: Item


@dataclass(frozen=True)
class Part:
    """One object tag of the config, filled in."""

    shape: str
    name: str
    text: str = ""
    source: str = ""
    pieces: list[dict[str, Any]] = field(default_factory=list)
    """Of a text, with the spans that cover each."""
    outlines: list[dict[str, Any]] = field(default_factory=list)
    stretches: list[dict[str, Any]] = field(default_factory=list)
    """Regions that are listed below it, such as stretches of time."""


def parts_of(config: str, task: int, data: TaskData, result: Sequence[Item]) -> list[Part]:
    root = fromstring(config)
    classes = [label.get("alias") or label.get("value") for label in root.iter("Label")]
    parts = []
    for element in root.iter():
        name = element.get("name", "")
        regions = list(_regions([i for i in result if i.get("to_name") == name], classes))
        for value in _values(element, data):
            if element.tag in _MEDIA:
                parts.append(_media(element, _source(str(value), task), regions))
            elif element.tag == "Text":
                parts.append(Part("text", name, pieces=_pieces(_plain(value), regions)))
            elif element.tag in _TEXTS:
                text = _plain(value)
                text = unescape(strip_tags(text)) if element.tag == "HyperText" else text
                parts.append(Part("text", name, text, stretches=_stretches(regions)))
            elif element.tag == "Header":
                parts.append(Part("header", name, _plain(value)))
    return parts


def has_regions(result: Sequence[Item]) -> bool:
    return any(_regions(result, []))


def _values(element: Element, data: TaskData) -> list[Any]:
    attributes = attributes_of(element)
    if isinstance(several := lookup(attributes.get("valuelist", ""), data), list):
        return several
    written = attributes.get("value") or (element.text or "").strip()
    found = lookup(written, data)
    return [Template(written).safe_substitute(data) if found is None else found]


def _plain(value: Any, between: str = "\n") -> str:
    """Dialogues, lists and tables as a line for each entry."""
    if isinstance(value, Mapping):
        named = [f"{name}: {part}" for name, part in value.items()]
        value = named if between == "\n" else list(dict.fromkeys(map(str, value.values())))
    if isinstance(value, list):
        value = between.join(_plain(entry, " · ") for entry in value)
    return str(value)[:_LONGEST_TEXT]


def _source(address: str, task: int) -> str:
    """Empty unless it is an address that a browser would only fetch."""
    if address.startswith(_STORAGES):
        encoded = urlsafe_b64encode(address.encode()).decode()
        return f"{get_script_prefix()}tasks/{task}/resolve/?fileuri={encoded}"
    return address if address.lower().startswith(_DIRECT) else ""


def _regions(items: Sequence[Item], classes: Sequence[str | None]) -> Iterator[Region]:
    """A region's class and details may be in further items with its id."""
    merged: dict[Any, tuple[Item, list[str]]] = {}
    for at, item in enumerate(items):
        if item["value"].keys() & {"start", "x", "points", "rle"}:
            _, names = merged.setdefault(item.get("id", at), (item, []))
            lists = (some for key, some in item["value"].items() if holds_classes(key))
            names += (str(name) for some in lists for name in some)
    for item, names in merged.values():
        colour = classes.index(names[0]) if names and names[0] in classes else 0
        yield Region(", ".join(names), colour % _COLOURS, item["value"], item)


def _pieces(text: str, spans: Sequence[Region]) -> list[dict[str, Any]]:
    spans = [span for span in spans if isinstance(span.value.get("start"), int)]
    cuts = {
        0,
        len(text),
        *(min(s.value[end], len(text)) for s in spans for end in ("start", "end")),
    }
    pieces = []
    for start, end in pairwise(sorted(cuts)):
        over = [span for span in spans if span.value["start"] <= start < span.value["end"]]
        ending = ", ".join(span.name for span in over if span.value["end"] == end)
        pieces.append({"text": text[start:end], "span": over[-1] if over else None, "ends": ending})
    return pieces


def _media(element: Element, source: str, regions: Sequence[Region]) -> Part:
    shape, name = _MEDIA[element.tag], element.get("name", "")
    if shape == "image":
        return Part(shape, name, source=source, outlines=list(map(_outline, regions)))
    return Part(shape, name, source=source, stretches=_stretches(regions, timed=True))


def _stretches(regions: Sequence[Region], timed: bool = False) -> list[dict[str, Any]]:
    ends = [region.value.get("end") for region in regions]
    length = max((end for end in ends if isinstance(end, int | float) and isfinite(end)), default=0)
    stretches = []
    for region in regions:
        start, end = region.value.get("start"), region.value.get("end")
        stretch = {"region": region, "text": region.value.get("text") or f"{start} to {end}"}
        if timed and length and isinstance(start, int | float) and end is not None:
            place = (
                f"margin-left:{100 * start / length:.1f}%;width:{100 * (end - start) / length:.1f}%"
            )
            stretch |= {"text": f"{start:.1f} s to {end:.1f} s", "place": place}
        stretches.append(stretch)
    return stretches


def _outline(region: Region) -> dict[str, Any]:
    """An SVG path in the image's pixels, and where its name goes."""
    value, turn = region.value, ""
    width, height = (region.item.get(f"original_{side}") or 100 for side in ("width", "height"))
    if "rle" in value:
        shape, (path, points) = "mask", _mask(value["rle"], width, height)
    else:
        points = value.get("points") or [[value["x"], value["y"]]]
        shape = "shape" if "points" in value or "height" in value else "point"
        corners = [f"{x * width / 100:.2f} {y * height / 100:.2f}" for x, y in points]
        path = f"M{'L'.join(corners)}"
        if "height" in value:
            across, down = value["width"] * width / 100, value["height"] * height / 100
            path += f"h{across:.2f}v{down:.2f}h{-across:.2f}"
            turn = f"rotate({value.get('rotation') or 0} {corners[0]})"
    x, y = min(points, key=lambda point: point[1])
    return {
        "region": region,
        "shape": shape,
        "box": f"0 0 {width} {height}",
        "path": f"{path}z",
        "turn": turn,
        "place": f"left:{x:.1f}%;top:{y:.1f}%",
    }


def _mask(rle: Sequence[int], width: int, height: int) -> tuple[str, list[list[float]]]:
    """A strip for each run of painted pixels, and the first of them."""
    runs, strips = brush.decode(rle, width * height), []
    for start, length in zip(runs[::2], runs[1::2], strict=True):
        for row in range(start // width, (start + length - 1) // width + 1):
            left, right = max(start - row * width, 0), min(start + length - row * width, width)
            strips.append(f"M{left} {row}H{right}v1H{left}")
    row, column = divmod(runs[0] if runs else 0, width)
    return "".join(strips) or "M0 0", [[100 * column / width, 100 * row / height]]
