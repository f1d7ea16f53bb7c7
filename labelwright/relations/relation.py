"""What every workflow ends in: named, typed columns, and rows that know where they came from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from labelwright.files.writers import Column
from labelwright.values.types import NumberText, Value, as_text


class Origin(NamedTuple):
    # Such as "stock.csv, line 12" or "shop-b, record 7".
    source: str
    # False for a row that only a model has seen.
    reviewed: bool = True
    confidence: float | None = None
    approver: str = ""
    # What the row was made from, which no decision changes. Without one, a row is known by its texts.
    identity: str = ""
    # The id of the PostgreSQL table from which the row was taken.
    remote_table: str = ""


class Row(NamedTuple):
    # One for each column, and of its type.
    values: Sequence[Value]
    origin: Origin
    # The cells as they came, where the row is one of an uploaded table. CSV writes these.
    cells: Sequence[str] | None = None
    # By its place, the raw text of each flagged cell.
    flagged: Mapping[int, str] = {}

    def texts(self) -> list[str]:
        """For another project to read. A number is marked as one, so that 2.137 stays what it is."""
        texts = [as_text(value) for value in self.values] if self.cells is None else self.cells
        return [
            self.flagged.get(place) or _marked(text, self.values[place]) for place, text in enumerate(texts)
        ]


def _marked(text: str, value: Value) -> str:
    if isinstance(value, Decimal) or type(value) is int:
        return NumberText(as_text(value))
    return as_text(value) if isinstance(value, date) else text


class Relation(ABC):
    """A live view of an app's rows: nothing is copied, so it is never out of date."""

    # A slug, unique in the project and stable for good, since it is part of URLs. Never "exports".
    key: str
    name: str
    # What sets it apart from the project's other relations, if their names do not say.
    description = ""
    # The page on which the relation is worked on.
    url: str
    # False where no row is ever a model's, so that the page need not offer to add those.
    has_model_rows = True
    # True where its last column is `flags`.
    has_flags = False

    @abstractmethod
    def columns(self) -> Sequence[Column]: ...

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[Row]:
        """In a stable order, read in batches."""

    @abstractmethod
    def narrowed(self, min_confidence: float | None) -> "Relation":
        """The reviewed rows, and the model's that are at least this confident; with None, none of those."""

    def own_columns(self) -> Sequence[Column]:
        """Without `flags`."""
        return self.columns()[: -1 if self.has_flags else None]

    def remark(self) -> str:
        """What is still undecided or left out, in a sentence."""
        return ""

    def other_downloads(self) -> Sequence[tuple[str, str]]:
        """The title and URL of each format that only this workflow has."""
        return ()
