"""Turns a surveyed intake's parcels into records, each element in a slot of its site, and makes it live."""

from collections import Counter, defaultdict
from itertools import groupby

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from extraction.engine.layouts.layout import UNPLACED, Layout
from extraction.engine.table.formats import SourceFormat
from extraction.models import Batch, Intake, Parcel, Record, Site, State
from extraction.services import jobs, sources
from labelwright.jobs.running import Run

_SAMPLES = 4
_SAMPLE_LENGTH = 160


def store(run: Run, intake: Intake, parcel_ids: list[int]) -> None:
    """A parcel goes as its records come, in one transaction, so any worker may do this, and again."""
    left = Parcel.objects.filter(pk__in=parcel_ids).order_by("batch_id", "start")
    done, step = len(parcel_ids) - left.count(), _("Storing %s") % intake.name
    for batch_id, own in groupby(left.values_list("batch_id", "id"), lambda pair: pair[0]):
        stored = Batch.objects.filter(pk=batch_id).values_list("new_layout", flat=True).first()
        layout = Layout.from_json(stored) if stored else None
        for _batch_id, parcel_id in own:
            run.progress(step, done, len(parcel_ids))
            done += 1
            if parcel := Parcel.objects.filter(pk=parcel_id).first():
                rows = _unpacked(parcel, layout)
                with jobs.importing(run, intake):
                    if Parcel.objects.filter(pk=parcel_id).delete()[0]:
                        Record.objects.bulk_create(rows)
                        if layout:
                            _tally(batch_id, rows)


def _unpacked(parcel: Parcel, layout: Layout | None) -> list[Record]:
    rows = [
        Record(batch_id=parcel.batch_id, number=at, line=line, digest=mark, elements=elements, labels=labels)
        for at, (line, mark, elements, labels) in enumerate(parcel.records, parcel.start)
    ]
    if layout:
        for row, slots in zip(rows, layout.assign([row.plain() for row in rows]), strict=True):
            row.slots = slots
    return rows


def _tally(batch_id: int, rows: list[Record]) -> None:
    batch = Batch.objects.select_for_update(no_key=True).only("counts", "samples", "format").get(pk=batch_id)
    counts, samples = Counter(dict(batch.counts)), defaultdict(list, batch.samples)
    for row in rows:
        counts.update(set(row.slots))
        for (text, _path, _key), slot in zip(row.elements, row.slots, strict=True):
            if len(samples[slot]) < _SAMPLES and text[:_SAMPLE_LENGTH] not in samples[slot]:
                samples[slot].append(text[:_SAMPLE_LENGTH])
    batch.counts, batch.samples = list(counts.items()), list(samples.items())
    written = SourceFormat.from_json(batch.format)
    written.add_unnamed((row.plain() for row in rows), (row.slots for row in rows))
    batch.format = written.to_json()
    batch.save(update_fields=["counts", "samples", "format"])


def make_live(run: Run, intake: Intake) -> None:
    """All its batches together, so that an intake is whole or absent."""
    with jobs.importing(run, intake, locked=True):
        if not intake.target.intakes.filter(pk=intake.pk, surveyed=True).exists():
            raise jobs.Withdrawn  # And restored since.
        batches = list(intake.batches.select_related("site").defer("site__layout").order_by("id"))
        for batch in batches:
            if batch.site:
                Site.objects.filter(pk=batch.site.pk).update(layout=batch.new_layout)
                _inherit_format(batch, batch.site)
                intake.problems += _join_approval(batch, batch.site)
            batch.live, batch.new_layout = True, {}
            batch.save()
        sources.settle_sites(intake.target)
        intake.state, intake.kept = State.DONE, sum(batch.size for batch in batches)
        intake.save()


def _inherit_format(batch: Batch, site: Site) -> None:
    if last := site.batches.filter(live=True).order_by("id").last():
        written = SourceFormat.from_json(batch.format)
        written.inherit(SourceFormat.from_json(last.format))
        batch.format = written.to_json()


def _join_approval(batch: Batch, site: Site) -> list[str]:
    """A batch that fits an approved site is mapped as that was. Returns what the user should be told."""
    last = site.batches.filter(live=True).order_by("id").last()
    if batch.changes or not last or not last.approval:
        return []
    batch.approval = last.approval
    notes = [_("%s is approved and its layout is the same, so the rows are in the table.") % site.name]
    if new := dict(batch.counts).keys() - last.approval.columns.keys() - {UNPLACED}:
        text = ngettext(
            "%d rare field is new, and is left out until you reopen the site.",
            "%d rare fields are new, and are left out until you reopen the site.",
            len(new),
        )
        notes.append(text % len(new))
    return notes
