"""A table in any format. This is the one reader behind every command and the gold upload."""

from pathlib import Path

from crowdqc_plugin.formats.delimited import read_delimited
from crowdqc_plugin.formats.files import File
from crowdqc_plugin.formats.options import ReadOptions
from crowdqc_plugin.formats.records import read_records, records_sheet
from crowdqc_plugin.formats.sheets import Sheet
from crowdqc_plugin.formats.writing import write_table

__all__ = ["read_sheet", "read_table", "write_table"]


def read_table(path: Path) -> Sheet:
    """A file's columns under their own headers."""
    return read_sheet(File(str(path), path), ReadOptions())


def read_sheet(file: File, options: ReadOptions) -> Sheet:
    # The two binary readers are loaded only for the files that need them.
    if file.format == "workbook":
        from crowdqc_plugin.formats.workbooks import read_workbook

        return read_workbook(file, options.named_columns, options.sheet)
    if file.format == "parquet":
        from crowdqc_plugin.formats.arrow import read_parquet

        return read_parquet(file)
    if file.format == "json":
        return records_sheet(file.name, read_records(file))
    return read_delimited(file, options.named_columns)
