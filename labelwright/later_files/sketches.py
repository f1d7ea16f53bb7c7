"""What some rows show of a column: enough to know it in a later file, with hashes in place of values."""

import re
import statistics
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from labelwright.later_files.types import Fields
from labelwright.values import loose
from labelwright.values.flags import Cause
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules

MOST_ROWS = 1000
_MOST_CELLS = 100_000
_CELLS_FOR_SHAPES = 100
_RUN = re.compile(r"(\d+)|([^\W\d_]+)")


@dataclass(frozen=True)
class Sketch:
    name: str
    #: Each one that a file has given it.
    headers: list[str]
    #: For each row, a hash of its cell, or 0 if that is empty.
    cells: list[int]
    #: The share of the values of each kind, such as "date", and of each shape, such as "4-2-2".
    kinds: dict[str, float] = field(default_factory=dict)
    shapes: dict[str, float] = field(default_factory=dict)
    #: Of the sizes of its numbers, if it holds numbers.
    quartiles: list[float] = field(default_factory=list)
    #: The share of its values that its rules do not allow.
    not_allowed: float = 0.0
    #: Its hashes tell nothing of its values.
    is_hidden: bool = False

    def hidden(self) -> "Sketch":
        """A short value can be guessed from its hash."""
        cells = [2 * row + 2 if cell else 0 for row, cell in enumerate(self.cells)]
        return replace(self, cells=cells, quartiles=[], is_hidden=True)

    @property
    def filled(self) -> list[int]:
        return [cell for cell in self.cells if cell]


def sampled(count: int) -> list[int]:
    """The places of the rows that stand for a file: its first, which the next often repeats, and more."""
    if count <= MOST_ROWS:
        return list(range(count))
    run = MOST_ROWS // 6
    starts = [(count - run) * third // 3 for third in (1, 2, 3)]
    return sorted({*range(3 * run), *(at for start in starts for at in range(start, start + run))})


def sketch(
    headers: Mapping[str, Iterable[str]], rows: Sequence[Fields], rules: Mapping[str, Rules] | None = None
) -> list[Sketch]:
    """`headers` and `rules` are by the name of their column."""
    rows = rows[: max(50, _MOST_CELLS // max(len(headers), 1))]
    return [
        _sketch(name, own, [row.get(name, "").strip() for row in rows], (rules or {}).get(name))
        for name, own in headers.items()
    ]


def _sketch(name: str, headers: Iterable[str], cells: list[str], rules: Rules | None) -> Sketch:
    filled = [cell for cell in cells if cell]
    some = filled[:: len(filled) // _CELLS_FOR_SHAPES + 1]
    kinds = _shares(map(_kind, some))
    sizes = [abs(loose.number(cell) or 0) for cell in some] if kinds.get("number", 0) > 0.8 else []
    return Sketch(
        name,
        [each for each in dict.fromkeys(headers) if each],
        [zlib.crc32(cell.casefold().encode("utf-8", "replace")) | 1 if cell else 0 for cell in cells],
        kinds,
        _shares(_RUN.sub(_shape_of_run, cell[:80])[:12] for cell in some),
        [float(f"{each:.2g}") for each in statistics.quantiles(sizes, method="inclusive")]
        if sizes[1:]
        else [],
        _not_allowed(filled, rules),
    )


def _kind(cell: str) -> str:
    if not any(map(str.isdigit, cell[:80])) or len(cell) > 40:
        return "words"
    if loose.is_date(cell):
        return "date"
    return "number" if loose.number(cell) is not None else "words" if " " in cell else "code"


def _shape_of_run(run: re.Match[str]) -> str:
    return str(len(run[1])) if run[1] else "A" if run[2][0].isupper() else "a"


def _shares(items: Iterable[str]) -> dict[str, float]:
    counts = Counter(items)
    return {item: round(count / counts.total(), 3) for item, count in counts.items()}


def _not_allowed(cells: list[str], rules: Rules | None) -> float:
    if not (cells and rules and rules.allowed):
        return 0.0
    reader, counts = Reader(rules), Counter(cells)
    flags = ((reader.read(cell).flag, count) for cell, count in counts.items())
    return round(
        sum(count for flag, count in flags if flag and flag.cause is Cause.NOT_ALLOWED) / len(cells), 3
    )
