"""The kind `comparisons`, which accepts no control until its methods land."""

from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Kind


class Comparisons(Kind):
    name = "comparisons"

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return False


KIND = Comparisons
