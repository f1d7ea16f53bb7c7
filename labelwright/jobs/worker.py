"""One worker process, for one lane: `python -m labelwright.jobs.worker LANE NAME`.

It lives for as long as its standard input is open, so it cannot outlast a supervisor that was killed.
"""

import logging
import os
import sys
import threading
import warnings
from pathlib import Path
from typing import Any

import django
from celery import signals
from celery.exceptions import SecurityWarning
from django.db import DatabaseError, connection
from django.db.models import Exists

from labelwright.celery import app

logger = logging.getLogger("labelwright.jobs.worker")

# A minute, in which each queued job is sent again twice.
_BEATS_TO_WAIT_FOR_A_MESSAGE = 20


class _Heart(threading.Thread):
    """Beats beside the job, which may compute for a long time without a word."""

    def __init__(self, name: str, lane: str) -> None:
        super().__init__(name=name, daemon=True)
        self.lane = lane
        self.job_id: int | None = None
        self.stopping = threading.Event()
        self._beats_waited = 0

    def job_started(self, args: list[int], **_: Any) -> None:
        self.job_id, self._beats_waited = args[0], 0

    def job_ended(self, **_: Any) -> None:
        self.job_id = None

    def run(self) -> None:
        from labelwright.jobs import recovery, reserve
        from labelwright.jobs.maintenance import Maintenance
        from labelwright.web.errors import is_disk_full

        reserve.keep()
        maintenance = Maintenance()
        try:
            while not self.stopping.wait(recovery.HEARTBEAT.total_seconds()):
                try:
                    recovery.beat(self.name, self.lane, self.job_id)
                    if self.job_id is None:
                        reserve.keep()
                        recovery.recover(self.lane)
                        self._stop_if_cut_off()
                        maintenance.run()
                except DatabaseError as error:
                    cause = type(error).__name__
                    if is_disk_full(error):
                        cause = "the disk is full"
                        reserve.release()
                    logger.warning("The worker cannot write to the database (%s).", cause)
                    connection.close()
            recovery.worker_stopping(self.name)
        finally:
            # A job in the main thread cannot be interrupted. It is queued again, so nothing is lost.
            os._exit(0)

    def stop_at_end_of(self, pipe: int) -> None:
        os.read(pipe, 1)
        self.stopping.set()

    def _stop_if_cut_off(self) -> None:
        """A connection can die with no error, and Celery then listens on it for ever."""
        from labelwright.jobs import broker

        is_owed_a_message = _has_job_to_claim(self.lane) and broker.is_reachable()
        self._beats_waited = self._beats_waited + 1 if is_owed_a_message else 0
        if self._beats_waited > _BEATS_TO_WAIT_FOR_A_MESSAGE:
            logger.warning("Jobs wait, but the broker sends the %s worker none.", self.lane)
            self.stopping.set()


def _has_job_to_claim(lane: str) -> bool:
    from labelwright.jobs.models import Job, State, same_work_as_outer

    is_running = Exists(same_work_as_outer().filter(state=State.RUNNING))
    return Job.objects.filter(~is_running, lane=lane, state=State.QUEUED).exists()


def _take_standard_input() -> int:
    """On Windows, a library that loads looks at standard input, and hangs while a thread reads from that."""
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return pipe


def _keep_djangos_logging(**_: Any) -> None:
    """Celery sets up logging of its own unless something listens to this signal."""


def main(lane: str, name: str) -> None:
    # Django's checks would import every view, which doubles the time to start.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    django.setup()
    from kombu.transport.sqlalchemy import Transport

    from labelwright.jobs import recovery

    # As a transport option this would be handed to SQLAlchemy, which refuses it.
    Transport.polling_interval = 0.1
    # Celery's warning against running as root is about pickled messages. Ours are JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    heart = _Heart(name, lane)
    signals.task_prerun.connect(heart.job_started)
    signals.task_postrun.connect(heart.job_ended)
    signals.setup_logging.connect(_keep_djangos_logging)
    recovery.worker_started(name, lane)
    heart.start()
    threading.Thread(target=heart.stop_at_end_of, args=[_take_standard_input()], daemon=True).start()
    worker = app.Worker(
        hostname=name,
        queues=[f"labelwright.{lane}"],
        pool_cls="solo",
        concurrency=1,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        # The event loop misses that RabbitMQ has closed the channel, unless its next answer comes at once.
        use_eventloop=False if app.conf.broker_url.startswith("amqp") else None,
    )
    worker.start()
    sys.exit(worker.exitcode)


if __name__ == "__main__":
    main(*sys.argv[1:])
