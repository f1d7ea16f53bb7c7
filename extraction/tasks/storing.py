"""What all three kinds of file share: their new records are stored as a set for each source."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from extraction.engine.layouts.layout import Layout
from extraction.engine.table.formats import SourceFormat
from extraction.models import Record, RecordSet, Site, Target, plain_record
from extraction.selectors import things
from extraction.selectors.places import records_at
from extraction.services import files
from extraction.tasks import copies
from extraction.tasks.surveys import Survey
from labelwright.files import records
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.imports.importer import Importer, NumberedRow, Row
from labelwright.imports.models import File, Source
from labelwright.projects.inserting import as_json, insert
from labelwright.values.flags import FlaggedText

_SAMPLES = 4
_SAMPLE_LENGTH = 160


class _Prepared(NamedTuple):
    row: NumberedRow
    record: records.Record
    slots: Sequence[int]
    first_id: int | None


class SetImporter(Importer):
    in_parts = True
    # A file's sites share a chunk's rows, and each site's share costs a dozen queries.
    rows_a_chunk = 3000

    def __init__(self, file: File) -> None:
        super().__init__(file)
        self._layouts: dict[Source, Layout | None] = {}

    def target(self) -> Target:
        if target := Target.objects.filter(project=self.project).first():
            return target
        raise UnreadableFile(_("This project has no target yet. Set one first."))

    @abstractmethod
    def with_problems(self) -> Iterator[records.Record | Problem]:
        """From the top. A record's source is the name that `choose_source` gets."""

    @abstractmethod
    def row(self, record: records.Record) -> Row:
        """Its data is the elements and the labels, as a `Record` keeps them."""

    @abstractmethod
    def name(self, source_name: str) -> str:
        """What the pages call a new source."""

    def as_stored(self, record: records.Record) -> records.Record:
        return record

    def field_units(self) -> dict[str, str]:
        """By key, where the file says them apart from its values."""
        return copies.units(self.file)

    def describe(self, record_set: RecordSet, survey: Survey) -> None:
        """Adds what this kind of file knows of a set, before it is saved."""

    def read(self) -> Iterator[Row | Problem]:
        surveys: dict[Source, Survey] = {}
        chosen = {name: self.file.options.get(name, "") for name in ("decimal", "date_order")}
        units = self.field_units()
        for item in self.with_problems():
            if isinstance(item, Problem):
                yield item
                continue
            source, item = self.source(item.source), self.as_stored(item)
            if source not in surveys:
                surveys[source] = Survey(self.name(item.source), SourceFormat(**chosen, field_units=units))
            surveys[source].add(item)
            yield self.row(item)
        target = self.target()
        for done, (source, survey) in enumerate(surveys.items()):
            self.run.progress(_("Finding the fields in %s") % self.file, done, len(surveys))
            record_set = RecordSet(target=target, file=self.file, source=source, name=survey.name)
            record_set.start, record_set.format = source.last_number + 1, survey.format().to_json()
            self.describe(record_set, survey)
            with self.saving():
                if record_set.new_layout:
                    named = {"target": target, "name": survey.name}
                    record_set.site = Site.objects.get_or_create(source=source, defaults=named)[0]
                    record_set.name = record_set.site.name
                record_set.save()

    def prepare(self, source: Source, rows: list[NumberedRow]) -> list[_Prepared]:
        """Known records too, as they show how this file writes its values."""
        if source not in self._layouts:
            stored = self.file.record_sets.filter(source=source).values_list("new_layout", flat=True).first()
            self._layouts[source] = Layout.from_json(stored) if stored else None
        layout, plain = self._layouts[source], [plain_record(row.data[0], row.line) for row in rows]
        slots = layout.assign(plain) if layout else [()] * len(rows)
        firsts = records_at(source, sorted(row.first_number for row in rows if row.first_number))
        first_ids = {0: None} | {number: record.pk for number, record in firsts}
        return [
            _Prepared(row, record, own, first_ids[row.first_number])
            for row, record, own in zip(rows, plain, slots, strict=True)
        ]

    def store(self, source: Source, rows: list[_Prepared]) -> None:
        record_set = self.file.record_sets.defer("new_layout").get(source=source)
        new = [each for each in rows if each.row.number >= record_set.start]
        insert(
            Record,
            ["record_set_id", "number", "line", "first_id", "elements", "labels", "slots"],
            (
                (
                    record_set.pk,
                    row.number - record_set.start,
                    row.line,
                    first_id,
                    *map(as_json, (*row.data, slots)),
                )
                for row, _record, slots, first_id in new
            ),
        )
        record_set.total += len(new)
        if record_set.site_id:
            _tally(record_set, new)
            written = SourceFormat.from_json(record_set.format)
            written.add_unnamed((each.record for each in rows), (each.slots for each in rows))
            record_set.format = written.to_json()
        record_set.save(update_fields=["total", "counts", "samples", "format"])

    def discard(self, source: Source) -> None:
        own = self.file.record_sets.filter(source=source)
        self.delete(Record.objects.filter(record_set__in=own))
        self.delete(own)
        self.delete(Site.objects.filter(source=source, record_sets=None))

    def needs(self) -> Sequence[str]:
        return [things.TARGET, *things.columns(self.file.details.get("columns", []))]

    def changed(self, user: User) -> None:
        files.recount(self.target(), user, self.file)


def elements_of(record: records.Record) -> list[tuple[str, str, str]]:
    return [(text, path, key) for text, _label, path, key in record.elements]


def table_row(source: str, line: int, keys: Sequence[str], cells: Sequence[str]) -> records.Record | Problem:
    """A table's cell has no path, so a flagged one keeps its note there."""
    elements = tuple(
        records.Element(cell, None, cell.note if isinstance(cell, FlaggedText) else "", key)
        for key, cell in zip(keys, cells, strict=True)
        if cell.strip()
    )
    if elements:
        return records.Record(source, elements, line, in_table=True)
    return Problem(line, _("The row is empty."), rejected=True)


def _tally(record_set: RecordSet, new: list[_Prepared]) -> None:
    counts, samples = Counter(dict(record_set.counts)), defaultdict(list, record_set.samples)
    counts.update(slot for each in new for slot in set(each.slots))
    for _row, record, slots, _first_id in new:
        for (text, _label, _path, _key), slot in zip(record.elements, slots, strict=True):
            if len(samples[slot]) < _SAMPLES and text[:_SAMPLE_LENGTH] not in samples[slot]:
                samples[slot].append(text[:_SAMPLE_LENGTH])
    record_set.counts, record_set.samples = list(counts.items()), list(samples.items())
