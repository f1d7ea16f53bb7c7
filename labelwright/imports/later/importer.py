"""What an app says about a kind of file that comes again."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from labelwright.imports.choices import Choices
from labelwright.imports.importer import Importer
from labelwright.imports.later.key_digests import KeyDigests
from labelwright.imports.models import File, Holding, Source
from labelwright.later_files.row_kinds import RowKind
from labelwright.later_files.types import Fields
from labelwright.values.rules import Rules

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    from labelwright.later_files.later_file import LaterFile


class Item(NamedTuple):
    #: What the file calls its source.
    source: str
    line: int
    #: As the importer's `RowKind` takes it.
    row: Any


class Described(NamedTuple):
    """A source's columns as people know them, by its names for them."""

    titles: Mapping[str, str]
    rules: Mapping[str, Rules]


class LaterImporter(Importer):
    #: As `Earlier.fixed`.
    fixed: Sequence[str] = ()
    #: With nobody to preview it, a file joins the source whose rows it repeats.
    joins_same_rows = True
    #: A file with a source's columns, but with another name and other rows, waits for a person's word.
    asks_unless_sure = False
    #: Files that are uploaded together can follow the first of them.
    follows_waiting_files = False
    #: For the preview, where a person cannot say which column is which: what comes of a doubtful one.
    if_unproved: "StrOrPromise" = ""

    def __init__(self, file: File) -> None:
        super().__init__(file)
        #: Set before `read`, by what the file calls each known source: that source, and its rows compared.
        self.later: dict[str, tuple[Source, LaterFile]] = {}
        #: By the same names, for every source.
        self.key_digests: dict[str, KeyDigests] = {}

    @abstractmethod
    def items(self) -> Iterator[Item]:
        """The rows that `read` gives, as the file has them. It writes nothing."""

    @abstractmethod
    def row_kind(self, source: Source | None) -> RowKind[Any]: ...

    @abstractmethod
    def stored_fields(self, source: Source, numbers: Sequence[int]) -> Iterator[tuple[int, Fields]]:
        """Of these rows, whether they are there or not. The numbers are in order."""

    @abstractmethod
    def stored_columns(self, holding: Holding) -> dict[str, str]:
        """For a source's first file, as `RowKind.columns`."""

    @abstractmethod
    def described(self, source: Source) -> Described: ...

    @cached_property
    def source_names(self) -> Mapping[int, str]:
        """By id. A source that has none is called by its first file."""
        return {}

    def accepted_as(self, later: Choices | None) -> None:
        """As `accepted`, with what it is a later file of, if it is one."""

    def named_source(self, name: str) -> Source | None:
        """The known source that the file is of, with no need to recognise it."""
        return None

    def is_named(self, name: str) -> bool:
        """Whether the file, or a person, has said which source this is."""
        return False

    def has_one_source(self, first: Item) -> bool:
        return True

    def numbering(self, source: Source) -> Callable[[Sequence[Any]], Sequence[int]] | None:
        """As `Earlier.known`."""
        return None

    def count_worked_on(self, source: Source, numbers: Sequence[int]) -> int:
        """How many of these versions hold people's work that another version would not."""
        return 0

    def arranged(self, name: str, rows: list[Any]) -> list[Any]:
        """`read` passes its rows through this, in order."""
        if name in self.later:
            rows = list(map(self.later[name][1].arrange, rows))
        if name not in self.key_digests:
            self.key_digests[name] = KeyDigests(self.row_kind(None))
        self.key_digests[name].add(rows)
        return rows

    def choose_source(self, name: str) -> Source:
        return self.later[name][0] if name in self.later else super().choose_source(name)
