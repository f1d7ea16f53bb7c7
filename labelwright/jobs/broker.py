"""Tells the workers of a job. If the broker is down the job stays queued, and is sent again later."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from django.db import transaction

from labelwright.jobs.models import Job

logger = logging.getLogger(__name__)


class _CircuitBreaker:
    """Calls the broker from a thread. Callers wait for that only until it has failed or been late."""

    def __init__(self, seconds_to_wait: float, *, while_failing: float) -> None:
        self._seconds_to_wait, self._while_failing = seconds_to_wait, while_failing
        self._thread = ThreadPoolExecutor(1, "broker")
        self._is_failing = False
        self._failed_at = 0.0

    def call(self, function: Callable[[], object]) -> bool:
        """Whether the broker answers."""
        seconds = self._while_failing if self._is_failing else self._seconds_to_wait
        if not wait([self._thread.submit(self._attempt, function, time.monotonic())], seconds).done:
            self._is_failing = True
        return not self._is_failing

    def _attempt(self, function: Callable[[], object], asked_at: float) -> None:
        if asked_at < self._failed_at:  # Else each call that waited would take a timeout of its own.
            return
        try:
            function()
        except Exception as error:  # Each transport raises its own.
            self._is_failing, self._failed_at = True, time.monotonic()
            logger.warning("Jobs wait, as the broker cannot be reached (%s).", type(error).__name__)
        else:
            self._is_failing = False


_messages = _CircuitBreaker(0.25, while_failing=0)
_checks = _CircuitBreaker(3, while_failing=0.1)


def send_on_commit(job: Job) -> None:
    transaction.on_commit(lambda: send(job))


def send(job: Job) -> None:
    from labelwright.celery import app

    job_id, queue = job.pk, f"labelwright.{job.lane}"
    _messages.call(lambda: app.send_task("labelwright.run_job", args=[job_id], queue=queue))


def is_reachable() -> bool:
    from labelwright.celery import app

    def connect() -> None:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)

    return _checks.call(connect)
