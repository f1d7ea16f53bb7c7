"""How long work reports on itself, to a job's page or to a terminal alike."""

from typing import Protocol


class Progress(Protocol):
    """Called often. It may raise to stop the work, as a cancelled job's does: let that pass."""

    def __call__(self, step: str, done: int = 0, total: int = 0) -> None:
        """`step` is a phrase for the user, such as "Reading ads"; a `total` of 0 means unknown."""


def silent(step: str, done: int = 0, total: int = 0) -> None:
    """The progress of work that nobody watches."""
