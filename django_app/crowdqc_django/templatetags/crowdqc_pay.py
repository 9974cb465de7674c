from decimal import Decimal

from django import template

register = template.Library()


@register.filter
def exact(amount: Decimal | None, currency: str = "") -> str:
    """Pay is never rounded: it shows cents, and what it has beyond them."""
    if amount is None:
        return ""
    return f"{f'{amount:,.4f}'.removesuffix('0').removesuffix('0')} {currency}".strip()
