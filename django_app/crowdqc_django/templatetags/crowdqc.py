from typing import Any

from django import template

from crowdqc_django.assets import asset_url
from crowdqc_django.host.frame import frame_settings

register = template.Library()
register.simple_tag(asset_url, name="asset")


@register.simple_tag(takes_context=True)
def crowdqc_frame(context: template.Context) -> dict[str, Any]:
    return frame_settings(context["request"]) if "request" in context else {}
