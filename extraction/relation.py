"""The finished table, as relations: the target's own rows, then those of each approved site."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

from django.contrib.humanize.templatetags.humanize import intcomma
from django.db.models import Sum
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from extraction.engine.table.rows import with_key_flagged
from extraction.models import Finding, Kind, Record, RecordSet, Target
from extraction.selectors import findings
from extraction.selectors.rows import MappedRecord, RowBuilder, in_order, with_files
from extraction.selectors.sites import SiteStatus, of_sites
from labelwright.files.writers import Column
from labelwright.files.writers.columns import with_flags
from labelwright.relations.relation import Origin, Relation, Row
from labelwright.values.flags import Cell, flags_text
from labelwright.values.types import ColumnType


class WholeTable(Relation):
    key = "table"
    has_flags = True

    def __init__(self, target: Target, min_confidence: float | None = 0) -> None:
        """Open sites count too, as suggested, if they are this confident; with None, none of them do."""
        self.name, self.description = self._captions(target)
        self._min_confidence = min_confidence
        self.url = reverse("extraction:sites", args=[target.project_id])
        self._target = target

    @cached_property
    def builder(self) -> RowBuilder:
        return RowBuilder(self._target)

    @cached_property
    def record_sets(self) -> list[RecordSet]:
        listed = with_files(self._target.record_sets().exclude(file__kind=Kind.LABELLED)).defer(
            "counts", "samples"
        )
        wanted = (b for b in listed if not b.site_id or b.approval_id or b.site_id in self._open_sites)
        return sorted(wanted, key=lambda record_set: bool(record_set.site_id))

    @cached_property
    def _open_sites(self) -> dict[int | None, SiteStatus]:
        if self._min_confidence is None:
            return {}
        suggested = (s for s in of_sites(self._target) if s.pending and s.is_suggested)
        return {s.site.pk: s for s in suggested if s.confidence >= self._min_confidence}

    def narrowed(self, min_confidence: float | None) -> Self:
        return type(self)(self._target, min_confidence)

    def columns(self) -> list[Column]:
        return with_flags([Column(column.name, ColumnType(column.type)) for column in self.builder.columns])

    def count(self) -> int:
        return sum(record_set.row_count for record_set in self.record_sets)

    def mapped(self, start: int = 0, stop: int | None = None) -> Iterator[MappedRecord]:
        mappings = {site_id: status.mapping() for site_id, status in self._open_sites.items()}
        for stored in in_order(self.record_sets, start, stop):
            yield from self.builder.build(stored, mappings)

    def found(self, wanted: Sequence[Finding]) -> list[MappedRecord]:
        record_sets = {record_set.pk: record_set for record_set in self.record_sets}
        stored = Record.objects.in_bulk([finding.record_id for finding in wanted])
        listed = [stored[finding.record_id] for finding in wanted if finding.record_set_id in record_sets]
        for record in listed:
            record.record_set = record_sets[record.record_set_id]
        return self.builder.build(listed)

    def rows(self, start: int = 0, stop: int | None = None) -> Iterator[Row]:
        key_places = [place for place, column in enumerate(self.builder.columns) if column.key]
        repeated = findings.repeated_keys(self._target) if key_places else set()
        for mapped in self.mapped(start, stop):
            cells = (
                with_key_flagged(mapped.cells, key_places) if mapped.record.pk in repeated else mapped.cells
            )
            yield self._row(cells, self._origin(mapped.record))

    def other_downloads(self) -> list[tuple[str, str]]:
        return [(_("Labelled records"), reverse("extraction:labelled", args=[self._target.project_id]))]

    def _captions(self, target: Target) -> tuple[str, str]:
        return target.name, _("The target's own rows, then those of each approved site.")

    def _origin(self, record: Record) -> Origin:
        record_set = record.record_set
        identity = str(record.elements)
        if record_set.site_id and not record_set.approval:
            confidence = self._open_sites[record_set.site_id].confidence
            return Origin(record.origin, reviewed=False, confidence=confidence, identity=identity)
        return Origin(
            record.origin,
            approver=record_set.approval.created_by.username if record_set.approval else "",
            identity=identity,
            remote_table=record_set.file.options.get("remote_table", ""),
        )

    def remark(self) -> str:
        waiting = self._target.open_sets()
        count = waiting.aggregate(records=Sum("size", default=0))["records"]
        text = ngettext("%s record is not approved yet.", "%s records are not approved yet.", count)
        return text % intcomma(count) if count else ""

    def _row(self, cells: list[Cell], origin: Origin) -> Row:
        flagged = [place for place, cell in enumerate(cells) if cell.flag]
        flags = flags_text((self.builder.columns[place].name, cells[place]) for place in flagged)
        raw = {place: cells[place].raw for place in flagged}
        return Row([*(cell.value for cell in cells), flags], origin, flagged=raw)


class NewRows(WholeTable):
    key = "new-rows"

    def _captions(self, target: Target) -> tuple[str, str]:
        return _("%s (new rows)") % target.name, _("Only the sites' rows, to add to a table that you have.")

    @cached_property
    def record_sets(self) -> list[RecordSet]:
        return [record_set for record_set in super().record_sets if record_set.site_id]


class RawText(WholeTable):
    key = "raw-text"
    has_flags = False

    def _captions(self, target: Target) -> tuple[str, str]:
        return _("%s (raw text)") % target.name, _("Each cell as its site wrote it, captions and all.")

    def columns(self) -> list[Column]:
        return [Column(column.name) for column in self.builder.columns]

    def _row(self, cells: list[Cell], origin: Origin) -> Row:
        return Row([cell.raw or None for cell in cells], origin)
