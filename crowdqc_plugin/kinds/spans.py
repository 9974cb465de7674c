"""Regions of the kind spans. No control is accepted until they can be read."""

from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Kind


class Spans(Kind):
    name = "spans"

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return False


KIND = Spans
