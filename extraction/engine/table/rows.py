"""Turns a record and its labels into a row of the target's cells. It needs no trained model."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from extraction.engine.captions import ColumnStyle, cleaned
from extraction.engine.layouts.layout import UNPLACED, Layout
from extraction.engine.layouts.slots import Slot
from extraction.engine.reshaping import rules
from extraction.engine.sampling import spread
from extraction.engine.table.formats import SourceFormat
from extraction.engine.table.units import unit_of, with_named_unit
from labelwright.errors import LabelwrightError
from labelwright.files.records import STRUCK_OUT, Record
from labelwright.files.schemas import Column
from labelwright.translation import gettext as _
from labelwright.values import mentions
from labelwright.values.flags import CARRIED, Cause, Cell, Flag, carried, value_text
from labelwright.values.formats import Format
from labelwright.values.reader import Reader
from labelwright.values.types import QUANTITIES, TEXTUAL, as_text
from labelwright.values.units import are_same

_ROWS_TO_READ = 200
_MISSING = Flag(Cause.REQUIRED)


class _Field(NamedTuple):
    """How one slot's texts become one column's values."""

    place: int
    caption: str
    brackets: bool
    read: Callable[[str], Cell]


class Reshaping(NamedTuple):
    """A site's rules, by the name of their column, and the names that they may give."""

    rules: Mapping[str, rules.Rule]
    site: str
    file: str


class RowMaker:
    """For one file of a site. The target's rows show what a column's values look like with no caption."""

    def __init__(
        self,
        columns: Sequence[Column],
        target_rows: Sequence[Sequence[str]],
        layout: Layout,
        source: SourceFormat,
        usual_units: dict[str, str] | None = None,
        reshaping: Reshaping | None = None,
    ) -> None:
        """`usual_units` is for the columns whose rules name none. The first field with a unit sets one."""
        self._columns, self._layout, self._source = [*map(with_named_unit, columns)], layout, source
        self._usual_units = {} if usual_units is None else usual_units
        self._reshaping = reshaping
        self._rule_readers: dict[str, Callable[[str], Cell]] = {}
        self._places = {column.name: place for place, column in enumerate(columns)}
        rows = spread(target_rows, _ROWS_TO_READ)
        self._styles = [
            ColumnStyle.of(
                column.name, column.type not in TEXTUAL, [row[at] for row in rows if at < len(row)]
            )
            for at, column in enumerate(columns)
        ]
        self._empty = [Cell(flag=_MISSING if column.required else None) for column in columns]
        self._fields: dict[tuple[int, str, str], _Field] = {}
        self._readers = cache(lambda place: Reader(self._columns[place]))

    def row(
        self,
        record: Record,
        slots: Sequence[int],
        labels: Sequence[str | None],
        own: Collection[str | None] = (),
    ) -> list[Cell]:
        """`own` has the columns that a person filled for this record alone, which no rule changes."""
        found: dict[int, list[Cell]] = {}
        struck_out: dict[int, list[Cell]] = {}
        for (raw, _label, path, key), slot, label in zip(record.elements, slots, labels, strict=True):
            if label is None:
                continue
            place, caption, brackets, read = self._fields.get((slot, key, label)) or self._field(
                slot, key, label
            )
            if raw.startswith(CARRIED):
                before = carried(raw, path)
                found.setdefault(place, []).append(_still_flagged(read(as_text(before.value)), before))
                continue
            text = (
                raw
                if self._source.is_table and not caption
                else cleaned(raw, caption, brackets, self._styles[place])
            )
            cell = read(text)
            parts = (struck_out if key == STRUCK_OUT else found).setdefault(place, [])
            parts.append(cell if text == raw else cell._replace(raw=raw))
        cells = self._empty.copy()
        # A price that is struck out gives way to the one that replaced it: the two are no conflict.
        for place, parts in (struck_out | found).items():
            cell = parts[0] if len(parts) == 1 else _joined(self._columns[place], parts, self._readers(place))
            is_empty = cell.value is None and not cell.flag
            cells[place] = cell._replace(flag=cells[place].flag) if is_empty else cell
        if self._reshaping and self._reshaping.rules:
            self._reshape(self._reshaping, record, slots, own, cells)
        return cells

    def _reshape(
        self,
        reshaping: Reshaping,
        record: Record,
        slots: Sequence[int],
        own: Collection[str | None],
        cells: list[Cell],
    ) -> None:
        """What a rule makes of a flagged field is flagged too."""
        pairs = zip(record.elements, slots, strict=True)
        flagged = {slot: carried(e.text, e.path) for e, slot in pairs if e.text.startswith(CARRIED)}
        if flagged:
            values = (each._replace(text=value_text(each.text, each.path)) for each in record.elements)
            record = record._replace(elements=tuple(values))
        fields = rules.Fields.of(record, slots, reshaping.site, reshaping.file)
        for name, rule in reshaping.rules.items():
            if name not in self._places or name in own:
                continue
            place = self._places[name]
            doubted = [flagged[slot] for slot in rules.slots_of(rule) if slot in flagged] if flagged else []
            if withheld := [cell for cell in doubted if cell.value is None]:
                cells[place] = withheld[0]
            elif rules.applies(rule, fields):
                cell = self._reshaped(name, rule, fields)
                cells[place] = _still_flagged(cell, doubted[0]) if doubted else cell

    def _reshaped(self, name: str, rule: rules.Rule, fields: rules.Fields) -> Cell:
        slots, text = rules.slots_of(rule), rules.result(rule, fields)
        raw = " ".join(fields.texts[slot] for slot in slots if slot in fields.texts)
        if text is None:
            return Cell(None, raw, Flag(Cause.DOES_NOT_FIT))
        if name not in self._rule_readers:
            # What a person typed is written plainly, and what is cut from a field as the site writes it.
            is_cut = slots and rule[0].kind != "words"
            written = (
                self._source.of(self._layout.slots[slots[0]].key, slots[0], name) if is_cut else Format(".")
            )
            written = replace(written, unit=written.unit or rules.unit_of(rule))
            self._rule_readers[name] = self._reader(self._columns[self._places[name]], written, "")
        return self._rule_readers[name](text)._replace(raw=raw or text)

    def _reader(self, column: Column, written: Format, key: str) -> Callable[[str], Cell]:
        read, unit = Reader(column, written, [key]).read, unit_of(written)
        if not unit or column.unit or column.type not in QUANTITIES:
            return read
        if are_same(unit, usual := self._usual_units.setdefault(column.name, unit)):
            return read

        def flagged(text: str) -> Cell:
            cell = read(text)
            return cell if cell.value is None else Cell(None, text, Flag(Cause.OTHER_SITES_UNIT, usual))

        return flagged

    def _field(self, number: int, key: str, label: str) -> _Field:
        if label not in self._places:
            raise LabelwrightError(_("The label “%(label)s” is no column of the target.") % {"label": label})
        place, slot = self._places[label], Slot() if number == UNPLACED else self._layout.slots[number]
        column, style, is_table = self._columns[place], self._styles[place], self._source.is_table
        caption = style.caption_in(slot.caption, slot.samples, is_named=bool(key))
        # Of a table's cell, only what stands before a number's colon is surely no part of the value.
        if is_table and (column.type in TEXTUAL or not caption.rstrip().endswith(":")):
            caption = ""
        brackets = not is_table and style.drops_brackets(slot.samples)
        read = self._reader(column, self._source.of(key, number, label), key)
        self._fields[number, key, label] = _Field(place, caption, brackets, read)
        return self._fields[number, key, label]


def _still_flagged(cell: Cell, before: Cell) -> Cell:
    """`cell` is read from the value that `before` had in another project's table."""
    flag = cell.flag or before.flag
    # Candidates that were listed beside another value, or as another type, are not this cell's.
    if flag and not cell.flag and as_text(cell.value) != as_text(before.value):
        flag = Flag(flag.cause)
    return Cell(cell.value, before.raw, flag)


def _joined(column: Column, parts: list[Cell], reader: Reader) -> Cell:
    best = mentions.best(parts)
    # Each of a record's elements was meant as a value, so none drops out unseen.
    unread = next((part.flag for part in parts if part.flag), None)
    takes_several = column.type in TEXTUAL and (
        column.repeats or (column.repeats is None and not column.allowed)
    )
    distinct = mentions.same_values(parts)
    if best.value is None or (len(distinct) == 1 and not unread):
        return best
    if unread or not takes_several:
        return best._replace(flag=best.flag or Flag(Cause.CONFLICT))
    value = mentions.SEPARATOR.join(as_text(same[0].value) for same in distinct)
    flag = None if column.repeats else reader.broken_rule(value)
    return Cell(None if flag else value, best.raw, flag)
