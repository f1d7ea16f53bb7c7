"""What every workflow ends in: named, typed columns, and rows that know where they came from.

An app says how its rows are made. `parts` keeps them, with people's edits laid over them, and `query` reads
them from there for the page, the API and every export.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from labelwright.jobs.models import Job
from labelwright.progress import Progress
from labelwright.projects.models import Project
from labelwright.values.flags import Cell
from labelwright.values.rules import Rules
from labelwright.values.types import NUMERIC, ColumnType, Value

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

#: A part has at most this many rows, and fewer if they are wide or long. An edit writes its part again.
ROWS_A_PART = 10_000
_CELLS_A_PART, _CHARACTERS_A_PART = 200_000, 20_000_000
#: The id of the last column, which tells of each flagged cell in its row.
FLAGS = "flags"

#: Opens the transaction in which a result is stored.
Saving = Callable[[], AbstractContextManager[object]]


def rows_a_part(width: int, row_length: int) -> int:
    """It falls by halves, so that one more column or file seldom moves the parts' bounds."""
    rows = ROWS_A_PART
    while rows > 1 and (rows * width > _CELLS_A_PART or rows * row_length > _CHARACTERS_A_PART):
        rows //= 2
    return rows


@dataclass(frozen=True)
class Column:
    #: It outlasts a rename. Letters, digits and hyphens.
    id: str
    #: Its name in the relation, where no other column has it.
    name: str
    rules: Rules
    #: Whatever besides its rules changes its cells, as JSON.
    version: Any = None
    #: One of the person's own, whose rules and cells they can change.
    own: bool = True
    #: On the page until someone chooses other columns.
    shown: bool = True
    #: A part of the row's source, which another project takes even if the page does not show it.
    given: bool = False
    #: The id of the column whose raw text it gives. It then has no cells of its own.
    raw_of: str = ""
    #: The value of a raw text that is empty.
    if_empty: str | None = None
    searched: bool = True
    #: CSV writes its cells as they came.
    as_uploaded: bool = False
    #: What its numbers are in, if the rules name no unit.
    usual_unit: str = ""

    @property
    def type(self) -> ColumnType:
        return ColumnType(self.rules.type)

    @property
    def is_numeric(self) -> bool:
        return self.type in NUMERIC

    @property
    def reference(self) -> str:
        """How an address names it."""
        return f"@{self.id}"


class Origin(NamedTuple):
    #: The file or the site.
    source: str
    line: int
    #: False for a row that only a model has seen.
    reviewed: bool = True
    confidence: float | None = None
    approver: str = ""
    #: What the row was made from, which no decision changes.
    identity: str = ""
    #: The id of the PostgreSQL table from which the row was taken.
    remote_table: str = ""
    #: If the source is a site.
    file: str = ""
    #: Keys of `Relation.states`, with a space between them.
    states: str = ""
    #: False for one that shows only when its state is asked for, such as an ad that nothing has tagged.
    in_table: bool = True


class Row(NamedTuple):
    #: For life. Edits hang on it.
    id: int
    origin: Origin
    #: One for each of the columns that were asked for.
    cells: Sequence[Cell]
    #: Its words that are in no column, to be searched too.
    text: str = ""


class Part(NamedTuple):
    """Some thousands of consecutive rows."""

    key: str
    size: int
    #: As JSON, whatever decides its rows, but for the columns and for what `changes.mark` is told.
    version: Any


class Context(NamedTuple):
    """A cell in its ad or record."""

    #: The source's text, piece by piece, and whether each is what the cell was read from.
    pieces: Sequence[tuple[str, bool]] = ()
    #: The values that the source gives, likeliest first.
    candidates: Sequence[Value] = ()
    #: What a person wrote of the row.
    note: str = ""
    #: The title and URL of other pages about the row.
    links: Sequence[tuple[str, str]] = ()


class Relation(ABC):
    """Its columns, parts and rows must agree, so it loads what they depend on only once."""

    project: Project
    #: A slug, unique in the project and stable for good, since it is part of URLs. Never "exports".
    key: str
    name: str
    #: What sets it apart from the project's other relations, if their names do not say.
    description = ""
    #: The page on which its rows are decided. Lazy, it spares a worker the import of every view.
    url: "StrOrPromise"
    #: False where no row is ever a model's, so that the page need not offer to add those.
    has_model_rows = True
    #: Whether the page starts with those.
    shows_model_rows = False
    #: False where nothing can flag a cell.
    has_flags = True
    #: Whether its rows' sources are sites, each of which lists an item once.
    has_sites = False
    #: Made from another relation, whose cells and rules are the ones to change.
    is_derived = False
    #: What else the page can filter rows by.
    states: Mapping[str, "StrOrPromise"] = {}
    #: Those of them that a row's head need not name.
    plain_states: Collection[str] = ()
    #: Rows in this state are not in the relation at all.
    hidden_state = ""
    #: The id of a column that tells which source a row is of, for a download to add.
    traced_by = ""
    #: Its own buttons, drawn above the table with `relation` in its context.
    template = ""
    #: Whether `source_url` gives a dialog's content, and not a page.
    opens_in_dialog = False
    #: The style sheets that this content needs.
    styles: Sequence[str] = ()

    @property
    def stored_as(self) -> str:
        """Relations that show the same rows in different ways share their parts and edits."""
        return self.key

    @property
    def row_length(self) -> int:
        """In characters: the mean in that of its files whose rows are longest."""
        return 0

    @abstractmethod
    def columns(self) -> Sequence[Column]:
        """Without `flags`."""

    def stored_columns(self) -> Sequence[Column]:
        return [column for column in self.columns() if not column.raw_of]

    @abstractmethod
    def counts(self) -> tuple[int, int]:
        """Of the approved rows and of the model's, without reading them."""

    @abstractmethod
    def parts(self) -> Sequence[Part]:
        """In the rows' order."""

    @abstractmethod
    def rows(self, part: Part, columns: Sequence[Column], ids: Collection[int] | None) -> Iterator[Row]:
        """Those of the part's rows that have these ids; with None, all, in order."""

    def cells(self, part: Part, columns: Sequence[Column]) -> Iterator[tuple[int, Sequence[Cell]]]:
        """The id and the cells of each row, for an app that can give those faster than whole rows."""
        return ((row.id, row.cells) for row in self.rows(part, columns, None))

    def set_rules(self, user: User, rules: Mapping[str, Rules], subject: str) -> None:
        """By column id, under the project's lock. It leaves one history entry, with this subject."""
        raise NotImplementedError

    def awaited_job(self, user: User) -> Job | None:
        """If its rows cannot be made yet: the job that they wait for, which it starts if need be."""
        return None

    def wait(self, progress: Progress, saving: Saving) -> None:
        """Does that job's work here and now."""
        return

    def mark(self, origin: Origin, column: Column) -> str:
        """A word for the page to show beside a cell."""
        return ""

    def context(self, row: int, column: Column) -> Context:
        return Context()

    def candidates(self, rows: Sequence[int], column: Column) -> Mapping[int, Sequence[Value]]:
        """Those of `context` for many rows, where the stored cells do not tell the likeliest."""
        return {}

    def source_url(self, row: int, column: Column | None, back: str, then: str) -> str:
        """Where the row is corrected. That page returns to `back`, or after a save goes on to `then`."""
        return ""

    def describe(self, origin: Origin) -> str:
        return _("%(file)s, line %(line)d") % {"file": origin.source, "line": origin.line}

    def job(self) -> Job | None:
        """The latest that makes its rows, for the page to show."""
        return None

    def remark(self) -> str:
        """What is still undecided or left out, in a sentence."""
        return ""

    def count_missing(self) -> int:
        """Those of the project's ads that have no row at all."""
        return 0

    def other_downloads(self, query: str) -> Sequence[tuple[str, str]]:
        """The title and URL of each format that only this workflow has. `query` has the page's choices."""
        return ()
