"""Takes files one after another, as the app would, and gives the finished table."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from pkgutil import resolve_name
from typing import Any, BinaryIO

from labelwright.errors import LabelwrightError
from labelwright.files.errors import Doubt, Problems, UnreadableFile, unlisted_in_words
from labelwright.later_files import drift
from labelwright.later_files.later_file import LaterFile
from labelwright.later_files.reading_choices import inherited
from labelwright.later_files.sketches import MOST_ROWS, sampled, sketch
from labelwright.later_files.sources import Match, best, match
from labelwright.later_files.types import Mode
from labelwright.progress import Progress, silent
from labelwright.recipes import recipe as recipes
from labelwright.recipes.applier import BaseApplier, Read, Source, Taken
from labelwright.recipes.finished import Finished
from labelwright.translation import gettext as _

_MOST_TRIED = 4
_LINES_LISTED = 10


@dataclass(frozen=True)
class Options:
    """What is left empty is as the recipe has it."""

    #: The name of the recipe's source that the files are of.
    source: str = ""
    mode: str = ""
    key: Sequence[str] = ()
    #: Rows that no approved mapping covers are mapped by the model.
    suggested: bool = False
    reading: Mapping[str, Any] = field(default_factory=dict)


class InDoubt(LabelwrightError):
    def __init__(self, name: str, doubts: Mapping[str, Doubt]) -> None:
        super().__init__(f"{name}: {' '.join(map(str, doubts.values()))}")
        self.doubts = doubts


def applier_of(
    recipe: recipes.Recipe, progress: Progress = silent, *, suggested: bool = False
) -> BaseApplier:
    """Raises UnreadableRecipe unless all of it is sound."""
    cls = resolve_name(f"{recipe.workflow}.engine.recipe:Applier")
    with recipes.reading():
        applier: BaseApplier = cls(recipe, progress, suggested=suggested)
    return applier


class Applying:
    def __init__(self, recipe: recipes.Recipe, options: Options, progress: Progress = silent) -> None:
        self._applier = applier_of(recipe, progress, suggested=options.suggested)
        self._options, self._seen = options, set[bytes]()
        #: Of lines that were set aside as no rows, or read with a warning.
        self.remarks: list[str] = []
        named = (each for each in self._applier.sources if each.known.name == options.source)
        self._given = next(named, None)
        if options.source and not self._given:
            names = ", ".join(f"“{each.known.name}”" for each in self._applier.sources)
            raise LabelwrightError(
                _("The recipe has no source “%(name)s”. It has %(names)s.")
                % {"name": options.source, "names": names}
            )

    def add(self, stream: BinaryIO, path: str) -> None:
        """The oldest file first. One that has come before adds nothing."""
        digest = hashlib.sha256(stream.read()).digest()
        if digest in self._seen:
            return
        self._seen.add(digest)
        read, choices = self._read(stream, path)
        if read.doubts:
            raise InDoubt(path, read.doubts)
        if not read.rows:
            raise UnreadableFile(_("The file has no rows that could be read."))
        for problem in read.problems:
            # A title above the table comes each month, and must not set a scheduled job's status.
            (self._applier.notes if problem.rejected else self.remarks).append(f"{path}: {problem}")
        if isinstance(read.problems, Problems) and (count := read.problems.unlisted):
            self.remarks.append(f"{path}: {unlisted_in_words(count)}")
        taken: set[Source] = set()
        for name, numbered in read.rows.items():
            rows = [row for _line, row in numbered]
            source = self._recognise(path, name, read, taken) or self._applier.unknown(path, name, rows)
            if source:
                taken.add(source)
                self._take(path, source, read, name, choices)

    def finished(self) -> Finished:
        return Finished(self._applier.table(), self._applier.notes)

    def _read(self, stream: BinaryIO, path: str) -> tuple[Read, Mapping[str, Any]]:
        """As a source's last file was read, if that makes it no less like that source."""
        own, failure, plain = self._options.reading, None, None
        try:
            plain = self._read_with(stream, path, own)
        except UnreadableFile as error:
            failure = error
        sources = [self._given] if self._given else self._applier.sources
        earlier = [(each, inherited(each.known.reading, plain.doubts if plain else {})) for each in sources]
        for choices in list({str(each): each for _source, each in earlier if each}.values())[:_MOST_TRIED]:
            try:
                read = self._read_with(stream, path, {**choices, **own})
            except UnreadableFile:
                continue
            for source in (each for each, theirs in earlier if theirs == choices and read.rows):
                found = self._match(path, source, read).likeness
                if (found.is_alike or self._given) and not (
                    plain and plain.rows and self._match(path, source, plain).likeness > found
                ):
                    return read, {**choices, **own}
        if plain is None:
            raise UnreadableFile(str(failure))
        return plain, own

    def _read_with(self, stream: BinaryIO, path: str, choices: Mapping[str, Any]) -> Read:
        stream.seek(0)
        return self._applier.read(stream, path, choices)

    def _match(self, path: str, source: Source, read: Read, name: str | None = None) -> Match:
        numbered = next(iter(read.rows.values())) if name is None else read.rows[name]
        rows = [row for _line, row in numbered[:MOST_ROWS]]
        return match(source.known, self._applier.row_kind(source, read), rows, _title(path, read))

    def _recognise(self, path: str, name: str, read: Read, taken: set[Source]) -> Source | None:
        free = [each for each in self._applier.sources if each not in taken]
        if own := self._applier.own_name(name):
            return next((each for each in free if each.known.name == own), None)
        if self._given in free:
            return self._given
        matches = [self._match(path, each, read, name) for each in free]
        places = best(matches)
        if len(places) != 1:
            return None
        found = matches[places[0]]
        is_harmless = not self._applier.asks_unless_sure and found.known.mode in {"", Mode.ADD}
        return free[places[0]] if found.likeness.is_sure or is_harmless else None

    def _take(self, path: str, source: Source, read: Read, name: str, choices: Mapping[str, Any]) -> None:
        applier, (lines, rows) = self._applier, zip(*read.rows[name], strict=True)
        found = self._match(path, source, read, name)
        mode = found.mode(self._options.mode, is_given=source is self._given or bool(applier.own_name(name)))
        key = found.known.columns(self._options.key) or found.known.key
        if source.known.sketches and (problem := found.key_problem(mode, key)):
            raise LabelwrightError(f"{path}: {problem}")
        source.memory.begin(found.kind, source.series)
        later = LaterFile(found, source.memory, mode, key)
        if not applier.admits(path, source, later):
            return
        later.add(rows)
        arranged = list(map(later.arrange, rows))
        self._tell(path, source, later, lines)
        numbers = source.memory.add(later, arranged)
        applier.take(Taken(path, _title(path, read), source, later, lines, arranged, numbers, choices))
        headers = {each.name: each.headers for each in source.known.sketches}
        headers = {own: [*headers.get(own, []), header] for own, header in later.stored_columns().items()} | {
            own: known for own, known in headers.items() if own not in later.stored_columns()
        }
        sample = applier.row_kind(source, read).fields([arranged[place] for place in sampled(len(arranged))])
        names = [*source.known.file_names, _title(path, read)]
        source.known = replace(
            source.known, sketches=sketch(headers, sample, applier.rules(source)), file_names=names
        )

    def _tell(self, path: str, source: Source, later: LaterFile, lines: Sequence[int]) -> None:
        doubled, keyless = (
            ", ".join(
                [*(str(lines[place]) for place in each[:_LINES_LISTED]), *["…"] * (len(each) > _LINES_LISTED)]
            )
            for each in (later.outcome.doubled, later.outcome.keyless)
        )
        if doubled:
            self._applier.note(path, _("These lines share their key with another row: %s.") % doubled)
        if keyless:
            self._applier.note(path, _("These lines have no key: %s.") % keyless)
        for each in later.drifts(self._applier.rules(source)):
            self._applier.note(path, drift.in_words(each))


def _title(path: str, read: Read) -> str:
    """As the app calls a file."""
    return f"{PurePath(path).name} – {read.sheet}" if read.sheet else PurePath(path).name
