"""A large job is split into parts, each a job of its own, so that any worker can take one.

The whole stays "running" on no worker. When all parts are done, one last part finishes it.
"""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from labelwright.jobs.broker import send_on_commit
from labelwright.jobs.models import Job, Stage, State


def create(whole: Job, stage: Stage, arguments: Sequence[dict[str, Any]]) -> None:
    parts = Job.objects.bulk_create(
        Job(
            whole=whole,
            stage=stage,
            project_id=whole.project_id,
            created_by_id=whole.created_by_id,
            kind=f"part of {whole.pk}",
            subject=f"{stage} {number}",
            arguments=whole.arguments | own,
            lane=whole.lane,
            language=whole.language,
        )
        for number, own in enumerate(arguments)
    )
    for part in parts:
        send_on_commit(part)


@transaction.atomic
def settle(whole_id: int) -> None:
    """Brings the whole up to date with its parts. Its row lock makes parts that end together take turns."""
    running = Job.objects.filter(pk=whole_id, state=State.RUNNING)
    if not running.update(heartbeat_at=timezone.now()):
        return
    whole = running.get()
    parts = list(whole.parts.defer("arguments"))
    done = [part for part in parts if part.state == State.DONE]
    notices = dict.fromkeys([*whole.notices, *(notice for part in done for notice in part.notices)])
    running.update(done=sum(part.stage == Stage.PART for part in done), notices=list(notices))

    if failed := [part for part in parts if part.state == State.FAILED]:
        stop(whole, State.FAILED, failed[0].error)
    elif any(part.stage == Stage.FINISH for part in done):
        running.update(state=State.DONE, finished_at=timezone.now())
        whole.parts.all().delete()
    elif len(done) == len(parts):
        create(whole, Stage.FINISH, [{}])
    else:
        # Cancelled parts of a running whole are those that a retry has yet to do.
        for part in parts:
            if part.state == State.CANCELLED:
                whole.parts.filter(pk=part.pk).update(
                    state=State.QUEUED, cancel_requested=False, workers_lost=0
                )
                send_on_commit(part)


def stop(whole: Job, state: State, error: str = "") -> None:
    Job.objects.filter(pk=whole.pk, state=State.RUNNING).update(
        state=state, error=error, finished_at=timezone.now()
    )
    whole.parts.filter(state=State.QUEUED).update(state=State.CANCELLED)
    whole.parts.filter(state=State.RUNNING).update(cancel_requested=True)


@transaction.atomic
def resume(whole: Job) -> None:
    """Goes on from the parts that are done."""
    stopped = Job.objects.filter(pk=whole.pk, state__in=[State.FAILED, State.CANCELLED])
    if stopped.update(state=State.RUNNING, error="", cancel_requested=False, finished_at=None):
        whole.parts.filter(state=State.FAILED).update(state=State.CANCELLED)
        settle(whole.pk)
    whole.refresh_from_db()
