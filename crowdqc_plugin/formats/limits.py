"""How much a file may hold. docs/files.md states the same numbers."""

from crowdqc_plugin.errors import CrowdqcError

MB = 2**20

TABLE_BYTES = 2048 * MB
"""A table, unpacked. JSON is streamed and has no such limit."""
RECORD_BYTES = 64 * MB
"""One JSON record or one cell."""
UPLOAD_BYTES = 100 * MB
UPLOAD_ROWS = 200_000
"""A gold file that comes through the server."""
COLUMNS = 20_000
CELLS = 500_000_000
WORKBOOK_CELLS = 50_000_000
NESTING = 250


def refuse_past(limit: int, found: int, unit: str, where: str) -> None:
    if found > limit:
        raise CrowdqcError(f"{where}: it holds {found:,} {unit}, and the limit is {limit:,}.")
