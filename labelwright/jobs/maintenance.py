"""What an idle worker does at each heartbeat, besides looking for lost jobs."""

import time

from labelwright.jobs import pruning
from labelwright.jobs.erasing import start_again
from labelwright.projects import erasing, uploads

_SECONDS_BETWEEN_PRUNINGS = 600


class Maintenance:
    def __init__(self) -> None:
        self._next_pruning = time.monotonic()

    def run(self) -> None:
        start_again()
        erasing.finish()
        uploads.delete_abandoned()
        if time.monotonic() >= self._next_pruning:
            self._next_pruning = time.monotonic() + _SECONDS_BETWEEN_PRUNINGS
            pruning.prune()
