"""The kind `text`, which accepts no control until its methods land."""

from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Kind


class Text(Kind):
    name = "text"

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return False


KIND = Text
