"""When two records of one source are the same record."""

from collections.abc import Sequence
from operator import itemgetter


def identity(elements: Sequence[Sequence[str]], labels: Sequence[int | None] = ()) -> str:
    """From the text, path and key of each element. Keyed fields may come in any order, and others not."""
    marks = labels or [None] * len(elements)
    fields = [(key, text, label) for (text, _path, key), label in zip(elements, marks, strict=True)]
    return repr(sorted(fields, key=itemgetter(0)))


def row_identity(elements: Sequence[Sequence[str]], labels: Sequence[int | None]) -> str:
    """Of a row of the target, whatever its columns were called then."""
    return repr(
        sorted((label or 0, text) for (text, _path, _key), label in zip(elements, labels, strict=True))
    )
