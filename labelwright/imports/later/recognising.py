"""Finds the source that a file is a later one of, and how its rows are to be taken."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.imports.choices import AUTO, FILE, NEW, Choices
from labelwright.imports.importer import importer_of
from labelwright.imports.later import series as stored
from labelwright.imports.later.importer import Item, LaterImporter
from labelwright.imports.later.series import Series
from labelwright.imports.models import File, State
from labelwright.later_files.recognition import is_like_name
from labelwright.later_files.sketches import MOST_ROWS, sketch
from labelwright.later_files.sources import Known, Match, best, match
from labelwright.later_files.types import Mode
from labelwright.relations.parts.planning import digest

_MOST_COMPARED = 8
_waiting = LocMemCache("waiting-files", {"TIMEOUT": 600, "OPTIONS": {"MAX_ENTRIES": 100}})


@dataclass(frozen=True)
class Recognised:
    #: For `Choices.of`.
    reference: str
    #: None while the file that it follows is not imported.
    series: Series | None
    match: Match
    choices: Choices
    #: The file or a person has said that it is of this source.
    is_given: bool = False
    #: It may be of this source, and a person must say.
    is_asked: bool = False

    @property
    def mode(self) -> Mode:
        return self.match.mode(self.choices.mode, is_given=self.is_given, proposes=bool(self.choices.of))

    @property
    def key(self) -> list[str]:
        """Also for rows that are added, in case the person chooses to update."""
        known, proposed = self.match.known, self.match.proposed_key
        if self.choices.key or self.choices.mode == Mode.REPLACE:
            return known.columns(self.choices.key)
        return known.key or ([proposed.column] if proposed and known.mode != Mode.REPLACE else [])

    @property
    def key_problem(self) -> str:
        return self.match.key_problem(self.mode, self.key)


class Recogniser:
    """For one file. It gives each known source to one of the file's at most."""

    def __init__(self, importer: LaterImporter) -> None:
        self._importer, self._file = importer, importer.file
        self._choices, self._taken = Choices.from_json(self._file.later), set[str]()

    @cached_property
    def all_series(self) -> list[Series]:
        return stored.of_project(self._importer)

    @cached_property
    def offered(self) -> list[Series]:
        return [each for each in self.all_series if each.present or each.recipe]

    @cached_property
    def waiting_files(self) -> list[File]:
        """Those that were uploaded before it, and will be imported before it."""
        if not self._importer.follows_waiting_files or self._file.state != State.PREVIEW:
            return []
        files = self._file.project.files.filter(kind=self._file.kind, pk__lt=self._file.pk, replaces=None)
        waiting = files.filter(state__in=[State.PREVIEW, State.IMPORTING]).exclude(
            upload=self._file.upload_id
        )
        return list(waiting.select_related("upload").order_by("pk"))

    def first(self) -> Recognised | None:
        """Of the file's first source, from its first rows."""
        if not (self.all_series or self.waiting_files):
            return None
        items = list(islice(self._importer.items(), MOST_ROWS))
        return (
            self.recognise([each for each in items if each.source == items[0].source], True)
            if items
            else None
        )

    def recognise(self, items: Sequence[Item], is_first: bool) -> Recognised | None:
        """From the first rows of one of the file's sources. The preview shows only the first source."""
        name, rows = items[0].source, [each.row for each in items]
        choices = (
            self._choices
            if is_first
            else Choices(self._choices.of and AUTO, self._choices.mode, self._choices.key)
        )
        if self._file.replaces:
            found = self._read_again(name, rows)
        elif source := self._importer.named_source(name):
            series = next((each for each in self.all_series if each.source == source), None)
            found = self._given(series, rows, choices) if series else None
        elif self._importer.is_named(name) or choices.of == NEW:
            found = None
        elif choices.of in {"", AUTO}:
            found = self._likeliest(rows, choices, is_first)
        else:
            found = self._chosen(rows, choices)
        if found and found.reference in self._taken:
            raise LabelwrightError(_("It has two names for “%s”.") % found.match.known.name)
        self._taken |= {found.reference} if found else set()
        return found

    def _match(self, known: Known, series: Series | None, rows: Sequence[Any]) -> Match:
        return match(
            known, self._importer.row_kind(series.source if series else None), rows, self._file.own_name
        )

    def _given(self, series: Series, rows: Sequence[Any], choices: Choices) -> Recognised:
        found = self._match(series.known, series, rows).with_choices(choices.columns)
        return Recognised(series.reference, series, found, choices, is_given=True)

    def _read_again(self, name: str, rows: Sequence[Any]) -> Recognised | None:
        """In the way of its earlier reading. A source's only file needs no comparing."""
        source = self._importer.earlier_source(name)
        for series in self.all_series:
            old = series.last
            is_own = series.source == source and old and old.file_id == self._file.replaces_id
            if old and is_own and any(each.is_later for each in series.present):
                mode = old.mode or (Mode.UPDATE if series.known.key else Mode.ADD)
                key = old.key if old.mode else series.known.key
                return self._given(series, rows, Choices(AUTO, Mode(mode), key, self._choices.columns))
        return None

    def _chosen(self, rows: Sequence[Any], choices: Choices) -> Recognised | None:
        for series in self.all_series:
            if choices.of in {series.reference, *(f"{FILE}{each.file_id}" for each in series.holdings)}:
                return self._given(series, rows, choices)
        for file in self.waiting_files:
            if choices.of == f"{FILE}{file.pk}" and (known := _known_of(file)):
                found = self._match(known, None, rows).with_choices(choices.columns)
                return Recognised(choices.of, None, found, choices, is_given=True)
        if self._file.state == State.PREVIEW:
            raise LabelwrightError(_("The file that it was to follow is not in the project."))
        return None  # That file has failed, and this one is the first.

    def _likeliest(self, rows: Sequence[Any], choices: Choices, is_first: bool) -> Recognised | None:
        candidates = self._candidates(rows)
        matches = [self._match(each.known, each, rows) for each in candidates]
        if not (places := best(matches)):
            return self._among_waiting(rows, choices) if choices.of else None
        series, found = candidates[places[0]], matches[places[0]].with_choices(choices.columns)
        likeness, importer = found.likeness, self._importer
        is_sure = likeness.is_sure and len(places) == 1
        if (choices.of or choices.mode) and is_first:
            is_harmless = (
                not importer.asks_unless_sure and len(places) == 1 and found.known.mode in {"", Mode.ADD}
            )
            return Recognised(series.reference, series, found, choices, is_asked=not (is_sure or is_harmless))
        is_wanted = choices.of or found.known.mode or (importer.joins_same_rows and likeness.has_same_rows)
        return Recognised(series.reference, series, found, choices) if is_sure and is_wanted else None

    def _candidates(self, rows: Sequence[Any]) -> list[Series]:
        """Only the likeliest few have their rows read. The newest comes first."""
        free = [each for each in reversed(self.offered) if each.reference not in self._taken]
        own = self._importer.row_kind(None).columns(rows)
        headers = set(filter(None, own.values()))

        def merit(series: Series) -> tuple[bool, float, int]:
            known = set(filter(None, (header for each in series.headers.values() for header in each)))
            shared = len(headers & known) / max(len(headers | known), 1)
            return (
                is_like_name(self._file.own_name, series.file_names),
                shared,
                -abs(len(own) - len(series.headers)),
            )

        return free if len(free) <= _MOST_COMPARED else sorted(free, key=merit, reverse=True)[:_MOST_COMPARED]

    def _among_waiting(self, rows: Sequence[Any], choices: Choices) -> Recognised | None:
        for file in self.waiting_files[:_MOST_COMPARED]:
            if (known := _known_of(file)) and (found := self._match(known, None, rows)).likeness.is_alike:
                return Recognised(f"{FILE}{file.pk}", None, found.with_choices(choices.columns), choices)
        return None


def _known_of(file: File) -> Known | None:
    """Of a file that is not imported yet, and will be the first of its source."""
    importer = importer_of(file)
    if not isinstance(importer, LaterImporter) or file.later.get("of", AUTO) not in {AUTO, NEW}:
        return None
    name = digest([file.upload.sha256, file.name, file.options])
    if not _waiting.has_key(name):
        with suppress(LabelwrightError):
            kind, rows = importer.row_kind(None), [each.row for each in islice(importer.items(), MOST_ROWS)]
            headers = kind.columns(rows)
            sketches = sketch({column: [header] for column, header in headers.items()}, kind.fields(rows))
            titles = {column: header for column, header in headers.items() if header}
            _waiting.set(name, Known(str(file), [file.own_name], sketches, titles))
    known: Known | None = _waiting.get(name)
    return known
