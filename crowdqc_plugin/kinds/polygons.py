"""Regions of the kind polygons. No control is accepted until they can be read."""

from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Kind


class Polygons(Kind):
    name = "polygons"

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return False


KIND = Polygons
