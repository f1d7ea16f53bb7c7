"""Text whose columns are lined up with spaces. A cell may be empty, so places count as well as gaps."""

import re
from itertools import zip_longest

_WIDE_SPACE = re.compile(r"[ \t]{2,}|\t")
_LONGEST_LINE = 2000

Gap = tuple[int, int]


def is_aligned(lines: list[str]) -> bool:
    if any(line.startswith('"') for line in lines):
        return False
    gaps = find_gaps(lines)
    widths = [len(split_line(line, gaps)) for line in lines]
    width = max(set(widths), key=widths.count, default=0)
    if width < 2:
        return False
    below_titles = widths[widths.index(width) :] if widths.count(width) > 3 else widths
    return widths.count(width) > 1 and widths.count(width) >= 0.8 * len(below_titles)


def find_gaps(lines: list[str]) -> list[Gap]:
    """The places between columns, at which every row has spaces."""
    rows = [line.rstrip() for line in lines if len(line) < _LONGEST_LINE and "  " in line.strip()]
    if len(rows) < 2 or any("\t" in row for row in rows):
        return []
    used = "".join(" " if set(place) == {" "} else "x" for place in zip_longest(*rows, fillvalue=" "))
    gaps = [gap.span() for gap in re.finditer(r"(?<=x) +", used)]
    return [(start, end) for start, end in gaps if end - start > 1 or _is_narrow_gap(start, rows)]


def _is_narrow_gap(place: int, rows: list[str]) -> bool:
    """One that the longest value all but fills, as against the spaces in New York and San Jose."""
    wide = sum(
        "  " in row[place - 1 : place + 2] and bool(row[place + 1 : place + 2].strip()) for row in rows
    )
    return wide >= len(rows) / 2


def split_line(line: str, gaps: list[Gap]) -> list[str]:
    parts = _WIDE_SPACE.split(line.strip())
    if len(parts) > len(gaps):
        return parts
    line = line.rstrip().ljust(gaps[-1][1])
    cuts = [line.find("  ", *gap) for gap in gaps]
    cuts = [cut if cut >= 0 else line.find(" ", *gap) for cut, gap in zip(cuts, gaps, strict=True)]
    if -1 in cuts:  # A title, or a value that runs into the next column.
        return parts
    return [line[start:end].strip() for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
