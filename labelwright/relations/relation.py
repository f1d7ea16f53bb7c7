"""What every workflow ends in: named, typed columns, and rows that know where they came from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from labelwright.files.values import Value
from labelwright.files.writers import Column
from labelwright.files.writers.columns import as_text


@dataclass(frozen=True, slots=True)
class Origin:
    # Such as "stock.csv, line 12" or "shop-b, record 7".
    source: str
    # False for a row that only a model has seen.
    reviewed: bool = True
    confidence: float | None = None
    approver: str = ""

    def passes(self, min_confidence: float | None) -> bool:
        return self.reviewed or (min_confidence is not None and (self.confidence or 0) >= min_confidence)


@dataclass(frozen=True, slots=True)
class Row:
    # One for each column. Where a cell could not be typed, its text.
    values: Sequence[Value]
    origin: Origin
    # The cells as they came, where the row is one of an uploaded table. Exact CSV writes these.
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
    # The page on which the relation is worked on.
    url: str

    @abstractmethod
    def columns(self) -> Sequence[Column]: ...

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[Row]:
        """In a stable order, read in batches."""

    def narrowed(self, min_confidence: float | None) -> "Relation":
        """Only the rows whose origin `passes`. This way reads every row, so override it with a query."""
        return self if min_confidence == 0 else _Narrowed(self, min_confidence)

    def remark(self) -> str:
        """What is still undecided or left out, in a sentence."""
        return ""

    def other_downloads(self) -> Sequence[tuple[str, str]]:
        """The title and URL of each format that only this workflow has."""
        return ()


class _Narrowed(Relation):
    def __init__(self, whole: Relation, min_confidence: float | None) -> None:
        self._whole, self._min_confidence = whole, min_confidence
        self.key, self.name, self.url = whole.key, whole.name, whole.url

    def columns(self) -> Sequence[Column]:
        return self._whole.columns()

    def count(self) -> int:
        return sum(1 for _row in self.rows())

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[Row]:
        return islice(
            (row for row in self._whole.rows() if row.origin.passes(self._min_confidence)), start, stop
        )
