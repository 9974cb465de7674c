"""The kind `grades`, which accepts no control until its methods land."""

from crowdqc_plugin.formats.controls import Control
from crowdqc_plugin.kinds.base import Kind


class Grades(Kind):
    name = "grades"

    @classmethod
    def accepts(cls, control: Control) -> bool:
        return False


KIND = Grades
