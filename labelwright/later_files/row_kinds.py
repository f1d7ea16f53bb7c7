"""What a workflow says of its rows, be they lists of cells, ads or records."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

from labelwright.later_files.types import Fields

Row = TypeVar("Row")


class RowKind(ABC, Generic[Row]):
    #: True if a person can say which column is which. Otherwise, one under a new header is a new column
    #: unless its values prove that it is not.
    has_choices = False

    @abstractmethod
    def columns(self, rows: Sequence[Row]) -> dict[str, str]:
        """In order: the header of each, or "", by its name in these rows."""

    @abstractmethod
    def fields(self, rows: Sequence[Row]) -> list[Fields]: ...

    @abstractmethod
    def arranged(self, row: Row, names: Mapping[str, str], kept: Fields) -> Row:
        """With its columns under these names, and with these cells too."""

    @abstractmethod
    def identity(self, row: Row) -> str:
        """Equal for rows that are the same, once they are arranged."""

    def cells(self, rows: Sequence[Row], column: str) -> list[str]:
        return [each.get(column, "") for each in self.fields(rows)]

    def is_movable(self, column: str) -> bool:
        """False if `arranged` cannot give it another name."""
        return True
