"""The gold file that comes with a file of answers."""

from collections.abc import Mapping

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.headers import candidates, column_for
from crowdqc_plugin.formats.names import name_key
from crowdqc_plugin.formats.notes import listed
from crowdqc_plugin.formats.options import ReadOptions
from crowdqc_plugin.formats.sheets import Sheet
from crowdqc_plugin.formats.vendors import toloka_inputs
from crowdqc_plugin.kinds.base import Kind


def gold_by_question(
    sheet: Sheet, kinds: Mapping[str, Kind], options: ReadOptions
) -> dict[str, Sheet]:
    """A gold table has a column for each question, a `question` column, or just one `label`."""
    task = _task_column(sheet, options)
    headers = {name: h for name in kinds if (h := gold_header(sheet, name))}
    parts = dict.fromkeys(headers, sheet)
    label = None if headers and "label" not in kinds else _label_column(sheet, task, options)
    asked = sheet.find("question")
    if label and asked and asked != task and not kinds.keys().isdisjoint(sheet[asked].values):
        names = sheet[asked].recoded(map(name_key, sheet[asked].values))
        found = ((name, code) for code, name in enumerate(names.values) if name in kinds)
        parts = {name: sheet.take(names.codes == code) for name, code in found}
        headers = dict.fromkeys(parts, label)
    elif label and not headers:
        if len(kinds) > 1:
            raise CrowdqcError(
                f"{sheet.name}: its labels could answer any of {listed(kinds)}. "
                "Name the column after its question, or give --question."
            )
        parts, headers = dict.fromkeys(kinds, sheet), dict.fromkeys(kinds, label)
    roles = {"task": task or (toloka_inputs(sheet) if sheet.starting("INPUT:") else None)}
    return {
        name: part.select(
            {**roles, **{c: part.find(c) for c in kinds[name].columns}, "label": headers[name]}
        )
        for name, part in parts.items()
    }


def gold_header(sheet: Sheet, question: str) -> str | None:
    """The column of one question's gold, also as Toloka and CrowdFlower name it."""
    names = (f"GOLDEN:{question}", f"{question}_gold", question)
    return next(filter(None, map(sheet.find, names)), None)


def _task_column(sheet: Sheet, options: ReadOptions) -> str | None:
    named = options.task_column and sheet.find(options.task_column)
    return named or sheet.find("ASSIGNMENT:task_id") or column_for(sheet, "task")


def _label_column(sheet: Sheet, task: str | None, options: ReadOptions) -> str:
    named = [header for name in options.label_columns if (header := sheet.find(name))]
    others = [header for header in sheet if header != task]
    found = candidates(sheet, "gold") or named or candidates(sheet, "label") or others
    if len(found) != 1:
        raise CrowdqcError(
            f"{sheet.name}: gold needs one column named task and one named label. "
            f"It has {listed(sheet)}."
        )
    return sheet.require(found[0])
