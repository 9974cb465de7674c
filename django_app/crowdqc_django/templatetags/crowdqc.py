from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import template
from django.urls import NoReverseMatch, reverse
from django.utils import timezone
from django.utils.timesince import timesince

from crowdqc_django.assets import asset_url
from crowdqc_django.host.frame import frame_settings
from crowdqc_plugin.insights import wording

TABS = {
    "today": "Today",
    "people": "People",
    "review": "Review",
    "gold": "Gold",
    "insights": "Insights",
    "thresholds": "Thresholds",
    "creative": "Creative work",
    "export": "Export",
    "pay": "Pay",
    "history": "History",
    "alerts": "Alerts",
    "settings": "Settings",
    "setup": "Set-up",
}

register = template.Library()
register.simple_tag(asset_url, name="asset")
for _name in ("percent", "number", "count", "people", "duration"):
    register.filter(_name, getattr(wording, _name))


@register.filter
def money(amount: Any, currency: str) -> str:
    return wording.money(None if amount is None else float(amount), currency)


@register.filter
def pairs(mapping: Mapping[Any, Any] | None) -> list[tuple[Any, Any]]:
    """Unlike `.items`, this is not misled by a user's key named "items"."""
    return list((mapping or {}).items())


@register.filter
def ago(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    recent = (timezone.now() - moment).total_seconds() < 60
    return "just now" if recent else f"{timesince(moment, depth=1)} ago"


@register.simple_tag(takes_context=True)
def crowdqc_frame(context: template.Context) -> dict[str, Any]:
    return frame_settings(context["request"]) if "request" in context else {}


@register.simple_tag(takes_context=True)
def quality_tabs(context: template.Context) -> list[dict[str, Any]]:
    """The current tab is the one whose address is the longest start of this page's."""
    tabs: list[dict[str, Any]] = []
    for name, title in TABS.items():
        try:
            url = reverse(f"crowdqc:{name}", args=[context["project"].pk])
        except NoReverseMatch:
            continue
        tabs.append({"title": title, "url": url})
    within = [tab for tab in tabs if context["request"].path.startswith(tab["url"])]
    max(within, key=lambda tab: len(tab["url"]), default={})["current"] = True
    return tabs
