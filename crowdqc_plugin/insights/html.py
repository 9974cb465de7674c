"""Sections as HTML, in which users' text stays text."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from crowdqc_plugin.insights import wording
from crowdqc_plugin.insights.blocks import Section, Target

STATIC = Path(__file__).with_name("static")
STYLESHEET = "insights.css"
SCRIPTS = ("chart.umd.min.js", "charts.js")
"""In the order to load them."""

LinkMaker = Callable[[Target], str | None]


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=wording.percent, number=wording.number)
    return environment


def render_sections(
    sections: Sequence[Section], link: LinkMaker | None = None, level: int = 2
) -> Markup:
    """A fragment with headings of this `level`. `link` gives a target's address, or None."""
    template = templates().get_template("sections.html")
    return Markup(template.render(sections=sections, link=link or (lambda _: None), level=level))
