"""Writes mapped records in input order: as labelled JSONL, or as the target's clean table."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import starmap
from json.encoder import encode_basestring
from typing import BinaryIO, TextIO

from extraction.engine.mapping.mapper import MappedSite
from labelwright.files import writers
from labelwright.files.errors import Problem
from labelwright.files.records import Record
from labelwright.files.schemas import Target
from labelwright.files.text import escape_line_breaks
from labelwright.files.writers.columns import with_flags
from labelwright.values.flags import Cell, FlagCounts, flags_text
from labelwright.values.types import ColumnType, Value

Items = Sequence[Record | Problem]


def write_labels(out: TextIO, items: Items, sites: Mapping[str, MappedSite]) -> None:
    """A line for each item, in the shape of a labelled record, with each label's confidence."""
    results = {source: zip(site.slots, site.labels, strict=True) for source, site in sites.items()}
    chances = {source: site.confidences for source, site in sites.items()}

    # All but the text is the same from record to record, and encoding it anew would be most of the work.
    @lru_cache(100_000)
    def after_text(source: str, slot: int, label: str | None, path: str, key: str) -> str:
        rest = {"label": label, "confidence": round(chances[source][slot].get(label, 0), 3)}
        rest |= {name: value for name, value in (("path", path), ("key", key)) if value}
        return json.dumps(rest, ensure_ascii=False)[1:]

    for item in items:
        if isinstance(item, Problem):
            out.write(json.dumps({"error": str(item)}) + "\n")
            continue
        source = item.source
        elements = [
            f'{{"text": {encode_basestring(text)}, {after_text(source, slot, label, path, key)}'
            for (text, _, path, key), slot, label in zip(item.elements, *next(results[source]), strict=True)
        ]
        line = f'{{"source": {encode_basestring(source)}, "elements": [{", ".join(elements)}]}}\n'
        out.write(escape_line_breaks(line))


def write_table(
    out: BinaryIO, writer: writers.Writer, target: Target, rows: Iterable[tuple[str, list[Cell]]]
) -> FlagCounts:
    """Each row comes with where it is from."""
    names, counts = [column.name for column in target.columns], FlagCounts()

    def values(place: str, cells: list[Cell]) -> list[Value]:
        flagged = [pair for pair in zip(names, cells, strict=True) if pair[1].flag]
        counts.add(place, flagged)
        return [*(cell.value for cell in cells), flags_text(flagged)]

    columns = [writers.Column(column.name, ColumnType(column.type)) for column in target.columns]
    writer.write(out, with_flags(columns), starmap(values, rows))
    return counts
