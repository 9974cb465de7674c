"""Parquet files and Arrow's columns."""

from typing import Any

import numpy as np
import pyarrow as pa

from crowdqc_plugin.answers import Column
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats import limits
from crowdqc_plugin.formats.files import File
from crowdqc_plugin.formats.frames import plain_column
from crowdqc_plugin.formats.sheets import Sheet


def read_parquet(file: File) -> Sheet:
    from pyarrow.parquet import ParquetFile

    with file.open() as stream:
        try:
            parquet = ParquetFile(stream)
            about = parquet.metadata
            size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
            limits.refuse_past(limits.TABLE_BYTES, size, "bytes unpacked", file.name)
            limits.refuse_past(limits.CELLS, about.num_rows * about.num_columns, "cells", file.name)
            table = parquet.read()
            columns = [plain_column(arrow_column(column)) for column in table.columns]
        except pa.ArrowException as error:
            raise CrowdqcError(f"{file.name} is a damaged Parquet file: {error}") from error
    return Sheet(file.name, dict(zip(map(str.strip, table.column_names), columns, strict=True)))


def arrow_column(chunks: Any) -> Column:
    if pa.types.is_nested(chunks.type) or chunks.null_count == len(chunks):
        return Column.of(chunks.to_pylist())
    if not pa.types.is_dictionary(chunks.type):
        chunks = chunks.dictionary_encode()
    array = chunks.combine_chunks()
    indices = array.indices.cast(pa.int32()).fill_null(-1) if array.null_count else array.indices
    # Arrow's own `to_numpy` imports pandas, which takes longer than reading a million rows.
    codes = np.from_dlpack(indices).astype(np.int32)
    return Column(codes, array.dictionary.to_pylist())
