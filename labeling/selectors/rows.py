"""Reads a table's stored rows, which lie in the blocks of the files that brought them."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
from django.http import Http404

from labeling.engine.cells import Parser
from labeling.models import RowBlock, Table, TableFile
from labelwright.imports import holdings, matching
from labelwright.imports.holdings import Places
from labelwright.imports.models import File
from labelwright.later_files.types import Fields, numbered
from labelwright.relations.relation import rows_a_part

_BLOCKS_AT_ONCE = 10


class StoredRows:
    """The rows that are there, file by file."""

    def __init__(self, table: Table) -> None:
        self._table, self._places = table, Places(table.source)
        self._numbers = {each.file: matching.as_array(each.packed_numbers) for each in self._places.holdings}
        self.columns_of = cache(self._columns_of)

    @property
    def row_length(self) -> int:
        return max((file.row_length for file in self._numbers), default=0)

    @cached_property
    def parts(self) -> dict[str, tuple[File, np.ndarray]]:
        """By key: a file, and the places of some of its rows. It stays the same until one goes."""
        found = {}
        for at, holding in enumerate(self._places.holdings):
            numbers, holders = self._numbers[holding.file], self._places.holders
            is_own = (holders[numbers.clip(max=len(holders) - 1)] == at) & (numbers < len(holders))
            size = rows_a_part(self._widths[holding.file_id], holding.file.row_length)
            for start in range(0, len(numbers), size):
                found[f"{holding.file_id}-{start}"] = (
                    holding.file,
                    np.flatnonzero(is_own[start : start + size]) + start,
                )
        return found

    def of_part(self, key: str, ids: Collection[int] | None) -> Iterator[tuple[int, str, int, list[str]]]:
        """Each row's id, what it was first made from, its line and its cells."""
        file, places = self.parts[key]
        own = self._places.ids[self._numbers[file][places]]
        if ids is not None:
            wanted = np.isin(own, list(ids))
            places, own = places[wanted], own[wanted]
        identities = map(str, holdings.digests_of(self._table.source, own).tolist())
        for row_id, identity, (line, cells) in zip(
            own.tolist(), identities, rows_at(file.pk, places), strict=True
        ):
            yield row_id, identity, line, cells

    def find(self, row_id: int) -> tuple[File, list[str]]:
        for number in np.flatnonzero((self._places.ids == row_id) & (self._places.holders >= 0)):
            file = self._places.holdings[self._places.holders[number]].file
            return file, next(rows_at(file.pk, np.flatnonzero(self._numbers[file] == number)))[1]
        raise Http404

    def _columns_of(self, file: File) -> dict[str, tuple[int, Parser]]:
        """By column id: its place in the file's rows, and how the file writes it."""
        columns = file_columns(file.pk)
        return {str(each["id"]): (place, each["parser"]) for place, each in enumerate(columns) if each}

    @cached_property
    def _widths(self) -> dict[int, int]:
        return dict(self._table.table_files.values_list("file", "width"))


def file_columns(file_id: int) -> list[dict[str, Any]]:
    return TableFile.objects.values_list("columns", flat=True).get(file=file_id)


def rows_at(file_id: int, places: np.ndarray) -> Iterator[tuple[int, list[str]]]:
    """The line and the cells of a file's rows at these places, which are in order."""
    if not len(places):
        return
    blocks = RowBlock.objects.filter(file=file_id, stop__gt=places[0], start__lte=places[-1])
    spans = blocks.order_by("start").values_list("pk", "start", "stop")
    wanted = [
        (pk, own)
        for pk, start, stop in spans
        if len(own := places[slice(*places.searchsorted([start, stop]))] - start)
    ]
    for first in range(0, len(wanted), _BLOCKS_AT_ONCE):
        some = dict(wanted[first : first + _BLOCKS_AT_ONCE])
        for pk, rows in blocks.filter(pk__in=some).order_by("start").values_list("pk", "rows"):
            yield from map(rows.__getitem__, some[pk].tolist())


def fields_of(table: Table, numbers: Sequence[int]) -> Iterator[tuple[int, Fields]]:
    """Each from the newest file that has ever held it."""
    names = {
        pk: numbered(place) for pk, place in table.columns.values_list("pk", "place") if place is not None
    }
    left = np.zeros(max(table.source.last_number, max(numbers, default=0)) + 1, bool)
    left[np.array(numbers, int)] = True
    for holding in table.source.holdings.filter(file__stage="", size__gt=0).order_by("-pk").iterator(1):
        held = matching.as_array(holding.packed_numbers)
        places = np.flatnonzero(left[held.clip(max=len(left) - 1)] & (held < len(left)))
        if not len(places):
            continue
        columns = file_columns(holding.file_id)
        own = [names.get(column.get("id", 0), "") for column in columns]
        for number, (_line, cells) in zip(
            held[places].tolist(), rows_at(holding.file_id, places), strict=True
        ):
            yield number, {name: cell for name, cell in zip(own, cells, strict=False) if name and cell}
        left[held[places]] = False
        if not left.any():
            return
