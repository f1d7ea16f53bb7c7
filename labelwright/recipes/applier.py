"""What a workflow does with a recipe. Each has a subclass, `Applier` in its `engine.recipe`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from labelwright.files.errors import Doubt, Problem
from labelwright.later_files.later_file import LaterFile
from labelwright.later_files.row_kinds import RowKind
from labelwright.later_files.sources import Known
from labelwright.progress import Progress
from labelwright.recipes.memory import MemoryRows
from labelwright.recipes.recipe import Recipe
from labelwright.values.flags import Cell
from labelwright.values.rules import Rules


@dataclass
class Read:
    """A file's rows, by what it calls their source."""

    #: The line and the row of each.
    rows: dict[str, list[tuple[int, Any]]]
    problems: Iterable[Problem]
    doubts: Mapping[str, Doubt]
    header: Sequence[str] = ()
    #: The one that was read, if there are several.
    sheet: str = ""


@dataclass(eq=False)
class Source:
    """One of the recipe's, as the files so far have left it."""

    known: Known
    #: Its workflow's.
    details: Any
    memory: MemoryRows = field(default_factory=MemoryRows)
    series: int = 0


class Taken(NamedTuple):
    """The rows that one file has of one source."""

    #: As it was given, and as the app would call it.
    path: str
    title: str
    source: Source
    later: LaterFile
    lines: Sequence[int]
    #: Arranged.
    rows: Sequence[Any]
    numbers: np.ndarray
    choices: Mapping[str, Any]


class Column(NamedTuple):
    name: str
    rules: Rules
    #: CSV has its cells as they came.
    as_uploaded: bool = False


class Rows(NamedTuple):
    columns: list[Column]
    #: Where each is from, and its cells.
    rows: Iterator[tuple[str, list[Cell]]]


class BaseApplier(ABC):
    #: A file that has a source's columns, but another name and other rows, is not taken for a later one.
    asks_unless_sure = False

    def __init__(self, recipe: Recipe, progress: Progress, *, suggested: bool = False) -> None:
        """It may raise whatever `recipe.reading` takes for damage."""
        self.progress, self.suggested = progress, suggested
        self.sources: list[Source] = []
        #: What needs a person.
        self.notes: list[str] = []

    @abstractmethod
    def read(self, stream: BinaryIO, name: str, choices: Mapping[str, Any]) -> Read: ...

    @abstractmethod
    def row_kind(self, source: Source, read: Read) -> RowKind[Any]: ...

    def own_name(self, name: str) -> str:
        """From a key of `Read.rows`: the name that the rows themselves give their source, if they do."""
        return ""

    def rules(self, source: Source) -> Mapping[str, Rules]:
        """By the source's names for its columns."""
        return {}

    @abstractmethod
    def unknown(self, file_name: str, name: str, rows: Sequence[Any]) -> Source | None:
        """For rows that are of none of the recipe's sources: a new one, or None to leave them out."""

    def admits(self, file_name: str, source: Source, later: LaterFile) -> bool:
        """False to leave the rows out before they are compared."""
        return True

    @abstractmethod
    def take(self, taken: Taken) -> None:
        """After they are in `source.memory`."""

    @abstractmethod
    def table(self) -> Rows:
        """Of the rows that are there."""

    def note(self, file_name: str, message: str) -> None:
        self.notes.append(f"{file_name}: {message}")
