"""A site's records, for later files. A cell's column is its key, or else its slot in the site's layout."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from extraction.engine.identities import identity
from extraction.engine.layouts.layout import UNPLACED, Layout
from extraction.engine.table.formats import field_name
from labelwright.files.records import Element, Record
from labelwright.later_files.row_kinds import RowKind
from labelwright.later_files.types import Fields, header_in

_NEARLY_ALL = 0.8
_UNPLACED = field_name("", UNPLACED)


class RecordRows(RowKind[Record]):
    def __init__(self, layout: Layout | None) -> None:
        self._layout = layout

    def columns(self, rows: Sequence[Record]) -> dict[str, str]:
        in_tables = {each.columns for each in rows}
        found = {key: header_in(key) for keys in sorted(in_tables, key=len) for key in keys}
        unnamed: dict[int, list[Element]] = defaultdict(list)
        for record, slots in zip(rows, self._slots(rows), strict=True) if () in in_tables else ():
            for element, slot in zip(record.elements, slots, strict=True):
                found.setdefault(field_name(element.key, slot), header_in(element.key))
                if not element.key and slot != UNPLACED:
                    unnamed[slot].append(element)
        found.pop(_UNPLACED, None)
        return found | {field_name("", slot): self._mark(slot, own) for slot, own in unnamed.items()}

    def fields(self, rows: Sequence[Record]) -> list[Fields]:
        return list(map(fields_of, rows, self._slots(rows)))

    def arranged(self, row: Record, names: Mapping[str, str], kept: Fields) -> Record:
        elements = [
            each if (key := names.get(each.key, each.key)) == each.key else each._replace(key=key)
            for each in row.elements
        ]
        elements += (
            Element(text, key=key) for key, text in kept.items() if row.in_table and self.is_movable(key)
        )
        return row._replace(elements=tuple(elements))

    def identity(self, row: Record) -> str:
        return identity([(text, path, key) for text, _label, path, key in row.elements])

    def is_movable(self, column: str) -> bool:
        return not (column.startswith("#") and column[1:].lstrip("-").isdigit())

    def _slots(self, rows: Sequence[Record]) -> list[list[int]]:
        if self._layout and not all(element.key for record in rows for element in record.elements):
            return self._layout.assign(rows)
        return [[UNPLACED] * len(record.elements) for record in rows]

    def _mark(self, number: int, elements: Sequence[Element]) -> str:
        """The header of a field with no key: its caption, its heading or its place in the page."""
        slot = self._layout.slots[number] if self._layout else None
        if (
            slot
            and slot.name
            and sum(each.text.startswith(slot.caption) for each in elements) >= _NEARLY_ALL * len(elements)
        ):
            return slot.name
        return "/".join(Counter(each.path for each in elements).most_common(1)[0][0].split("/")[-2:])


def fields_of(record: Record, slots: Sequence[int]) -> Fields:
    cells: dict[str, str] = {}
    for element, slot in zip(record.elements, slots, strict=True):
        name = field_name(element.key, slot)
        cells[name] = f"{cells[name]} | {element.text}" if name in cells else element.text
    return cells
