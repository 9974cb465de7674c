"""Regions of the kind points. No control is accepted until they can be read."""

from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Kind


class Points(Kind):
    name = "points"

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return False


KIND = Points
