"""Keeps a worker process alive for each lane."""

import logging
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from labelwright.errors import LabelwrightError
from labelwright.jobs.models import Lane

logger = logging.getLogger(__name__)

_SECONDS_TO_STOP = 8
_SHORTEST_PAUSE = 0.2
_LONGEST_PAUSE = 30


class _Supervisor(threading.Thread):
    def __init__(self, lane: str, identity: str, stopping: threading.Event) -> None:
        super().__init__(name=f"{lane}@{identity}")
        self.lane = lane
        self.stopping = stopping

    def run(self) -> None:
        pause = _SHORTEST_PAUSE
        while not self.stopping.is_set():
            started = time.monotonic()
            status = self._run_worker()
            if self.stopping.is_set():
                return
            # Back off only from a worker that cannot even start. One that was killed is needed at once.
            failed_early = status > 0 and time.monotonic() - started < _LONGEST_PAUSE
            pause = min(2 * pause, _LONGEST_PAUSE) if failed_early else _SHORTEST_PAUSE
            logger.warning("The %s worker ended with status %s. Starting it again.", self.lane, status)
            self.stopping.wait(pause)

    def _run_worker(self) -> int:
        # -P keeps the current folder off the import path. A group of its own keeps Ctrl-C from the
        # worker, which is told to stop by the end of its input and then hands its job back.
        command = [sys.executable, "-P", "-m", "labelwright.jobs.worker", self.lane, self.name]
        with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as process:
            while process.poll() is None and not self.stopping.wait(0.2):
                pass
            try:
                process.communicate(timeout=_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                process.kill()
        return process.returncode


@contextmanager
def supervised_workers(home: Path) -> Iterator[None]:
    lock = FileLock(home / "workers.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise LabelwrightError(
            f"Labelwright is already running on the data in {home}. Stop it, or set LABELWRIGHT_HOME."
        ) from None
    stopping = threading.Event()
    supervisors = [_Supervisor(lane, _identity(home), stopping) for lane in Lane.values]
    try:
        for supervisor in supervisors:
            supervisor.start()
        yield
    finally:
        stopping.set()
        for supervisor in supervisors:
            supervisor.join()
        lock.release()


def _identity(home: Path) -> str:
    """The same at every start from this data folder, so that a worker knows the jobs it lost."""
    path = home / "worker-id"
    if not path.exists() or not path.stat().st_size:
        path.write_text(uuid.uuid4().hex[:12], "ascii")
    return path.read_text("ascii").strip()
