"""The labelling configs of review and exam projects."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, tostring
from xml.sax.saxutils import quoteattr

from defusedxml.ElementTree import fromstring

from crowdqc_django.host.creation import own_address
from crowdqc_django.models.creative import Link, Style
from crowdqc_plugin.formats.controls import attributes_of

OUTPUT_FIELDS = ("review_output", "review_left", "review_right")
GRADE, BETTER, SIMILAR, KNOWN = "review_grade", "review_better", "review_similar", "known"
LEFT, RIGHT, ALIKE, DIFFERENT = "Left", "Right", "Alike", "Different"
TOP_GRADE = 5

_CARD = "flex: 1; min-width: 0; padding: 8px 16px; border: 1px solid #8886; border-radius: 8px"
_PRIVATE_FILE = re.compile(r"(/data/|/storage-data/|upload/|s3://|gs://|azure-blob://)[^\n]+")
_UNNAMED_FIELD = "$undefined$"
"""Where Label Studio keeps the one field of a task that was imported without a name."""


def _card(name: str, title: str) -> str:
    text = f'<Text name="{name}" value="${name}"/>'
    return f'<View style="{_CARD}"><Header size="5" value="{title}"/>{text}</View>'


def _choices(name: str, prompt: str, *values: str) -> str:
    options = "".join(f'<Choice value="{value}"/>' for value in values)
    return (
        f'<Header value="{prompt}"/><Choices name="{name}" toName="review_left" required="true"'
        f' choice="single-radio" showInline="true">{options}</Choices>'
    )


def _row(*cards: str) -> str:
    return f'<View style="display: flex; gap: 16px; margin: 16px 0">{"".join(cards)}</View>'


_PAIR = _row(_card("review_left", LEFT), _card("review_right", RIGHT))
_PREFERENCE = _choices(BETTER, "Which answer is better?", LEFT, RIGHT)
_QUESTIONS: dict[str, str] = {
    Style.GRADING: _row(_card("review_output", "Answer"))
    + f'<Header value="How good is this answer, from 1 (useless) to {TOP_GRADE} (perfect)?"/>'
    f'<Rating name="{GRADE}" toName="review_output" maxRating="{TOP_GRADE}" size="large"'
    ' required="true"/>',
    Style.COMPARISON: _PAIR + _PREFERENCE,
    Style.SIMILARITY: _PAIR
    + _choices(SIMILAR, "Do they say much the same thing?", ALIKE, DIFFERENT)
    + _PREFERENCE,
}


def source_tags(config: str) -> list[Element]:
    """The tags that show authors a task's data and what to do with it."""

    def within(element: Element) -> list[Element]:
        if "toname" in attributes_of(element):
            return []
        if element.tag == "Header":
            return [Element(element.tag, element.attrib | {"size": "5"})]
        if _fields_of(element) and element.tag != "View":
            return [Element(element.tag, element.attrib)]
        return [tag for child in element for tag in within(child)]

    return within(fromstring(config))


def fields_in(tags: Sequence[Element]) -> list[str]:
    return list(dict.fromkeys(field for tag in tags for field in _fields_of(tag)))


def _fields_of(tag: Element) -> list[str]:
    return re.findall(r"\$(\w+)", " ".join(tag.attrib.values()))


def field_value(task: Mapping[str, Any], field: str) -> Any:
    return task.get(field, task.get(_UNNAMED_FIELD, ""))


def review_config(tags: Sequence[Element], style: str) -> str:
    shown = "".join(tostring(tag, encoding="unicode") for tag in tags)
    return f'<View><Header value="The task"/>{shown}{_QUESTIONS[style]}</View>'


def review_data(
    link: Link, number: int, task: Mapping[str, Any], texts: Sequence[str]
) -> dict[str, Any]:
    """All that a reviewer is sent. Nothing in it comes from an author but the text."""
    names = OUTPUT_FIELDS[:1] if len(texts) == 1 else OUTPUT_FIELDS[1:]
    source = {
        field: _reachable(link, number, field, field_value(task, field)) for field in link.shown
    }
    return source | dict(zip(names, texts, strict=True))


def _reachable(link: Link, number: int, field: str, value: Any) -> Any:
    """The source's files are closed to reviewers, so they come through the review project."""
    if not (isinstance(value, str) and _PRIVATE_FILE.fullmatch(value.removeprefix(own_address()))):
        return value
    folder = f"{own_address()}/projects/{link.project_id}/source-files/{number}/{field}"
    return f"{folder}/file{quote(PurePosixPath(value).suffix)}"


def exam_config(words: Sequence[str]) -> str:
    options = "".join(f"<Choice value={quoteattr(word)}/>" for word in words)
    return (
        '<View><Header value="Tick the words whose meaning you know"/>'
        '<Text name="advice" value="$advice"/>'
        f'<Choices name="{KNOWN}" toName="advice" choice="multiple" showInline="true">{options}'
        "</Choices></View>"
    )
