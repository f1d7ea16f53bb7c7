"""On a worker's PYTHONPATH, kills it with SIGKILL in the first job of each kind.

It dies just after that job's first commit, when running it again could double something.
"""

import os
import signal
import sys
from contextlib import contextmanager
from pathlib import Path


def _crash_once(job):
    marker = Path(os.environ["CRASHES"], f"{(job.whole or job).kind} {job.stage}")
    if not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)


def _sabotage(**_):
    from django.db import connection

    from extraction.tasks.storing import SetImporter
    from labelwright.imports import tasks
    from labelwright.jobs import running
    from labelwright.relations import table

    # So that the sample is large enough to be split into parts.
    SetImporter.rows_a_chunk, tasks._ROWS_A_PART = 10, 10
    # So that a job makes even a small table.
    table._MOST_CELLS_AT_ONCE = 0
    saving, end = running.Run.saving, running.end

    @contextmanager
    def saving_then_crashing(run):
        with saving(run):
            yield
        if not connection.in_atomic_block:
            _crash_once(run.job)

    def crashing_then_ending(job, *arguments):
        _crash_once(job)
        end(job, *arguments)

    running.Run.saving, running.end = saving_then_crashing, crashing_then_ending


if "labelwright.jobs.worker" in sys.orig_argv:
    from celery import signals

    signals.worker_init.connect(_sabotage)
