"""Mapping from Python, with plain lists and dicts and no Django."""

import io
import json
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from extraction.engine import DEFAULT_MODEL
from extraction.engine.mapping import mapper
from extraction.engine.mapping.left_out import describe_left_out
from extraction.engine.sampling import spread
from extraction.engine.table.finished import finished_rows
from extraction.engine.table.formats import SourceFormat
from labelwright.errors import LabelwrightError
from labelwright.files import limits, writers
from labelwright.files.errors import Problem
from labelwright.files.records import Record, check_labels, read_records, record_as_json
from labelwright.files.schemas import Column, Target, from_table_schema
from labelwright.files.writers.columns import with_flags
from labelwright.learning import arrays
from labelwright.learning.pretrained import suggesting
from labelwright.values.flags import FlagCounts, flags_text
from labelwright.values.formats import check_format
from labelwright.values.inference import likely_type

__all__ = ["Mapper", "load_mapper", "train_mapper"]

_KIND, _FORMAT = "mapper", 1
_ROWS_KEPT = 1000


class Mapper:
    """Made by `train_mapper` or `load_mapper`.

    A record is {"source": "shop", "elements": [{"text": "Emma"}, ...]}, or a plain dict or list of values.
    Pass many records of a site at once: they are evidence for each other.
    """

    def __init__(
        self,
        columns: list[Column],
        rows: list[list[str]],
        labelled: list[Record],
        model: str,
        embeddings: bool | None,
    ) -> None:
        self._columns, self._rows, self._labelled, self._model = columns, rows, labelled, model
        self._embeddings = embeddings
        with suggesting("Or pass embeddings=False, which needs no download, but is less accurate."):
            self._engine = mapper.train(columns, rows, labelled, model, use_embeddings=embeddings)
        self._warn()

    def label(self, records: Iterable[Any], *, source: str = "records") -> list[dict[str, Any]]:
        """The records with a `label` and a `confidence` on each element. `source` is for those with none."""
        listed, labelled = _records(records, source), []
        for record, site, slots, labels in _in_order(listed, self._mapped(listed)):
            labelled.append(record_as_json(record))
            for element, slot, label in zip(labelled[-1]["elements"], slots, labels, strict=True):
                element.update(label=label, confidence=site.confidences[slot].get(label, 0.0))
        return labelled

    def rows(
        self, records: Iterable[Any], *, source: str = "records", decimal: str = "", date_order: str = ""
    ) -> list[dict[str, Any]]:
        """A typed row for each record. A flagged value is None, and its text is under the key `flags`.

        `decimal` ("." or ",") and `date_order` ("dmy" or "mdy") are for fields whose values do not show them.
        """
        check_format(decimal, date_order)
        listed = _records(records, source)
        sites = self._mapped(listed)
        target, chosen = Target(tuple(self._columns), self._rows), SourceFormat(False, decimal, date_order)
        keys = [column.name for column in with_flags([writers.Column(own.name) for own in self._columns])]
        rows, counts = [], FlagCounts()
        for number, cells in enumerate(finished_rows(target, [listed], sites, chosen), 1):
            named = list(zip(keys, cells, strict=False))
            counts.add(f"record {number}", named)
            rows.append({name: cell.value for name, cell in named} | {keys[-1]: flags_text(named)})
        for message in [*describe_left_out(listed, sites), *counts.warnings()]:
            warnings.warn(message, stacklevel=2)
        return rows

    def _mapped(self, records: list[Record]) -> dict[str, mapper.MappedSite]:
        _check_sources(records)
        sites = self._engine.map_sites(records)
        self._warn()
        return sites

    def _warn(self) -> None:
        while self._engine.warnings:
            warnings.warn(self._engine.warnings.pop(0), stacklevel=4)

    def save(self, path: str | os.PathLike[str]) -> None:
        """The file holds what was learnt from, target rows and labelled records included.

        Only its owner can read it.
        """
        details = {
            "columns": [asdict(column) for column in self._columns],
            "rows": self._rows,
            "labelled": [record_as_json(record) for record in self._labelled],
            "model": self._model,
            "embeddings": self._embeddings,
        }
        arrays.save(path, arrays.pack(_KIND, _FORMAT, details, {}))


def train_mapper(
    rows: Iterable[Mapping[str, Any]] = (),
    *,
    columns: Sequence[str] | Mapping[str, str] | None = None,
    schema: Mapping[str, Any] | None = None,
    labelled: Iterable[Any] = (),
    model: str = DEFAULT_MODEL,
    embeddings: bool = True,
) -> Mapper:
    """Learns from the target's `rows`, from `labelled` records, from both, or from the names alone.

    `columns` holds names, or maps each to its type. By default they are the rows' keys, with the types that
    their values show. `schema` is a Table Schema, in their place.
    `embeddings=False` does without the download.
    """
    given = spread(list(rows), _ROWS_KEPT)
    if not all(isinstance(row, Mapping) for row in given):
        raise LabelwrightError('Each row must be a dict. Of a data frame, pass `to_dict("records")`.')
    given = [{str(name): value for name, value in row.items()} for row in given]
    described = _columns(given, columns, schema)
    limits.COLUMNS.check(len(described), "The target")
    names = [column.name for column in described]
    table = [[_as_text(row.get(name)) for name in names] for row in given]
    records = _records(labelled, "records")
    _check_sources(records)
    for record in records:
        if not record.labelled:
            raise LabelwrightError(f"Labelled record {record.line} has no labels.")
    checked = [_good(check_labels(record, names)) for record in records]
    return Mapper(described, table, checked, model, embeddings)


def load_mapper(path: str | os.PathLike[str], *, embeddings: bool = True) -> Mapper:
    """Trains again from what `Mapper.save` kept, which takes a second or so and gives the same labels."""
    saved, _ = arrays.unpack(Path(path).read_bytes(), _KIND, _FORMAT)
    columns = [Column(**column) for column in saved["columns"]]
    labelled = _records(saved["labelled"], "records")
    # A file of release 0.1.0 does not say if it had the embeddings, and must open where it had none.
    return Mapper(columns, saved["rows"], labelled, saved["model"], embeddings and saved.get("embeddings"))


def _columns(
    rows: list[Mapping[str, Any]], columns: Sequence[str] | Mapping[str, str] | None, schema: Any
) -> list[Column]:
    if isinstance(columns, str):
        raise LabelwrightError("The columns must be a list of names, not one string.")
    if schema is not None:
        if columns is not None:
            raise LabelwrightError("Give the columns or a schema, not both.")
        return list(from_table_schema(schema).columns)
    if isinstance(columns, Mapping):
        return [Column(str(name), kind) for name, kind in columns.items()]
    names = dict.fromkeys(name for row in rows for name in row) if columns is None else map(str, columns)
    return [Column(name, likely_type(name, [_as_text(row.get(name)) for row in rows])) for name in names]


def _in_order(
    records: list[Record], sites: Mapping[str, mapper.MappedSite]
) -> Iterator[tuple[Record, mapper.MappedSite, list[int], list[str | None]]]:
    results = {name: zip(site.slots, site.labels, strict=True) for name, site in sites.items()}
    return ((record, sites[record.source], *next(results[record.source])) for record in records)


def _as_text(value: Any) -> str:
    return "" if value is None or value != value else str(value)  # Only NaN differs from itself.


def _records(given: Iterable[Any], source: str) -> list[Record]:
    """Through the reader of files, so that both take the same shapes."""
    listed = list(given)
    if not listed:
        return []
    # The extra line keeps a lone record that holds a list from being taken for a wrapper of records.
    lines = [json.dumps(record, default=str) for record in [*listed, ["end"]]]
    items = read_records(io.BytesIO("\n".join(lines).encode()), "records.jsonl", source=source)
    return [_good(item) for item in items if isinstance(item, Record) or item.rejected][:-1]


def _check_sources(records: list[Record]) -> None:
    limits.SOURCES.check(len({record.source for record in records}), "The list of records")


def _good(item: Record | Problem) -> Record:
    if isinstance(item, Problem):
        raise LabelwrightError(f"Record {item.line}: {item.message}")
    return item
