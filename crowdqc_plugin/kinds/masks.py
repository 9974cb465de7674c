"""Regions of the kind masks. No control is accepted until they can be read."""

from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Kind


class Masks(Kind):
    name = "masks"

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return False


KIND = Masks
