"""The words that the rest of the package, and its users, share."""

import re
from collections.abc import Collection, Mapping
from enum import StrEnum
from itertools import count

#: A row's cells by the name of their column, without the empty ones.
Fields = Mapping[str, str]

_NUMBERED = re.compile(r"column \d+")


class Mode(StrEnum):
    ADD = "add"
    UPDATE = "update"
    REPLACE = "replace"


def numbered(place: int) -> str:
    """The name of a column that has no header. `place` counts from 0."""
    return f"column {place + 1}"


def header_in(name: str) -> str:
    return "" if _NUMBERED.fullmatch(name) else name


def free_name(taken: Collection[str]) -> str:
    return next(each for each in map(numbered, count()) if each not in taken)
