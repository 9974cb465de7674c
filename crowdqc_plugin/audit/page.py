"""The audit as one HTML file that loads nothing from anywhere."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from crowdqc_plugin.insights.blocks import Section
from crowdqc_plugin.insights.html import (
    SCRIPTS,
    STATIC,
    STYLESHEET,
    LinkMaker,
    render_sections,
    templates,
)
from crowdqc_plugin.insights.sections import TOPICS

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Audit:
    title: str
    source: str
    made: str
    """The time of the audit, in ISO 8601."""
    notes: Sequence[str]
    """What was set aside or assumed while the answers were read and fitted."""
    sections: Sequence[Section]


def render_page(audit: Audit, link: LinkMaker | None = None) -> str:
    filled = [section for section in audit.sections if not section["empty"]]
    topics = [
        (key, name, render_sections(own, link, level=3))
        for key, name in TOPICS.items()
        if (own := [section for section in filled if section["topic"] == key])
    ]
    scripts = [_text(STATIC / name) for name in SCRIPTS]
    style = _text(STATIC / STYLESHEET) + _text(_HERE / "report.css")
    return (
        templates()
        .from_string(_text(_HERE / "report.html"))
        .render(
            audit=audit,
            topics=topics,
            savings=[section for section in filled if section["topic"] == "savings"],
            missing=[section for section in audit.sections if section["empty"]],
            scripts=scripts,
            style=style,
            licence=_text(STATIC / "chart.LICENSE.md"),
            script_hashes=" ".join(map(_hash, scripts)),
            style_hash=_hash(style),
        )
    )


def _text(path: Path) -> Markup:
    return Markup(path.read_text(encoding="utf-8"))


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
