"""A small made-up project for each kind, with simulated annotators, for demos and checks."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from random import Random
from typing import Any

from crowdqc_plugin.answers import Label


@dataclass(frozen=True)
class Sample:
    title: str
    config: str
    """A labelling config whose one scored question is named "answer"."""
    task: Callable[[Random], tuple[dict[str, Any], Label]]
    """Makes up a task's data and its true label."""
    careful: Callable[[Random, dict[str, Any], Label], Label]
    """The answer of someone who tries, given the data and the truth: right, with jitter."""
    careless: Callable[[Random, dict[str, Any]], Label]
    """The answer of someone who does not look."""


def sample_for(kind: str) -> Sample:
    sample: Sample = import_module(f"{__name__}.{kind}").SAMPLE
    return sample
