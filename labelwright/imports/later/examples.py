"""A comparison as JSON: its counts, and the first rows of each kind."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from labelwright.imports.later.importer import Item, LaterImporter
from labelwright.later_files.later_file import LaterFile
from labelwright.later_files.types import Fields

_ROWS_SHOWN = 20
_CELLS_SHOWN = 8
_LONGEST = 300


def summary(importer: LaterImporter, files: Mapping[str, LaterFile]) -> dict[str, Any]:
    counts = Counter[str]()
    for later in files.values():
        outcome = later.outcome
        counts.update(outcome.counts() | {"doubled": len(outcome.doubled), "keyless": len(outcome.keyless)})
    found: dict[str, Any] = {"counts": dict(counts), "worked_on": 0, "drift": [], "sources": []}
    found |= {"changed": [], "gone": list(islice(_gone(files), _ROWS_SHOWN)), "keyless": []}
    doubled = defaultdict(list)
    for later, kind, place, item in _wanted_rows(importer, files):
        row = later.fields(item.row)
        if kind == "changed":
            [(_number, old)] = later.earlier.fields([int(later.outcome.before[place])])
            cells = _changed_cells(later, old, {**row, **later.outcome.kept.get(place, {})})
            found["changed"].append({"line": item.line, "row": _name(later, old), "cells": cells})
        elif kind == "doubled":
            doubled[_name(later, row)].append(item.line)
        else:
            found["keyless"].append(item.line)
    return found | {"doubled": [{"key": key, "lines": lines} for key, lines in doubled.items()]}


def _wanted_rows(
    importer: LaterImporter, files: Mapping[str, LaterFile]
) -> Iterator[tuple[LaterFile, str, int, Item]]:
    """The file is read again, as far as the last of them."""
    wanted: dict[tuple[str, int], list[str]] = defaultdict(list)
    for kind in ("changed", "doubled", "keyless"):
        places = ((name, place) for name, later in files.items() for place in _places(later, kind))
        for each in islice(places, _ROWS_SHOWN):
            wanted[each].append(kind)
    seen = Counter[str]()
    for item in importer.items() if wanted else ():
        place = seen[item.source]
        seen[item.source] += 1
        for kind in wanted.pop((item.source, place), ()):
            yield files[item.source], kind, place, item
        if not wanted:
            return


def _places(later: LaterFile, kind: str) -> list[int]:
    outcome = later.outcome
    places = outcome.is_changed.nonzero()[0] if kind == "changed" else getattr(outcome, kind)
    first: list[int] = places[:_ROWS_SHOWN].tolist()
    return first


def _gone(files: Mapping[str, LaterFile]) -> Iterator[str]:
    for later in files.values():
        for _number, row in later.earlier.fields(later.outcome.gone[:_ROWS_SHOWN].tolist()):
            yield " · ".join(islice(row.values(), _CELLS_SHOWN))[:_LONGEST]


def _changed_cells(later: LaterFile, old: Fields, new: Fields) -> list[dict[str, str]]:
    known = (name for name in {**new, **old} if name in later.match.known.titles)
    names = [name for name in known if name in later.columns or not later.earlier.fixed]
    pairs = [(name, old.get(name, ""), new.get(name, "")) for name in names]
    return [
        {"column": later.match.known.title(name), **_around_the_change(before, now)}
        for name, before, now in pairs
        if before != now
    ][:_CELLS_SHOWN]


def _around_the_change(before: str, now: str) -> dict[str, str]:
    same = next(
        (at for at, (a, b) in enumerate(zip(before, now, strict=False)) if a != b), min(len(before), len(now))
    )
    start = same - _LONGEST // 3 if same > _LONGEST // 2 else 0
    return {
        name: "…" * bool(start) + text[start:][:_LONGEST] for name, text in (("before", before), ("now", now))
    }


def _name(later: LaterFile, row: Fields) -> str:
    """Its key, or else its first cell."""
    cells = [row.get(name, "") for name in later.key] if later.mode != "add" else []
    return " · ".join(cells or islice(row.values(), 1))[:80]
