"""Digests a file's likeliest key as it is read, so that an update need not read every row for it."""

from collections.abc import Sequence
from typing import Any

from labelwright.later_files import digests, keys
from labelwright.later_files.row_kinds import RowKind
from labelwright.later_files.sketches import MOST_ROWS, sketch


class KeyDigests:
    """For one source's rows. With fewer than a sketch takes, it finds no key, and none is worth keeping."""

    def __init__(self, kind: RowKind[Any]) -> None:
        self._kind, self._rows, self._packed = kind, list[Any](), bytearray()
        self.column: str | None = None

    def add(self, rows: Sequence[Any]) -> None:
        self._rows += rows
        if len(self._rows) >= MOST_ROWS:
            if self.column is None:
                headers = {name: [header] for name, header in self._kind.columns(self._rows).items()}
                self.column = keys.likeliest(sketch(headers, self._kind.fields(self._rows[:MOST_ROWS])))
            self._flush()

    def packed(self) -> bytearray:
        """For each row that was added, if there is a key."""
        self._flush()
        return self._packed

    def _flush(self) -> None:
        if self.column:
            self._packed += digests.of_column(self._kind.cells(self._rows, self.column))
        self._rows = []
