"""Read and write tables."""

import csv
import json
from pathlib import Path

from crowdqc_plugin.answers import Column, Table
from crowdqc_plugin.results import Columns


def read_table(path: Path) -> Table:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(map(json.loads, file) if path.suffix == ".jsonl" else csv.DictReader(file))
    names = dict.fromkeys(name for row in rows for name in row)
    return {n: Column.of(None if r.get(n) == "" else r.get(n) for r in rows) for n in names}


def write_table(path: Path, columns: Columns) -> None:
    rows = zip(*columns.values(), strict=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(dict(zip(columns, r, strict=True))) + "\n" for r in rows)
        else:
            csv.writer(file).writerows([list(columns), *rows])
