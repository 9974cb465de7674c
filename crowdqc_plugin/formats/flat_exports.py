"""Label Studio's JSON-MIN and CSV exports, turned back into the tasks that they came from."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from crowdqc_plugin.answers import Column
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.controls import parse_controls
from crowdqc_plugin.formats.headers import candidates
from crowdqc_plugin.formats.layouts import varies_within
from crowdqc_plugin.formats.names import name_key, spellings
from crowdqc_plugin.formats.notes import Notes, listed
from crowdqc_plugin.formats.numbers import with_decimal_points
from crowdqc_plugin.formats.options import ReadOptions
from crowdqc_plugin.formats.sheets import Sheet
from crowdqc_plugin.kinds import TAGS

_ANNOTATION_FIELDS = {
    "annotator": "completed_by",
    "annotation_id": "id",
    "created_at": "created_at",
    "updated_at": "updated_at",
    "lead_time": "lead_time",
}
# The key of a result's value that gives its type away, most telling first.
_TYPE_BY_KEY = {
    **{key: key for key in ("choices", "rating", "number", "taxonomy", "ranker")},
    **{tag.lower(): tag.lower() for tags in TAGS.values() for tag in tags if "Labels" in tag},
    "selected": "pairwise",
    "rle": "brush",
    "points": "polygon",
    "height": "rectangle",
    "x": "keypoint",
}
_ITEM_FIELDS = ("original_width", "original_height", "image_rotation")


def is_flat_export(sheet: Sheet) -> bool:
    return all(map(sheet.find, ("id", "annotator", "annotation_id")))


def flat_tasks(
    sheet: Sheet, config: str | None, options: ReadOptions, notes: Notes
) -> Iterator[dict[str, Any]]:
    """A task for each row, with that row's annotation."""
    own = {h: f for n, f in (_ANNOTATION_FIELDS | {"id": ""}).items() if (h := sheet.find(n))}
    rest = [header for header in sheet if header not in (*own, "agreement", "history")]
    cells = {
        header: Column(c.codes, list(map(decoded_cell, c.values))) for header, c in sheet.items()
    }
    if config is None:
        controls = {h: (h, _type_of(cells[h], options)) for h in _answers(sheet, rest, options)}
        if unread := [header for header in rest if header not in controls]:
            notes.warn(f"These columns were read as task data, not answers: {listed(unread)}.")
    else:
        found = ((sheet.find(c.name), c) for c in parse_controls(config))
        controls = {header: (c.name, c.tag.lower()) for header, c in found if header}
    if config is None:
        cells |= {h: _spelt_alike(cells[h]) for h, (_, tag) in controls.items() if tag == "choices"}
    if header := sheet.find("lead_time"):
        cells[header] = with_decimal_points(sheet, header, options.decimal)
    ids, people = (_whole_numbers(sheet[sheet.require(name)]) for name in ("id", "annotator"))
    columns = {header: column.cells() for header, column in cells.items()}
    for row, task in enumerate(ids):
        if task is None:
            raise CrowdqcError(f"{sheet.where(row, 'id')}: this annotation has no task.")
        annotation = {field: columns[header][row] for header, field in own.items() if field}
        annotation["completed_by"] = people[row]
        annotation["result"] = [
            item for h, control in controls.items() for item in _items(columns[h][row], *control)
        ]
        data = {h.removeprefix("_data_"): columns[h][row] for h in rest if h not in controls}
        untouched = annotation["id"] is None and not annotation["result"]
        yield {"id": task, "data": data, "annotations": [] if untouched else [annotation]}


def _spelt_alike(column: Column) -> Column:
    shown = spellings([cell for cell in column.values if not isinstance(cell, list | dict)])
    return column.recoded(shown.get(name_key(cell), cell) for cell in column.values)


def _whole_numbers(column: Column) -> list[Any]:
    """Label Studio's ids are integers, as its JSON export has them."""
    keys = map(name_key, column.values)
    plain = (int(k) if k.isdecimal() and len(k) < 19 and str(int(k)) == k else k for k in keys)
    return column.recoded(plain).cells()


def decoded_cell(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith(('{"', '["', "[{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _answers(sheet: Sheet, headers: list[str], options: ReadOptions) -> list[str]:
    """The columns that hold results, or that differ between the annotations of a task."""
    if named := (*options.label_columns, *options.questions):
        return [sheet.require(name) for name in named]
    task = sheet[sheet.require("id")]
    found = [
        header
        for header in headers
        if any(_types(decoded_cell(cell)) for cell in sheet[header].values)
        or varies_within(sheet[header], task)
        or header in candidates(sheet, "label")
    ]
    if not found:
        raise CrowdqcError(
            f"{sheet.name}: any of {listed(headers)} could hold the answers. "
            "Give --label-column, or the labelling config with --config."
        )
    return found


def _types(cell: Any) -> list[str]:
    values = [v for v in (cell if isinstance(cell, list) else [cell]) if isinstance(v, dict)]
    return [kind for key, kind in _TYPE_BY_KEY.items() if any(key in value for value in values)]


def _type_of(column: Column, options: ReadOptions) -> str:
    """One choice and one line of text are both exported as bare text."""
    shown = {kind for cell in column.values for kind in _types(cell)}
    if shown:
        return next(kind for kind in _TYPE_BY_KEY.values() if kind in shown)
    if options.kind:
        return "textarea" if "TextArea" in TAGS.get(options.kind, ()) else "choices"
    varied = len(column.values) > 0.6 * (column.codes >= 0).sum()
    wordy = any(not isinstance(cell, str) or cell.count(" ") > 1 for cell in column.values)
    return "textarea" if varied and wordy else "choices"


def _items(cell: Any, name: str, kind: str) -> Iterator[dict[str, Any]]:
    for value in cell if isinstance(cell, list) else [] if cell is None else [cell]:
        if not isinstance(value, Mapping):
            value = {"text" if kind == "textarea" else "choices": [str(value)]}
        yield {
            "from_name": name,
            "to_name": "image" if "original_width" in value else f"{name} data",
            "type": kind,
            "value": {key: part for key, part in value.items() if key not in _ITEM_FIELDS},
            **{key: value[key] for key in _ITEM_FIELDS if key in value},
        }
