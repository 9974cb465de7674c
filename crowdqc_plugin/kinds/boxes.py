"""Regions of the kind boxes. No control is accepted until they can be read."""

from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Kind


class Boxes(Kind):
    name = "boxes"

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return False


KIND = Boxes
