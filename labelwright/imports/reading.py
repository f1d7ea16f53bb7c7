"""The pass over a file that numbers its rows and hands them on in chunks."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from django.db.models import Max
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.files.errors import Problem
from labelwright.imports import numbers
from labelwright.imports.importer import Importer, NumberedRow, Row
from labelwright.imports.later import comparisons
from labelwright.imports.later.importer import LaterImporter
from labelwright.imports.later.stored_rows import name_of
from labelwright.imports.matching import Numbering, SameRows, in_blocks
from labelwright.imports.models import Chunk, Holding, Source, Stage
from labelwright.later_files import digests
from labelwright.later_files.types import Mode
from labelwright.projects.inserting import as_json

_CHARACTERS_A_CHUNK = 500_000


def read(importer: Importer) -> None:
    file = importer.file
    with importer.saving():
        file.stage, file.rows = Stage.READING, 0
        file.save(update_fields=["stage"])
    compared = comparisons.before_import(importer) if isinstance(importer, LaterImporter) else {}
    reading = _Reading(importer, compared)
    held: list[Row] = []
    characters, most = 0, importer.rows_a_chunk
    for item in importer.read():
        if isinstance(item, Problem):
            if not item.doubt:
                importer.problems.add(item.line, item.message, rejected=item.rejected)
            elif not file.options.get(item.doubt.option):
                raise LabelwrightError(_("%s Preview it again, and choose there.") % item.doubt)
            continue
        held.append(item)
        characters += len(item.identity)
        if len(held) == most or characters > _CHARACTERS_A_CHUNK:
            reading.hand_on(held)
            held, characters = [], 0
    reading.hand_on(held)
    reading.end()


class _Reading:
    def __init__(self, importer: Importer, compared: comparisons.Compared) -> None:
        self._importer, self._file, self._compared = importer, importer.file, compared
        self._numberings: dict[Source, Numbering] = {}
        self._same_rows: dict[Source, SameRows] = {}
        self._step, self._characters = _("Reading %s") % self._file, 0

    def hand_on(self, rows: list[Row]) -> None:
        importer = self._importer
        self._file.rows += len(rows)
        self._characters += sum(len(row.identity) for row in rows)
        importer.run.progress(self._step, self._file.rows)
        by_name = defaultdict(list)
        for row in rows:
            by_name[row.source].append(row)
        for name, own in by_name.items():
            source = importer.source(name)
            numbering = self._numbering(source)
            lines, identities, data, _names, _known = zip(*own, strict=True)
            packed = digests.of_texts(identities)
            known, ids = self._known(source, own, packed)
            taken = numbering.take(packed, known, lines)
            numbered = zip(taken, (known == 0).tolist(), lines, data, ids.tolist(), strict=True)
            if importer.in_parts:
                content = as_json(list(numbered))
                with importer.saving():
                    Chunk.objects.create(file=self._file, source=source, size=len(own), rows=content)
            else:
                prepared = importer.prepare(source, list(map(NumberedRow._make, numbered)))
                with importer.saving():
                    importer.store(source, prepared)

    def end(self) -> None:
        importer, file, problems = self._importer, self._file, self._importer.problems
        file.problems = [
            {"line": each.line, "message": each.message, "rejected": each.rejected} for each in problems
        ]
        file.rejected, file.unlisted = problems.rejected, problems.unlisted
        if not file.rows:
            first = next((problem for problem in problems if problem.rejected), None)
            raise LabelwrightError(
                _("No row could be read; %(problem)s") % {"problem": first}
                if first
                else _("The file has no rows that could be read.")
            )
        for source, numbering in self._numberings.items():
            holding = self._holding(source, numbering)
            for columns, blocks in [("", numbering.new_digests()), *self._keys(holding.name, numbering)]:
                for start, content in blocks:
                    with importer.saving():
                        source.digests.create(columns=columns, start=start, content=content)
            with importer.saving():
                holding.save()
        with importer.saving():
            file.stage, file.row_length = Stage.STORING, self._characters // file.rows
            counts = ["rows", "row_length", "rejected", "unlisted"]
            file.save(update_fields=["stage", *counts, "problems", "details", "comparison"])

    def _known(self, source: Source, rows: list[Row], packed: bytes) -> tuple[np.ndarray, np.ndarray]:
        """The number of each row that is stored already, and the id of each that is a new version."""
        if rows[0].source in self._compared:
            outcome, start = self._compared[rows[0].source][2].outcome, len(self._numberings[source].numbers)
            known, ids = (each[start : start + len(rows)] for each in (outcome.numbers, outcome.ids))
            return known, np.where(known == 0, ids, 0)
        if rows[0].known is not None:
            return np.array([row.known for row in rows]), np.zeros(len(rows), int)
        if source not in self._same_rows:
            stored = source.digests.filter(columns="").order_by("start").values_list("content", flat=True)
            self._same_rows[source] = SameRows(b"".join(stored))
        return self._same_rows[source].find(packed), np.zeros(len(rows), int)

    def _keys(self, name: str, numbering: Numbering) -> Iterator[tuple[str, Iterator[tuple[int, bytes]]]]:
        """The digests of the new rows' likeliest key, and their `Digests.columns`."""
        keys = self._importer.key_digests.get(name) if isinstance(self._importer, LaterImporter) else None
        if keys and keys.column:
            new = digests.as_array(keys.packed())[np.array(numbering.numbers) >= numbering.first_new]
            yield name_of([keys.column]), in_blocks(numbering.first_new, new.tobytes())

    def _holding(self, source: Source, numbering: Numbering) -> Holding:
        holding = self._file.holdings.get(source=source)
        holding.size, holding.packed_numbers = len(numbering.numbers), numbers.pack(numbering.numbers)
        holding.packed_lines, holding.series = numbers.pack(numbering.lines), self._importer.new_series()
        holding.turn = source.holdings.aggregate(last=Max("turn"))["last"] + 1
        if holding.name in self._compared:
            series, found, later = self._compared[holding.name]
            holding.is_later, holding.series = True, series.number
            holding.columns = list(later.stored_columns().items())
            if found.choices.mode or later.mode == found.match.known.mode:
                holding.mode, holding.key = later.mode, [] if later.mode == Mode.ADD else later.key
            is_version = (later.outcome.numbers == 0) & (later.outcome.ids > 0)
            holding.packed_versions = numbers.pack(np.array(numbering.numbers)[is_version].tolist())
            holding.packed_ids = numbers.pack(later.outcome.ids[is_version].tolist())
        if old := source.holdings.filter(file=self._file.replaces_id).first():
            holding.turn, holding.series, holding.mode, holding.key = old.turn, old.series, old.mode, old.key
        return holding

    def _numbering(self, source: Source) -> Numbering:
        if source not in self._numberings:
            source.refresh_from_db()
            self._numberings[source] = Numbering(source.last_number)
        return self._numberings[source]
