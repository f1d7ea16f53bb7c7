"""Parquet, through arro3, which installs in a fifth of pyarrow's space."""

import io
from typing import Any, BinaryIO

from labelwright.files.writers.strict import StrictTable
from labelwright.values.types import ColumnType

# The writer holds one group in memory, compressed.
_BYTES_A_GROUP = 32_000_000
_MOST_ROWS_A_GROUP = 100_000


def write_parquet(out: BinaryIO, table: StrictTable, name: str) -> None:
    from arro3.core import Array, DataType, Field, RecordBatch, RecordBatchReader, Schema
    from arro3.io import write_parquet

    types = {
        ColumnType.TEXT: DataType.string(),
        ColumnType.INTEGER: DataType.int64(),
        ColumnType.NUMBER: DataType.float64(),
        ColumnType.BOOLEAN: DataType.bool(),
        ColumnType.DATE: DataType.date32(),
        ColumnType.DATETIME: DataType.timestamp("us"),
    }
    columns = table.columns
    kinds = [DataType.timestamp("us", tz="+00:00") if each.zoned else types[each.type] for each in columns]
    schema = Schema(
        [Field(each.name, kind, nullable=True) for each, kind in zip(columns, kinds, strict=True)]
    )
    batches = (
        RecordBatch(
            [Array(cells, DataType.string()).cast(kind) for cells, kind in zip(batch, kinds, strict=True)],
            schema=schema,
        )
        for batch in table.batches()
    )
    group = _BYTES_A_GROUP * table.row_count // max(table.size, 1)
    sink: Any = _Sink(out)
    try:
        write_parquet(
            RecordBatchReader.from_batches(schema, batches),
            sink,
            compression="snappy",
            max_row_group_size=min(max(group, 1), _MOST_ROWS_A_GROUP),
        )
    finally:
        if sink.error:
            raise sink.error


class _Sink(io.RawIOBase):
    """Remembers why a write failed, such as a full disk: arro3 would pass on only the error's text."""

    def __init__(self, out: BinaryIO) -> None:
        self._out = out
        self.error: OSError | None = None

    def write(self, content: Any) -> int:
        try:
            self._out.write(content)
        except OSError as error:
            self.error = error
            raise
        return len(content)
