"""The one pass over an intake: it packs the new records into parcels, and learns each site's layout."""

import hashlib
import random

from django.utils.translation import gettext as _

from extraction.engine.layouts.layout import Layout, learn_layout
from extraction.engine.table.formats import SourceFormat
from extraction.models import RecordSet, Intake, Kind, Parcel, Record, Site
from extraction.services import jobs
from extraction.tasks.records import Origin
from labelwright.errors import LabelwrightError
from labelwright.files import records
from labelwright.files.errors import Problem, Problems
from labelwright.jobs.running import Run

_MOST_SOURCES = 1000
_SAMPLE = 200
_MOST_RARE = 1000
_HELD_ELEMENTS = 10_000


def digest(value: object) -> int:
    """Fits a signed 64-bit column. A million values collide with a chance of one in 37 million."""
    return int.from_bytes(hashlib.blake2b(ascii(value).encode(), digest_size=8).digest(), signed=True)


def survey(run: Run, intake: Intake) -> None:
    origin = Origin(intake)
    intake.is_page, intake.problems = origin.is_page, []
    packers = _pack(run, intake, origin)
    for done, packer in enumerate(packers):
        run.progress(_("Finding the fields in %s") % intake.name, done, len(packers))
        packer.finish()
    intake.known = sum(packer.known for packer in packers)
    intake.selector = origin.page.selector if origin.page else ""
    intake.surveyed = True
    with jobs.importing(run, intake, locked=True):
        intake.save()


def _pack(run: Run, intake: Intake, origin: Origin) -> list["_Packer"]:
    packers: dict[str, _Packer] = {}
    problems, total, held, labelled, step = Problems(), 0, 0, False, _("Reading %s") % intake.name
    run.progress(step)
    for item in origin.items():
        run.progress(step, total)
        if isinstance(item, Problem):
            problems.add(item.line, item.message, rejected=item.rejected)
            continue
        if item.source not in packers:
            if len(packers) == _MOST_SOURCES:
                raise LabelwrightError(_("It names more than 1,000 sources. A source is a site, not a page."))
            packers[item.source] = _Packer(run, intake, item.source, origin.column_ids)
        packers[item.source].add(item)
        total, held, labelled = total + 1, held + len(item.elements), labelled or item.labelled
        if held >= _HELD_ELEMENTS:
            held = 0
            for packer in packers.values():
                packer.flush()
    intake.rejected, intake.problems = problems.rejected, [str(problem) for problem in problems]
    if problems.unlisted:
        intake.problems.append(_("And %d more.") % problems.unlisted)
    if labelled and intake.kind == Kind.RECORDS:
        intake.problems.append(_("Its labels were not used. To learn from them, add it as labelled records."))
    if not total:
        first = next((problem for problem in problems if problem.rejected), None)
        raise LabelwrightError(_("No record could be read; %s") % first if first else _("It has no records."))
    return list(packers.values())


class _Packer:
    """Makes the record_set of one source."""

    def __init__(self, run: Run, intake: Intake, source: str, column_ids: dict[str, int]) -> None:
        self.known = 0
        self._run, self._intake, self._column_ids = run, intake, column_ids
        self._batch = RecordSet(intake=intake, source=source)
        self._labelled = intake.kind != Kind.RECORDS
        self._sample = _Sample()
        self._held: list[object] = []
        options = intake.options
        self._format = SourceFormat(
            decimal=options.get("decimal", ""), date_order=options.get("date_order", "")
        )
        self._unseen: list[records.Record] = []
        earlier = intake.target.record_sets().filter(source=source, intake__kind=intake.kind)
        self._earlier = set(
            Record.objects.filter(record_set__in=earlier).values_list("digest", flat=True).iterator()
        )

    def add(self, record: records.Record) -> None:
        """A record that an earlier intake brought is only counted, so that nothing is doubled."""
        self._sample.add(record)
        self._unseen.append(record)
        mark = digest([(text, key, self._labelled and label) for text, label, _path, key in record.elements])
        if mark in self._earlier:
            self.known += 1
            return
        elements = [(text, path, key) for text, _label, path, key in record.elements]
        labels = [self._column_ids.get(each.label or "") for each in record.elements if self._labelled]
        self._held.append((record.line, mark, elements, labels))

    def flush(self) -> None:
        self._format.add_named(self._unseen)
        held, self._held, self._unseen, record_set = self._held, [], [], self._batch
        if held:
            with jobs.importing(self._run, self._intake):
                if record_set.pk is None:
                    record_set.save()
                Parcel.objects.create(
                    record_set=record_set, start=record_set.size, size=len(held), records=held
                )
            record_set.size += len(held)

    def finish(self) -> None:
        """A known site keeps its slots, and gains some if the records need them."""
        self.flush()
        record_set, target = self._batch, self._intake.target
        if not record_set.size:
            return
        record_set.format = self._format.to_json()
        if not self._labelled:
            if site := target.sites.filter(name=record_set.source, live=True).first():
                layout = Layout.from_json(site.layout)
                record_set.site, record_set.changes = site, layout.changes(self._sample.even)
                record_set.new_layout = layout.extended(self._sample.whole()).to_json()
            else:
                record_set.new_layout = learn_layout(self._sample.whole()).to_json()
        with jobs.importing(self._run, self._intake):
            if record_set.new_layout and not record_set.site:
                record_set.site = Site.objects.create(target=target, name=record_set.source)
            record_set.save()


class _Sample:
    """An even sample of one source's records, and besides it a record for each rare key."""

    def __init__(self) -> None:
        self.even: list[records.Record] = []
        self.rare: list[records.Record] = []
        self._keys: set[str] = set()
        self._seen = 0
        self._random = random.Random(0)

    def add(self, record: records.Record) -> None:
        self._seen += 1
        if len(self.even) < _SAMPLE:
            self.even.append(record)
        elif (place := self._random.randrange(self._seen)) < _SAMPLE:
            self.even[place] = record
        keys = [element.key for element in record.elements]
        if len(self.rare) < _MOST_RARE and not self._keys.issuperset(keys):
            self._keys.update(keys)
            self.rare.append(record)

    def whole(self) -> list[records.Record]:
        return list({id(record): record for record in self.even + self.rare}.values())
