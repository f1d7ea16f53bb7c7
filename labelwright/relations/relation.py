"""What every workflow ends in: named, typed columns, and rows that know where they came from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from labelwright.files.values import Value
from labelwright.files.writers import Column
from labelwright.files.writers.columns import as_text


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
    # One for each column. Where a cell could not be typed, its text.
    values: Sequence[Value]
    origin: Origin
    # The cells as they came, where the row is one of an uploaded table. CSV writes these.
    cells: Sequence[str] | None = None

    def texts(self) -> Sequence[str]:
        if self.cells is not None:
            return self.cells
        return [as_text(value) for value in self.values]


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

    def remark(self) -> str:
        """What is still undecided or left out, in a sentence."""
        return ""

    def other_downloads(self) -> Sequence[tuple[str, str]]:
        """The title and URL of each format that only this workflow has."""
        return ()
