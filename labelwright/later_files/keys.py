"""Proposes the column by which a source's rows are known from file to file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from labelwright.later_files import similarity
from labelwright.later_files.columns import Followed, Following
from labelwright.later_files.sketches import Sketch

_NAMED_AS_KEY = re.compile(
    r"(?i:(?<![a-z])(id|key|sku|isbn|ean|upc|code|codigo|ref|no|nr|number)(?![a-z]))|[a-z]I[Dd]$"
)
# A key that is missing here and there is still the key, and those rows are named.
_NEARLY_ALL = 0.75
_SAME_ITEM = 0.4
_SOME = 0.25

#: A column in the file, and in its source.
_Pair = tuple[Sketch, Sketch]


class Key(NamedTuple):
    column: str
    #: Rows of the file have the key of a known row, and look like that row.
    is_shared: bool
    #: And some of those have other values.
    has_changes: bool
    #: Unlike rows of one file share it, as an order's lines do. Updating by it would overwrite a row with
    #: another, so only a person may choose that.
    repeats: bool


def propose(following: Following, titles: Mapping[str, str]) -> Key | None:
    """`titles` are what people call the source's columns."""
    ranked = []
    for place, each in enumerate(following.columns):
        if each.known and _is_unique(each.own) and _is_unique(each.known) and not _is_measure(each.own):
            names = [*each.own.headers, titles.get(each.known.name, "")]
            is_named = any(map(_NAMED_AS_KEY.search, names))
            rows = similarity.rows_sharing(each.own, each.known)
            others = _others(following, each)
            same = _share_the_same(others, rows)
            # An author's other book is no change to the first, whatever else they have in common.
            names_differ = not is_named and _share_the_same(filter(_is_name, others), rows) < _NEARLY_ALL
            is_same_item = same >= _SAME_ITEM or (is_named and len(following.columns) == 2)
            # A few repeats of a name are to be expected in any list.
            fewest = 1 if is_named else _SOME * min(len(each.own.cells), len(each.known.cells))
            is_shared = len(rows) >= fewest and is_same_item and not names_differ
            if is_shared or is_named:
                own = [column.own for column in following.columns]
                repeats = _repeats(each.own, own) or _repeats(each.known, following.known)
                # A quantity or a description may be unique by chance, and is then no better a key.
                is_sound = not repeats and (is_named or each.own.kinds.get("code", 0) > 0.5)
                merit = is_shared, is_named, is_sound, len(rows), -each.own.kinds.get("words", 0), -place
                ranked.append((merit, Key(each.known.name, is_shared, is_shared and same < 1, repeats)))
    return max(ranked)[1] if ranked else None


def likeliest(sketches: Sequence[Sketch]) -> str:
    """From one file alone: the column that is named as a key, or else the first unique code."""
    unique = [each for each in sketches if _is_unique(each) and not _is_measure(each)]
    named = [each for each in unique if any(map(_NAMED_AS_KEY.search, each.headers))]
    return next((each.name for each in named or unique if named or each.kinds.get("words", 0) < 0.5), "")


def _is_unique(sketch: Sketch) -> bool:
    return len(set(sketch.filled)) >= max(_NEARLY_ALL * len(sketch.cells), 1)


def _repeats(sketch: Sketch, columns: Sequence[Sketch]) -> bool:
    """A row that is in its file twice, cell for cell, counts once."""
    if len(set(sketch.filled)) == len(sketch.filled):
        return False
    rows = {row for row in zip(sketch.cells, *(each.cells for each in columns), strict=True) if row[0]}
    return len(rows) > len(set(sketch.filled))


def _is_measure(sketch: Sketch) -> bool:
    """Amounts and dates differ from row to row too."""
    has_decimals = sketch.kinds.get("number", 0) > 0.5 and any(map(re.compile(r"[.,]").search, sketch.shapes))
    return has_decimals or sketch.kinds.get("date", 0) > 0.5


def _is_name(pair: _Pair) -> bool:
    return _is_unique(pair[1]) and pair[1].kinds.get("words", 0) > 0.5


def _others(following: Following, key: Followed) -> list[_Pair]:
    """A column with one value would agree in any rows."""
    known = ((each.own, each.known) for each in following.columns if each.known and each is not key)
    others = [pair for pair in known if not pair[1].is_hidden]
    return [pair for pair in others if len(set(pair[1].cells)) > 1] or others


def _share_the_same(columns: Iterable[_Pair], rows: list[tuple[int, int]]) -> float:
    """Of these rows' cells. A line number that starts again in each file has few."""
    same = [own.cells[row] == known.cells[known_row] for own, known in columns for row, known_row in rows]
    return sum(same) / len(same) if same else 1
