"""The hierarchy kind. It takes no control until it can read one."""

from dataclasses import dataclass

from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.choice import Choice


@dataclass(frozen=True)
class Hierarchy(Choice):
    name = "hierarchy"

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return False


KIND = Hierarchy
