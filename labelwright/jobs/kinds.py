"""The kinds of background job. Apps register theirs in `AppConfig.ready()`."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class JobKind:
    key: str
    title: StrOrPromise
    # The dotted path of a function that takes a `Run`. A path, so that the web process never imports
    # an engine. It may be run again after a crash, so it must not double anything.
    function: str
    quick: bool = False
    time_limit: timedelta = timedelta(hours=12)
    # For a job that calls `Run.split`: the paths of the function for each part, and of the one after them.
    part_function: str = ""
    finish_function: str = ""
    # The path of a function that takes the `Job`, as a person cancels it, under the project's lock.
    cancel_function: str = ""


_kinds: dict[str, JobKind] = {}


def register(kind: JobKind) -> None:
    _kinds[kind.key] = kind


def get(key: str) -> JobKind:
    return _kinds[key]
