"""Writes mapped records in input order: as labelled JSONL, or as the target's clean table."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from json.encoder import encode_basestring
from typing import BinaryIO, TextIO

from extraction.engine.mapper import MappedSite
from extraction.engine.rows import RowMaker
from labelwright.files import writers
from labelwright.files.errors import Problem, Problems
from labelwright.files.records import Record
from labelwright.files.schemas import Target
from labelwright.files.text import escape_line_breaks
from labelwright.files.values import ColumnType, Value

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
    out: BinaryIO,
    writer: writers.Writer,
    target: Target,
    files: Sequence[tuple[str, Items]],
    sites: Mapping[str, MappedSite],
) -> list[tuple[str, Problems]]:
    """A CSV row for each record. Returns what is wrong with the rows of each named file."""
    results = {source: zip(site.slots, site.labels, strict=True) for source, site in sites.items()}
    makers = {source: RowMaker(target.columns, target.rows, site.layout) for source, site in sites.items()}
    key_places = [place for place, column in enumerate(target.columns) if column.key]
    found = [(name, Problems()) for name, _ in files]
    seen: dict[tuple[Value, ...], tuple[str, int]] = {}

    def rows(name: str, items: Items, problems: Problems) -> Iterator[list[Value]]:
        for record in (item for item in items if isinstance(item, Record)):
            row = makers[record.source].row(record, *next(results[record.source]))
            values = row.values
            for problem in row.problems:
                problems.add(record.line, problem)
            key = tuple(values[place] for place in key_places)
            if key in seen:
                problems.add(record.line, "The key is the same as in {}, line {}.".format(*seen[key]))
            elif key and None not in key:
                seen[key] = name, record.line
            yield values

    columns = [writers.Column(column.name, ColumnType(column.type)) for column in target.columns]
    parts = (rows(name, items, problems) for (name, items), (_, problems) in zip(files, found, strict=True))
    writer.write(out, columns, (row for part in parts for row in part))
    return found
