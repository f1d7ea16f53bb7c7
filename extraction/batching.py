"""Stores one source's records as a batch, placing each element in a slot of its site's layout."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from extraction.engine.layout import UNPLACED, Layout, learn_layout
from extraction.models import Batch, Intake, Kind, Record, Site, State
from labelwright.files import records
from labelwright.jobs.running import Run

_SAMPLES = 4
_SAMPLE_LENGTH = 160


class Withdrawn(Exception):
    """The intake was removed while it was being read."""


def digest(value: object) -> int:
    """Fits a signed 64-bit column. A million values collide with a chance of one in 37 million."""
    return int.from_bytes(hashlib.blake2b(ascii(value).encode(), digest_size=8).digest(), signed=True)


class BatchWriter:
    def __init__(self, run: Run, intake: Intake, source: str, column_ids: dict[str, int]) -> None:
        self.batch = Batch(intake=intake, source=source)
        self.known = 0
        self._run, self._intake, self._column_ids = run, intake, column_ids
        self._layout: Layout | None = None
        self._held: list[tuple[records.Record, int]] = []
        self._counts: Counter[int] = Counter()
        self._samples: dict[int, dict[str, None]] = defaultdict(dict)
        earlier = intake.target.batches().filter(source=source, intake__kind=intake.kind)
        self._earlier = set(
            Record.objects.filter(batch__in=earlier).values_list("digest", flat=True).iterator()
        )

    def learn_layout(self, even_sample: Sequence[records.Record], sample: Sequence[records.Record]) -> None:
        """A known site keeps its slots, and gains some if the records need them."""
        target, name = self._intake.target, self.batch.source
        if site := target.sites.filter(name=name, live=True).first():
            layout = Layout.from_json(site.layout)
            self.batch.changes = layout.changes(even_sample)
            self.batch.site, self._layout = site, layout.extended(sample)
        else:
            self._layout = learn_layout(sample)
            with self._saving():
                self.batch.site = Site.objects.create(target=target, name=name)

    def add(self, record: records.Record) -> None:
        """A record that an earlier intake brought is only counted, so that nothing is doubled."""
        labelled = self._intake.kind != Kind.RECORDS
        mark = digest([(text, key, labelled and label) for text, label, _path, key in record.elements])
        if mark in self._earlier:
            self.known += 1
        else:
            self._held.append((record, mark))

    def flush(self) -> None:
        held, self._held = self._held, []
        if not held:
            return
        rows = [
            self._stored(record, mark, number) for number, (record, mark) in enumerate(held, self.batch.size)
        ]
        if self._layout:
            for row, slots in zip(rows, self._layout.assign([record for record, _mark in held]), strict=True):
                row.slots = slots
                self._tally(row)
        self.batch.size += len(rows)
        with self._saving():
            if self.batch.pk is None:
                self.batch.save()
            Record.objects.bulk_create(rows)

    def finish(self) -> list[str]:
        """Makes the batch live, under the project's lock. Returns what the user should be told."""
        batch = self.batch
        if not batch.size:
            return []
        batch.live, batch.counts = True, list(self._counts.items())
        batch.samples = [(slot, list(texts)) for slot, texts in self._samples.items()]
        notes = []
        if batch.site and self._layout:
            Site.objects.filter(pk=batch.site.pk).update(layout=self._layout.to_json())
            notes = self._join_approval(batch.site)
        batch.save()
        return notes

    def _join_approval(self, site: Site) -> list[str]:
        """A batch that fits an approved site is mapped as that was, with no new review."""
        last = site.batches.filter(live=True).order_by("id").last()
        if self.batch.changes or not last or not last.approval:
            return []
        self.batch.approval = last.approval
        notes = [_("%s is approved and its layout is the same, so the rows are in the table.") % site.name]
        if new := self._counts.keys() - last.approval.columns.keys() - {UNPLACED}:
            text = ngettext(
                "%d rare field is new, and is left out until you reopen the site.",
                "%d rare fields are new, and are left out until you reopen the site.",
                len(new),
            )
            notes.append(text % len(new))
        return notes

    def _stored(self, record: records.Record, mark: int, number: int) -> Record:
        row = Record(batch=self.batch, number=number, line=record.line, digest=mark)
        row.elements = [(text, path, key) for text, _label, path, key in record.elements]
        if self._intake.kind != Kind.RECORDS:
            row.labels = [self._column_ids.get(element.label or "") for element in record.elements]
        return row

    def _tally(self, row: Record) -> None:
        self._counts.update(set(row.slots))
        for (text, _path, _key), slot in zip(row.elements, row.slots, strict=True):
            if len(self._samples[slot]) < _SAMPLES:
                self._samples[slot][text[:_SAMPLE_LENGTH]] = None

    @contextmanager
    def _saving(self) -> Iterator[None]:
        with self._run.saving():
            if not Intake.objects.filter(pk=self._intake.pk, state=State.WAITING).exists():
                raise Withdrawn
            yield
