"""The job that reads waiting intakes. It reads each twice: to learn its sites' layouts, then to store it.

Batches become live together at the end, so an intake is whole or absent.
"""

import random
from collections import defaultdict

from django.utils.translation import gettext as _

from extraction import intakes, upkeep
from extraction.batching import BatchWriter, Withdrawn
from extraction.models import Intake, Kind, Record, State, Target
from extraction.origins import Origin
from labelwright.errors import LabelwrightError
from labelwright.files import records
from labelwright.files.errors import Problem, Problems
from labelwright.jobs.running import Run

_MOST_SOURCES = 1000
_SAMPLE = 200
_MOST_RARE = 1000
_HELD_ELEMENTS = 10_000
_DELETED_AT_ONCE = 500


def read_intakes(run: Run) -> None:
    waiting = Intake.objects.filter(target__project=run.project, state=State.WAITING).order_by("id")
    while intake := waiting.first():
        origin = Origin(intake)
        try:
            _discard_unfinished(run, intake)
            intake.is_page = origin.is_page
            _read(run, intake, origin)
        except Withdrawn:
            continue
        except LabelwrightError as error:
            with run.saving():
                failure = {"error": str(error), "is_page": intake.is_page, "problems": intake.problems}
                waiting.filter(pk=intake.pk).update(state=State.FAILED, **failure)
    # Once for all the files, so that the model is not trained between them.
    with run.saving():
        for target in Target.objects.filter(project=run.project):
            upkeep.refresh(target, run.user)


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


def _read(run: Run, intake: Intake, origin: Origin) -> None:
    samples, total = _survey(run, intake, origin)
    writers: dict[str, BatchWriter] = {}
    for source, sample in samples.items():
        run.progress(_("Finding the fields in %s") % intake.name, len(writers), len(samples))
        writers[source] = BatchWriter(run, intake, source, origin.column_ids)
        if intake.kind == Kind.RECORDS:
            writers[source].learn_layout(sample.even, sample.whole())
    held, step = 0, _("Storing %s") % intake.name
    for done, record in enumerate(item for item in origin.items() if isinstance(item, records.Record)):
        writers[record.source].add(record)
        held += len(record.elements)
        if held >= _HELD_ELEMENTS:
            run.progress(step, done, total)
            held = 0
            for writer in writers.values():
                writer.flush()
    for writer in writers.values():
        writer.flush()
    intake.selector = origin.page.selector if origin.page else ""
    _finish(run, intake, list(writers.values()))


def _survey(run: Run, intake: Intake, origin: Origin) -> tuple[dict[str, _Sample], int]:
    samples: dict[str, _Sample] = defaultdict(_Sample)
    problems, total, labelled, step = Problems(), 0, False, _("Reading %s") % intake.name
    run.progress(step)
    for item in origin.items():
        run.progress(step, total)
        if isinstance(item, Problem):
            problems.add(item.line, item.message, rejected=item.rejected)
            continue
        total, labelled = total + 1, labelled or item.labelled
        samples[item.source].add(item)
        if len(samples) > _MOST_SOURCES:
            raise LabelwrightError(_("It names more than 1,000 sources. A source is a site, not a page."))
    intake.rejected, intake.problems = problems.rejected, [str(problem) for problem in problems]
    if problems.unlisted:
        intake.problems.append(_("And %d more.") % problems.unlisted)
    if labelled and intake.kind == Kind.RECORDS:
        intake.problems.append(_("Its labels were not used. To learn from them, add it as labelled records."))
    if not total:
        first = next((problem for problem in problems if problem.rejected), None)
        raise LabelwrightError(_("No record could be read; %s") % first if first else _("It has no records."))
    return samples, total


def _finish(run: Run, intake: Intake, writers: list[BatchWriter]) -> None:
    with run.saving():
        upkeep.lock(intake.target)
        if not Intake.objects.filter(pk=intake.pk, state=State.WAITING).exists():
            raise Withdrawn
        for writer in writers:
            intake.problems += writer.finish()
        intakes.settle_sites(intake.target)
        intake.kept = sum(writer.batch.size for writer in writers)
        intake.known = sum(writer.known for writer in writers)
        intake.state = State.DONE
        intake.save()


def _discard_unfinished(run: Run, intake: Intake) -> None:
    """What an attempt that was cut short has left."""
    left = Record.objects.filter(batch__intake=intake).values_list("id", flat=True)
    while ids := list(left[:_DELETED_AT_ONCE]):
        with run.saving():
            Record.objects.filter(pk__in=ids).only("id").delete()
    with run.saving():
        intake.batches.all().delete()
