"""What an app says about one kind of file."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from labelwright.files.errors import Doubt, Problem, Problems
from labelwright.imports.forms import ReadingForm
from labelwright.imports.models import File, Holding, Source, State
from labelwright.jobs.running import Run
from labelwright.projects import deleting, history
from labelwright.projects.models import Project


class Row(NamedTuple):
    line: int
    #: Rows of one source with equal identities are the same row.
    identity: str
    #: For `store`. It must be JSON if the importer works `in_parts`.
    data: Any
    #: What the file calls the row's source, if it may have several.
    source: str = ""
    #: From an importer that finds the same row by itself: its number, or 0 for a new one.
    known: int | None = None


class NumberedRow(NamedTuple):
    number: int
    #: False if some file, present or not, has brought it before.
    new: bool
    line: int
    data: Any
    #: If it is a new version of a row: that row's id, which is its first number.
    first_number: int = 0


def content(fields: Iterable[tuple[str, str]]) -> str:
    """An identity from pairs of column and cell, whatever their order. An empty cell is as good as none."""
    return repr(sorted([pair for pair in fields if pair[1]]))


@dataclass
class Preview:
    #: The menus that bear on this file.
    form: forms.Form
    #: Shows the first rows, and gets `context` as `shown`.
    template: str = ""
    context: Mapping[str, Any] = field(default_factory=dict)
    #: By option. While the file has no value for one of them, it cannot be imported.
    doubts: Mapping[str, Doubt] = field(default_factory=dict)
    problems: Sequence[Problem] = ()
    sheets: Sequence[str] = ()
    #: The one that is read. Empty if they all are.
    sheet: str = ""
    #: Why it cannot be imported as it is read now.
    error: str = ""

    @property
    def chosen_sheet(self) -> str:
        return self.sheet if len(self.sheets) > 1 else ""


class Withdrawn(Exception):
    """The file was cancelled while it was imported."""


class Importer(ABC):
    """Made anew for each request, attempt and part. What `read` or `finish` puts in `file.details` lasts."""

    #: Takes the preview's menus. Its fields' names are the file's options.
    form: type[forms.Form] = ReadingForm
    #: True: rows wait until `read` has ended, and any worker may store them, in any order.
    #: False: they are stored in order as they are read, by this same importer.
    in_parts = False
    rows_a_chunk = 1000
    #: The style sheets that its preview's template needs.
    styles: Sequence[str] = ()

    #: Set in a job.
    run: Run

    def __init__(self, file: File) -> None:
        self.file, self.project = file, file.project
        self.problems = Problems()
        self._sources: dict[str, Source] = {}

    @classmethod
    def notices(cls, project: Project) -> Sequence[str]:
        """What to know before accepting any such file."""
        return ()

    @abstractmethod
    def preview(self) -> Preview:
        """Reads only the start. It may raise `UnreadableFile`."""

    def unreadable(self, error: str) -> Preview:
        """The preview if that has raised, with every menu that may mend it."""
        return Preview(self.form(), error=error)

    def accepted(self, user: User) -> None:  # noqa: B027
        """In the transaction that ends its preview, for what must be there before its job runs."""

    @abstractmethod
    def read(self) -> Iterator[Row | Problem]:
        """The one pass over the file. It may write inside `saving()`, also after its last row.

        A problem with a doubt, which the preview had not come to, fails the import.
        """

    def new_series(self) -> int:
        """For a file that follows no other. Where a source has one series only, that is 0."""
        return 0

    def choose_source(self, name: str) -> Source:
        """Where rows of that source name go. It is called once for each name, inside `saving()`."""
        return self.earlier_source(name) or Source.objects.create(project=self.project)

    def prepare(self, source: Source, rows: list[NumberedRow]) -> Any:
        """The slow half of storing, which holds no lock. `store` gets what it returns."""
        return rows

    @abstractmethod
    def store(self, source: Source, rows: Any) -> None:
        """Writes one chunk, inside `saving()`. Nobody sees new rows yet; change no others before `finish`."""

    @abstractmethod
    def discard(self, source: Source) -> None:
        """Deletes what an import that stopped has written: the rows beyond `source.last_number`."""

    def finish(self) -> None:  # noqa: B027
        """In the transaction that makes the file present, once its sources count its rows."""

    def needs(self) -> Sequence[str]:
        """The history's things that must be there for as long as this file is."""
        return self.file.file_kind.needs

    def changed(self, user: User) -> None:  # noqa: B027
        """In the transaction in which the file has come or gone, last. To refuse that, raise."""

    def next_url(self) -> str:
        """Where to go once the file is accepted, if not to its kind's page."""
        return ""

    def source(self, name: str = "") -> Source:
        """The source of this file's rows of that name."""
        if name not in self._sources:
            with self.saving():
                holding = self.file.holdings.filter(name=name).first()
                source = holding.source if holding else self.choose_source(name)
                self.file.holdings.get_or_create(source=source, defaults={"name": name})
            self._sources[name] = source
        return self._sources[name]

    def earlier_source(self, name: str = "") -> Source | None:
        """Its source in the reading that this one replaces, or in the same file if that is in the bin."""
        earlier = [self.file.replaces] if self.file.replaces else same_as(self.file, State.REMOVED)
        holding = Holding.objects.filter(file__in=earlier, name=name).order_by("pk").last()
        return holding.source if holding else None

    def report(self, problems: Problems) -> None:
        """Takes a reader's own list, at the end of `read`, in place of yielding each problem."""
        self.problems = problems

    @contextmanager
    def saving(self) -> Iterator[None]:
        """A transaction that starts only if this attempt still counts and the file is still wanted."""
        with transaction.atomic():
            history.lock(self.project)
            wanted = File.objects.filter(pk=self.file.pk, state=State.IMPORTING)
            if self.file.state == State.IMPORTING and not wanted.exists():
                raise Withdrawn
            with self.run.saving():
                yield

    def delete(self, rows: QuerySet[Any]) -> None:
        """A few at a time, so that it blocks nobody."""
        deleting.delete(rows, self.saving)


def importer_of(file: File) -> Importer:
    importer: Importer = import_string(file.file_kind.importer)(file)
    return importer


def same_as(file: File, *states: State) -> list[File]:
    """The other files with these bytes that are read in this way."""
    others = file.project.files.filter(
        kind=file.kind, upload__sha256=file.upload.sha256, sheet=file.sheet, state__in=states
    )
    chosen = file.options | {"sheet": ""}
    return [
        each for each in others.exclude(pk=file.pk).order_by("pk") if each.options | {"sheet": ""} == chosen
    ]
