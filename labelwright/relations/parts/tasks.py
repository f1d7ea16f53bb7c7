"""The job that makes a large table's parts, on as many workers as there are."""

from contextlib import suppress

from django.utils.translation import gettext as _

from labelwright.jobs.models import Job
from labelwright.jobs.running import Run
from labelwright.relations import catalogue
from labelwright.relations.parts import refreshing
from labelwright.relations.parts.planning import Plan

_STEPS_A_JOB = 2


def refresh(run: Run) -> None:
    relation = catalogue.find(run.project, run.job.subject)
    if relation:
        relation.wait(run.progress, run.saving)
    if relation is None or (plan := Plan(relation)).is_needless:
        return
    # All workers leave later changes aside, so that their steps fit together while people go on saving.
    run.job.arguments = {"last_change": max((pk for pk, _first, _last in plan.changes), default=0)}
    with run.saving():
        Job.objects.filter(pk=run.job.pk).update(arguments=run.job.arguments)
    keys = [step.part.key for step in plan.steps if not step.keeps_old]
    shares = [{"keys": keys[at : at + _STEPS_A_JOB]} for at in range(0, len(keys), _STEPS_A_JOB)]
    run.split(_("Making the rows"), shares or [{"keys": []}])


def take_steps(run: Run) -> None:
    if plan := _plan(run):
        with suppress(refreshing.Overtaken):
            for step in plan.steps:
                if step.part.key in run.arguments["keys"] and not step.keeps_old:
                    refreshing.take(plan, step, run.saving)


def swap(run: Run) -> None:
    """It takes any step that is missing, as after a changed rule."""
    plan = _plan(run)
    if plan and not plan.is_needless:
        with suppress(refreshing.Overtaken):
            refreshing.refresh(plan, run.progress, run.saving)


def _plan(run: Run) -> Plan | None:
    relation = catalogue.find(run.project, (run.job.whole or run.job).subject)
    if relation is None:
        return None
    relation.wait(run.progress, run.saving)
    return Plan(relation, run.arguments["last_change"])
