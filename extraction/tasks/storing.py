"""Turns a surveyed intake's parcels into records, each element in a slot of its site, and makes it live."""

from collections import Counter, defaultdict
from itertools import groupby

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from extraction.engine.layouts.layout import UNPLACED, Layout
from extraction.engine.table.formats import SourceFormat
from extraction.models import RecordSet, Intake, Parcel, Record, Site, State
from extraction.services import jobs, sources
from labelwright.jobs.running import Run

_SAMPLES = 4
_SAMPLE_LENGTH = 160


def store(run: Run, intake: Intake, parcel_ids: list[int]) -> None:
    """A parcel goes as its records come, in one transaction, so any worker may do this, and again."""
    left = Parcel.objects.filter(pk__in=parcel_ids).order_by("record_set_id", "start")
    done, step = len(parcel_ids) - left.count(), _("Storing %s") % intake.name
    for record_set_id, own in groupby(left.values_list("record_set_id", "id"), lambda pair: pair[0]):
        stored = RecordSet.objects.filter(pk=record_set_id).values_list("new_layout", flat=True).first()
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
                            _tally(record_set_id, rows)


def _unpacked(parcel: Parcel, layout: Layout | None) -> list[Record]:
    rows = [
        Record(
            record_set_id=parcel.record_set_id,
            number=at,
            line=line,
            digest=mark,
            elements=elements,
            labels=labels,
        )
        for at, (line, mark, elements, labels) in enumerate(parcel.records, parcel.start)
    ]
    if layout:
        for row, slots in zip(rows, layout.assign([row.plain() for row in rows]), strict=True):
            row.slots = slots
    return rows


def _tally(record_set_id: int, rows: list[Record]) -> None:
    record_set = (
        RecordSet.objects.select_for_update(no_key=True)
        .only("counts", "samples", "format")
        .get(pk=record_set_id)
    )
    counts, samples = Counter(dict(record_set.counts)), defaultdict(list, record_set.samples)
    for row in rows:
        counts.update(set(row.slots))
        for (text, _path, _key), slot in zip(row.elements, row.slots, strict=True):
            if len(samples[slot]) < _SAMPLES and text[:_SAMPLE_LENGTH] not in samples[slot]:
                samples[slot].append(text[:_SAMPLE_LENGTH])
    record_set.counts, record_set.samples = list(counts.items()), list(samples.items())
    written = SourceFormat.from_json(record_set.format)
    written.add_unnamed((row.plain() for row in rows), (row.slots for row in rows))
    record_set.format = written.to_json()
    record_set.save(update_fields=["counts", "samples", "format"])


def make_live(run: Run, intake: Intake) -> None:
    """All its record_sets together, so that an intake is whole or absent."""
    with jobs.importing(run, intake, locked=True):
        if not intake.target.intakes.filter(pk=intake.pk, surveyed=True).exists():
            raise jobs.Withdrawn  # And restored since.
        record_sets = list(intake.record_sets.select_related("site").defer("site__layout").order_by("id"))
        for record_set in record_sets:
            if record_set.site:
                Site.objects.filter(pk=record_set.site.pk).update(layout=record_set.new_layout)
                _inherit_format(record_set, record_set.site)
                intake.problems += _join_approval(record_set, record_set.site)
            record_set.live, record_set.new_layout = True, {}
            record_set.save()
        sources.settle_sites(intake.target)
        intake.state, intake.kept = State.DONE, sum(record_set.size for record_set in record_sets)
        intake.save()


def _inherit_format(record_set: RecordSet, site: Site) -> None:
    if last := site.record_sets.filter(live=True).order_by("id").last():
        written = SourceFormat.from_json(record_set.format)
        written.inherit(SourceFormat.from_json(last.format))
        record_set.format = written.to_json()


def _join_approval(record_set: RecordSet, site: Site) -> list[str]:
    """A record_set that fits an approved site is mapped as that was. Returns what the user should be told."""
    last = site.record_sets.filter(live=True).order_by("id").last()
    if record_set.changes or not last or not last.approval:
        return []
    record_set.approval = last.approval
    notes = [_("%s is approved and its layout is the same, so the rows are in the table.") % site.name]
    if new := dict(record_set.counts).keys() - last.approval.columns.keys() - {UNPLACED}:
        text = ngettext(
            "%d rare field is new, and is left out until you reopen the site.",
            "%d rare fields are new, and are left out until you reopen the site.",
            len(new),
        )
        notes.append(text % len(new))
    return notes
