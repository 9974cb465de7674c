"""How sure annotators say they are, on a scale from 0 to 1."""

import re
from collections.abc import Sequence
from typing import Any

from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.formats.controls import Control

CONFIDENCE_TAGS = ("Rating", "Number", "Choices")
_DOUBT = re.compile(r"\b(low|no|not|un(sure|certain|confident)|guess\w*|doubt\w*)\b", re.IGNORECASE)
_NUMBER = re.compile(r"\s*(\d+(?:\.\d+)?)\s*%?\s*")


def read_confidence(control: Control, value: dict[str, Any], data: Any) -> float:
    """The confidence in the `value` of a result item."""
    if control.tag == "Choices":
        return _of_choice(control.option(value["choices"][0], data), control.options(data))
    if control.tag == "Rating":
        given, low, high = value["rating"], 1.0, float(control.attributes.get("maxrating", 5))
    else:
        given, low = float(value["number"]), float(control.attributes.get("min", 0))
        high = float(control.attributes.get("max", 1 if given <= 1 else 100))
        if high in (1, 100):  # A probability or a percentage is meant as it stands.
            low = 0
    if not low <= given <= high:
        raise MalformedAnswer(f"A confidence of {given} is not between {low:g} and {high:g}.")
    return float((given - low) / (high - low)) if high > low else 1.0


def _of_choice(chosen: str, options: Sequence[str]) -> float:
    numbers = {name: float(found[1]) for name in options if (found := _NUMBER.fullmatch(name))}
    if len(numbers) == len(options):
        top = max(numbers.values())
        if top <= 1 or 10 < top <= 100:
            return numbers[chosen] / (1 if top <= 1 else 100)
        options = sorted(options, key=numbers.__getitem__)
    elif _DOUBT.search(options[-1]) and not _DOUBT.search(options[0]):
        options = options[::-1]
    return options.index(chosen) / max(1, len(options) - 1)
