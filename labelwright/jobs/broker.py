"""Tells the workers of a job. If the broker is down the job stays queued, and is sent again later."""

import logging

from django.db import transaction

from labelwright.jobs.models import Job

logger = logging.getLogger(__name__)


def send_on_commit(job: Job) -> None:
    transaction.on_commit(lambda: send(job))


def send(job: Job) -> None:
    from labelwright.celery import app

    try:
        app.send_task("labelwright.run_job", args=[job.pk], queue=f"labelwright.{job.lane}")
    except Exception as error:  # Each transport raises its own.
        logger.warning("Job %s waits, as the broker cannot be reached (%s).", job.pk, type(error).__name__)


def is_reachable() -> bool:
    from labelwright.celery import app

    try:
        with app.connection_for_write(connect_timeout=3) as connection:
            connection.ensure_connection(max_retries=0, timeout=3)
    except Exception:
        return False
    return True
