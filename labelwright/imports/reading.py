"""The one pass over a file, which numbers its rows and hands them on in chunks."""

import json
from collections import defaultdict

from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.files.errors import Problem
from labelwright.imports import numbers
from labelwright.imports.importer import Importer, NumberedRow, Row
from labelwright.imports.matching import Numbering
from labelwright.imports.models import Chunk, Source, Stage

_MOST_SOURCES = 1000
_CHARACTERS_A_CHUNK = 500_000


def read(importer: Importer) -> None:
    file = importer.file
    with importer.saving():
        file.stage, file.rows = Stage.READING, 0
        file.save(update_fields=["stage"])
    reading = _Reading(importer)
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
    def __init__(self, importer: Importer) -> None:
        self._importer, self._file = importer, importer.file
        self._numberings: dict[Source, Numbering] = {}
        self._step = _("Reading %s") % self._file

    def hand_on(self, rows: list[Row]) -> None:
        importer = self._importer
        self._file.rows += len(rows)
        importer.run.progress(self._step, self._file.rows)
        by_name = defaultdict(list)
        for row in rows:
            by_name[row.source].append(row)
        for name, own in by_name.items():
            source = importer.source(name)
            numbering = self._numbering(source)
            lines, identities, data, _names = zip(*own, strict=True)
            taken = numbering.take(identities, lines)
            numbered = zip(taken, map(numbering.first_new.__le__, taken), lines, data, strict=True)
            if importer.in_parts:
                content = json.dumps(list(numbered), separators=(",", ":"))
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
            for start, content in numbering.new_digests():
                with importer.saving():
                    source.digests.create(start=start, content=content)
            held, lines = numbers.pack(numbering.numbers), numbers.pack(numbering.lines)
            with importer.saving():
                holding = file.holdings.filter(source=source)
                holding.update(size=len(numbering.numbers), packed_numbers=held, packed_lines=lines)
        with importer.saving():
            file.stage = Stage.STORING
            file.save(update_fields=["stage", "rows", "rejected", "problems", "unlisted", "details"])

    def _numbering(self, source: Source) -> Numbering:
        if source not in self._numberings:
            if len(self._numberings) == _MOST_SOURCES:
                raise LabelwrightError(_("It names more than 1,000 sources. A source is a site, not a page."))
            known = source.digests.order_by("start").values_list("content", flat=True)
            self._numberings[source] = Numbering(b"".join(known))
        return self._numberings[source]
