"""The kind `collection`, which accepts no control until its methods land."""

from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Kind


class Collection(Kind):
    name = "collection"

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return False


KIND = Collection
