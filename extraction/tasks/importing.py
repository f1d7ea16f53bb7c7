"""The job that imports waiting intakes, one after another: survey it, store its records, make it live.

A large one is stored in parts, which any worker may take. The job then starts again, and finds it stored.
"""

from contextlib import suppress

from django.utils.translation import gettext as _

from extraction.models import Intake, Parcel, Record, State, Target
from extraction.services import jobs
from extraction.tasks import storing
from extraction.tasks.reading import survey
from labelwright.errors import LabelwrightError
from labelwright.jobs.running import Run

_RECORDS_A_PART = 20_000
_PARCELS_A_PART = 500
_DELETED_AT_ONCE = 500


def read_intakes(run: Run) -> None:
    waiting = Intake.objects.filter(target__project=run.project, state=State.WAITING)
    # A surveyed one first: its sites' new layouts build on the present ones, which another might change.
    while intake := waiting.order_by("-surveyed", "id").first():
        try:
            if not intake.surveyed:
                _discard_unfinished(run, intake)
                survey(run, intake)
            parts = _parts(intake)
            if len(parts) > 1:
                run.split(
                    _("Storing %s") % intake.name, [{"intake": intake.pk, "parcels": ids} for ids in parts]
                )
                return
            storing.store(run, intake, parts[0])
            storing.make_live(run, intake)
        except jobs.Withdrawn:
            _discard_unfinished(run, intake)
        except LabelwrightError as error:
            _discard_unfinished(run, intake)
            with run.saving():
                failure = {"error": str(error), "is_page": intake.is_page, "problems": intake.problems}
                waiting.filter(pk=intake.pk).update(state=State.FAILED, **failure)
    # Once for all the files, so that the model is not trained between them.
    with run.saving():
        for target in Target.objects.filter(project=run.project):
            jobs.refresh(target, run.user)


def store_part(run: Run) -> None:
    if intake := Intake.objects.filter(pk=run.arguments["intake"], surveyed=True).first():
        with suppress(jobs.Withdrawn):
            storing.store(run, intake, run.arguments["parcels"])


def read_on(run: Run) -> None:
    with run.saving():
        for target in Target.objects.filter(project=run.project):
            jobs.read_waiting(target, run.user)


def _parts(intake: Intake) -> list[list[int]]:
    """The ids of the parcels that are not stored yet. There is always a part, be it empty."""
    parts: list[list[int]] = [[]]
    records = 0
    parcels = Parcel.objects.filter(record_set__intake=intake).order_by("record_set_id", "start")
    for parcel_id, size in parcels.values_list("id", "size"):
        if records >= _RECORDS_A_PART or len(parts[-1]) == _PARCELS_A_PART:
            parts.append([])
            records = 0
        parts[-1].append(parcel_id)
        records += size
    return parts


def _discard_unfinished(run: Run, intake: Intake) -> None:
    """What an attempt that was cut short has left, a little at a time so that it blocks nobody."""
    with run.saving():
        Intake.objects.filter(pk=intake.pk).update(surveyed=False)
    for model, at_once in ((Parcel, 10), (Record, _DELETED_AT_ONCE)):
        left = model.objects.filter(record_set__intake=intake).values_list("id", flat=True)
        while ids := list(left[:at_once]):
            with run.saving():
                model.objects.filter(pk__in=ids).only("id").delete()
    with run.saving():
        intake.record_sets.all().delete()
