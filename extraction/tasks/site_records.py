"""A file of records to map. A later one of an approved site joins its mapping, as far as that is proved."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from django.utils.translation import gettext_lazy as _

from extraction.engine.identities import identity
from extraction.engine.later.record_rows import RecordRows, fields_of
from extraction.engine.layouts.layout import UNPLACED, Layout
from extraction.engine.table.formats import SourceFormat, field_name
from extraction.models import Approval, RecordSet, Site
from extraction.selectors.places import records_at
from extraction.services import decisions, jobs
from extraction.tasks.importers import BY_FILE, CHOSEN, NamedSources
from extraction.tasks.storing import elements_of
from extraction.tasks.surveys import Survey
from labelwright.files import limits
from labelwright.files.records import Record
from labelwright.imports import matching
from labelwright.imports.importer import Preview, Row
from labelwright.imports.later.importer import Described, Item, LaterImporter
from labelwright.imports.models import Holding, Source, State
from labelwright.later_files.types import Fields, header_in

_RECORDS_FOR_COLUMNS = 200
# A smaller file is imported in less than a second.
_LARGE_FILE_BYTES = 2_000_000


class RecordsImporter(NamedSources, LaterImporter):
    asks_unless_sure = True
    if_unproved = _("Its rows will wait until you approve the site again.")
    _new_sites = 0

    def row(self, record: Record) -> Row:
        if record.labelled:
            self.file.details["unused_labels"] = True
        elements = elements_of(record)
        return Row(record.line, identity(elements), (elements, ()), record.source)

    def known_source(self, source_name: str) -> Source | None:
        if source_name in self.later:
            return self.later[source_name][0]
        if source_name.startswith(CHOSEN):
            site = self.target().sites.filter(name=self.name(source_name), live=True).first()
            if site and not self.earlier_source(source_name):
                return site.source
        if found := super().known_source(source_name):
            return found
        from_recipe = (
            self.target().sites.filter(name=self.name(source_name), source__recipes__isnull=False).first()
        )
        return from_recipe.source if from_recipe and self.is_named(source_name) else None

    def choose_source(self, name: str) -> Source:
        if known := self.known_source(name):
            return known
        self._new_sites += 1
        limits.SOURCES.check(self._live_sites + self._new_sites, str(_("With this, the project")))
        if self._new_sites == 1 and self.file.upload.size > _LARGE_FILE_BYTES:
            jobs.start_early(self.target(), self.run.user)
        return Source.objects.create(project=self.project)

    @cached_property
    def _live_sites(self) -> int:
        return self.target().sites.filter(live=True).count()

    def preview(self) -> Preview:
        found, live = super().preview(), self.target().sites.filter(live=True)
        names = list(live.order_by("name").values_list("name", flat=True))
        found.form.fields["source"].widget.attrs["list"] = f"sites-{self.file.pk}"
        shown: dict[str, Any] = {"site_names": names, "selector": self._page and self._page.selector}
        if records := found.context["records"]:
            source, name = self.known_source(records[0].source), self.name(records[0].source)
            site = source and live.filter(source=source).first()
            others = live.exclude(source__holdings__file=self.file.replaces) if self.file.replaces else live
            shown |= {"site": site, "name": name, "is_taken": others.filter(name=name).exists()}
        found.context = {**found.context, **shown}
        return found

    def items(self) -> Iterator[Item]:
        return (
            Item(each.source, each.line, each) for each in self.with_problems() if isinstance(each, Record)
        )

    def row_kind(self, source: Source | None) -> RecordRows:
        stored = (
            Site.objects.filter(source=source).values_list("layout", flat=True).first() if source else None
        )
        return RecordRows(Layout.from_json(stored) if stored else None)

    def stored_fields(self, source: Source, numbers: Sequence[int]) -> Iterator[tuple[int, Fields]]:
        return ((number, fields_of(each.plain(), each.slots)) for number, each in records_at(source, numbers))

    def stored_columns(self, holding: Holding) -> dict[str, str]:
        numbers = matching.as_array(holding.packed_numbers)
        some = sorted(numbers[:: len(numbers) // _RECORDS_FOR_COLUMNS + 1].tolist())
        records = [each.plain() for _number, each in records_at(holding.source, some)]
        in_order = tuple(holding.file.details.get("keys", {}).get(holding.name, ()))
        return self.row_kind(holding.source).columns([Record("", (), columns=in_order), *records])

    def described(self, source: Source) -> Described:
        site, columns = source.site, {column.pk: column for column in self.target().columns()}
        slots = Layout.from_json(site.layout).slots if site.layout else []
        approval = site.approvals.order_by("pk").last()
        mapped = {
            slot: columns[pk] for slot, pk in (approval.columns if approval else {}).items() if pk in columns
        }
        names = [field_name(slot.key, number) for number, slot in enumerate(slots)]
        titles = {
            name: header_in(slot.name) or (mapped[number].name if number in mapped else name)
            for number, (name, slot) in enumerate(zip(names, slots, strict=True))
        }
        return Described(
            titles, {names[slot]: column.plain() for slot, column in mapped.items() if slot >= 0}
        )

    @cached_property
    def source_names(self) -> dict[int, str]:
        return dict(self.target().sites.values_list("source", "name"))

    def named_source(self, name: str) -> Source | None:
        return self.known_source(name)

    def is_named(self, name: str) -> bool:
        return not name.startswith(BY_FILE)

    def has_one_source(self, first: Item) -> bool:
        return first.row.in_table and first.source == BY_FILE

    def as_stored(self, record: Record) -> Record:
        if record.columns and record.source not in self.file.details.setdefault("keys", {}):
            self.file.details["keys"][record.source] = record.columns
        arranged: Record = self.arranged(record.source, [record])[0]
        return arranged

    def describe(self, record_set: RecordSet, survey: Survey) -> None:
        match = next(
            (later.match for source, later in self.later.values() if source == record_set.source), None
        )
        layout, review = survey.layout(Site.objects.filter(source=record_set.source).first(), match)
        record_set.new_layout, record_set.changes = layout.to_json(), review.changes
        record_set.needs_look = review.is_proved and bool(review.changes)

    def finish(self) -> None:
        self.file.details |= {"approved": [], "to_look_at": []}
        for record_set in self.file.record_sets.order_by("id"):
            Site.objects.filter(source=record_set.source_id).update(layout=record_set.new_layout)
            others = (
                RecordSet.objects.filter(site=record_set.site_id).exclude(pk=record_set.pk).order_by("id")
            )
            from_recipe = Approval.objects.filter(site=record_set.site_id, recipe__isnull=False).first()
            last = others.filter(file__state=State.PRESENT).last()
            if earlier := last.format if last else from_recipe and (from_recipe.recipe or {})["format"]:
                written = SourceFormat.from_json(record_set.format)
                written.inherit(SourceFormat.from_json(earlier))
                record_set.format = written.to_json()
            # The sizes are still those from before, so a reading that this one replaces counts.
            last = others.filter(size__gt=0).last()
            self._join_approval(record_set, last.approval if last else from_recipe)
            decisions.carry_corrections(record_set)
            record_set.new_layout = {}
            record_set.save()

    def _join_approval(self, record_set: RecordSet, approval: Approval | None) -> None:
        """Records that fit an approved site are mapped as that was."""
        is_proved = record_set.needs_look or not record_set.changes
        if not (record_set.total and is_proved and approval):
            record_set.needs_look = False
            return
        record_set.approval, slots = approval, record_set.new_layout["slots"]
        new_fields = dict(record_set.counts).keys() - approval.columns.keys() - {UNPLACED}
        record_set.needs_look |= any(slots[slot]["key"] for slot in new_fields)
        if record_set.needs_look:
            self.file.details["to_look_at"].append(record_set.name)
        else:
            self.file.details["approved"].append([record_set.name, len(new_fields)])
