"""One worker process, for one lane: `python -m labelwright.jobs.worker LANE NAME`.

It lives for as long as its standard input is open, so it cannot outlast a supervisor that was killed.
"""

import logging
import os
import sys
import threading
import warnings
from typing import Any

import django
from celery import signals
from celery.exceptions import SecurityWarning
from django.db import DatabaseError, connection

from labelwright.celery import app

logger = logging.getLogger("labelwright.jobs.worker")


class _Heart(threading.Thread):
    """Beats beside the job, which may compute for a long time without a word."""

    def __init__(self, name: str, lane: str) -> None:
        super().__init__(name=name, daemon=True)
        self.lane = lane
        self.job_id: int | None = None
        self.stopping = threading.Event()

    def job_started(self, args: list[int], **_: Any) -> None:
        self.job_id = args[0]

    def job_ended(self, **_: Any) -> None:
        self.job_id = None

    def run(self) -> None:
        from labelwright.jobs import recovery, reserve
        from labelwright.projects import erasing, uploads
        from labelwright.web.errors import is_disk_full

        reserve.keep()
        try:
            while not self.stopping.wait(recovery.HEARTBEAT.total_seconds()):
                try:
                    recovery.beat(self.name, self.lane, self.job_id)
                    if self.job_id is None:
                        reserve.keep()
                        recovery.recover(self.lane)
                        erasing.finish()
                        uploads.delete_unfinished()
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

    def stop_at_end_of_input(self) -> None:
        os.read(sys.stdin.fileno(), 1)
        self.stopping.set()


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
    threading.Thread(target=heart.stop_at_end_of_input, daemon=True).start()
    worker = app.Worker(
        hostname=name,
        queues=[f"labelwright.{lane}"],
        pool_cls="solo",
        concurrency=1,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    sys.exit(worker.exitcode)


if __name__ == "__main__":
    main(*sys.argv[1:])
