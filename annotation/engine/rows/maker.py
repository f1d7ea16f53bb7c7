"""Turns an ad's spans into a row of cells. Needs no model, and no numpy."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any

from annotation.engine.rows import codes, sizes
from annotation.engine.rows.attributes import AttributeRules, Conventions
from annotation.engine.rows.mentions import Mention, mentions_by_attribute
from labelwright.files.ads.types import Span
from labelwright.values import denials, mentions, prose, units
from labelwright.values.flags import Cause, Cell, Flag
from labelwright.values.reader import Reader
from labelwright.values.text import clean, words
from labelwright.values.types import NUMERIC, ORDERED, QUANTITIES, TEXTUAL, ColumnType, Value, as_text

_LEAST_CONFIDENCE = 0.3
# So little that a clear mention which is as likely leaves no conflict.
_IN_DOUBT = 0.5
_SAYS_NOTHING = {Cause.REQUIRED, Cause.NO_VALUE, Cause.UNSURE, Cause.UNUSUAL_SIZE}
_ROUND_THOUSANDS = re.compile(r"\d[.,]\d00\b")
#: An ad's own fields, as `flattened` gives them.
Fields = Mapping[str, Any]
_NO_FIELDS: Fields = {}


@dataclass(frozen=True)
class Row:
    cells: dict[str, Cell]  # Only the attributes that the ad mentions, or that are required.
    extra: str  # The words that are in no span.


class RowMaker:
    """It remembers what it has read, so reuse it. An attribute with no rules is text."""

    def __init__(self, rules: Mapping[str, AttributeRules], conventions: Conventions) -> None:
        self.rules, self._conventions = rules, conventions
        self._readers: dict[str, AttributeReader] = {}
        #: The attributes that are tied to one of the ads' own fields.
        self.tied = [name for name, own in rules.items() if own.field]
        self._missing = {name: Cell(flag=Flag(Cause.REQUIRED)) for name, own in rules.items() if own.required}

    def reader(self, attribute: str) -> "AttributeReader":
        if attribute not in self._readers:
            rules = self.rules.get(attribute) or AttributeRules(attribute)
            self._readers[attribute] = AttributeReader(rules, self._conventions, attribute)
        return self._readers[attribute]

    @property
    def readers(self) -> dict[str, "AttributeReader"]:
        return {attribute: self.reader(attribute) for attribute in self.rules}

    def cells(
        self, text: str, spans: Sequence[Span], confidences: Sequence[float] = (), fields: Fields = _NO_FIELDS
    ) -> dict[str, Cell]:
        found = mentions_by_attribute(text, spans, confidences)
        cells = self._missing | {
            name: self.reader(name).cell(text, own, spans) for name, own in found.items()
        }
        for name in self.tied:
            if (cell := self.reader(name).with_field(cells.get(name, Cell()), fields)) != Cell():
                cells[name] = cell
        return cells

    def cell(self, attribute: str, text: str, spans: Sequence[Span], confidences: Sequence[float]) -> Cell:
        """One of `cells` that is tied to no field, without the work for the others."""
        if found := mentions_by_attribute(text, spans, confidences).get(attribute):
            return self.reader(attribute).cell(text, found, spans)
        return self._missing.get(attribute, Cell())

    def candidates(
        self, attribute: str, text: str, spans: Sequence[Span], confidences: Sequence[float]
    ) -> list[Value]:
        found = mentions_by_attribute(text, spans, confidences).get(attribute, [])
        return self.reader(attribute).candidates(text, found, spans)

    def flagged(self, row: Row) -> list[tuple[str, Cell]]:
        """Under their columns' names."""
        return [
            (self.reader(attribute).rules.name, cell) for attribute, cell in row.cells.items() if cell.flag
        ]

    def row(
        self, text: str, spans: Sequence[Span], confidences: Sequence[float] = (), fields: Fields = _NO_FIELDS
    ) -> Row:
        ordered = sorted(spans)
        # A file's spans may overlap.
        starts = [0, *accumulate((span.end for span in ordered), max)]
        gaps = zip(starts, [*(span.start for span in ordered), len(text)], strict=True)
        pieces = " ".join(text[start:end] for start, end in gaps).split()
        extra = " ".join(piece for piece in pieces if piece.isalnum() or any(map(str.isalnum, piece)))
        return Row(self.cells(text, spans, confidences, fields), extra)


class AttributeReader:
    def __init__(self, rules: AttributeRules, conventions: Conventions, attribute: str) -> None:
        self.rules, self._portuguese = rules, conventions.portuguese
        self._reader = Reader(rules, conventions.format_of(attribute), in_prose=True)
        self._quartiles = conventions.sizes.get(attribute, [0, 0])
        is_free_text = rules.type == ColumnType.TEXT and not rules.constraints()
        self._takes_answers = is_free_text and attribute in conventions.answered
        self._is_text, self._is_category = rules.type in TEXTUAL, rules.type == ColumnType.CATEGORY
        self._is_numeric, self._is_quantity = rules.type in NUMERIC, rules.type in QUANTITIES
        self._is_money = units.is_currency(units.unit_named(rules.unit))

    @cached_property
    def _by_usual_mark(self) -> Reader:
        source = self._reader.format
        return Reader(self.rules, replace(source, decimal=source.usual_decimal), in_prose=True)

    @cached_property
    def _in_any_unit(self) -> Reader:
        return Reader(self.rules, replace(self._reader.format, measures=()), in_prose=True)

    @cached_property
    def _of_json(self) -> Reader:
        return Reader(self.rules, replace(self._reader.format, measures=(), decimal="."), in_prose=True)

    def cell(self, text: str, found: Sequence[Mention], spans: Sequence[Span]) -> Cell:
        """`spans` are the ad's. Of another attribute's, only one that follows a mention counts."""
        if self.rules.type == ColumnType.BOOLEAN:
            cells = [self._answer(text, mention) for mention in found]
        else:
            cells = [cell for mention in found for cell in self._values(text, mention, spans)]
        if not cells and self._takes_answers:
            cells = [self._in_words(self._answer(text, mention)) for mention in found]
        if not cells:
            raw = mentions.SEPARATOR.join(mention.whole(text) for mention in found)
            return Cell(None, raw, Flag(Cause.NO_VALUE), 0)
        cell = self._chosen(sizes.weighed(cells, *self._quartiles) if self._quartiles[0] else cells)
        if cell.value is None or cell.confidence >= _LEAST_CONFIDENCE or cell.flag:
            return cell
        plain = self._chosen(cells)
        if plain.confidence < _LEAST_CONFIDENCE:
            return Cell(None, cell.raw, Flag(Cause.UNSURE), cell.confidence)
        # Only its size is against it. To lose the smallest and the largest would bias every statistic.
        value = None if sizes.is_off_the_scale(plain.value, *self._quartiles) else plain.value
        return Cell(value, plain.raw, plain.flag or Flag(Cause.UNUSUAL_SIZE), cell.confidence)

    def of_field(self, fields: Fields) -> Cell:
        """What the field that it is tied to says."""
        given = fields.get(self.rules.field)
        if given is None or isinstance(given, dict):
            return Cell()
        if isinstance(given, list):
            given = mentions.SEPARATOR.join(str(each) for each in given)
        return (
            self._in_any_unit.read(given) if isinstance(given, str) else self._of_json.read(json.dumps(given))
        )

    def with_field(self, cell: Cell, fields: Fields) -> Cell:
        """The field fills a cell that the text leaves empty, and flags one that it contradicts."""
        given = self.of_field(fields)
        if cell.value is None and (cell.flag is None or cell.flag.cause in _SAYS_NOTHING):
            return given if given.value is not None or (given.flag and given.raw) else cell
        if given.value is None or cell.flag or _agree(cell.value, given.value):
            return cell
        return cell._replace(flag=Flag(Cause.DISAGREES, given.raw))

    def candidates(self, text: str, found: Sequence[Mention], spans: Sequence[Span]) -> list[Value]:
        """Each value that a mention gives, the likeliest first."""
        if self.rules.type == ColumnType.BOOLEAN:
            return [True, False]
        cells = [cell for mention in found for cell in self._values(text, mention, spans)]
        cells = sizes.weighed(cells, *self._quartiles)
        return [cell.value for cell in sorted(cells, key=lambda cell: -cell.confidence)]

    def read(self, text: str, start: int, end: int) -> Cell:
        """One value. Its raw text takes in the currency, scale and unit beside it."""
        if not self._is_quantity:
            return self._reader.read(text[start:end])
        written = text[slice(*prose.widened(text, start, end, money=self._is_money))]
        cell = self._reader.read(written)
        # Nobody writes 120.000 for 120, even where a point is the decimal mark.
        if cell.flag and cell.flag.cause is Cause.DECIMAL_MARK and not _ROUND_THOUSANDS.search(written):
            return self._by_usual_mark.read(written)
        # With no currency chosen, an amount in a rarer one breaks no rule. It stays, and is flagged.
        if (
            cell.flag
            and cell.flag.cause is Cause.MIXED_UNITS
            and units.is_currency(units.unit_named(cell.flag.detail))
        ):
            return self._in_any_unit.read(written)._replace(flag=cell.flag)
        return cell

    def _values(self, text: str, mention: Mention, spans: Sequence[Span]) -> Iterator[Cell]:
        for start, end, confidence in self._data(text, mention):
            if self._is_text and denials.is_bare_denial(text[start:end]):
                continue
            cell = self.read(text, start, end)
            if confidence < 1 and codes.may_be_cut(text, start, end):
                if self._is_numeric:
                    cell = self._unless_in_a_code(cell, text, start, end, mention)
                elif self._is_text and not self.rules.allowed:
                    cell = self._whole_text(text, start, end, mention, spans) or cell
            is_category = self._is_category and cell.value is not None
            if is_category and denials.is_denied(text, start, end, portuguese=self._portuguese):
                cell = Cell(None, cell.raw, Flag(Cause.DENIAL))  # "Not a salvage title"
            yield Cell(cell.value, cell.raw, cell.flag, confidence * cell.confidence)

    def _whole_text(
        self, text: str, start: int, end: int, mention: Mention, spans: Sequence[Span]
    ) -> Cell | None:
        """The model's `A` of `A6` is read as `A6`, and is in doubt if the rest may be another value."""
        first, last = codes.whole_text(text, start, end)
        if (first, last) == (start, end) or codes.touches_metadata(start, end, mention.spans):
            return None
        cell = self.read(text, first, last)
        following = min((span for span in spans if end <= span.start < last), default=None)
        if first == start and (following is None or following in mention.spans):
            return cell
        return cell._replace(flag=cell.flag or Flag(Cause.UNSURE), confidence=_IN_DOUBT * cell.confidence)

    def _unless_in_a_code(self, cell: Cell, text: str, start: int, end: int, mention: Mention) -> Cell:
        """The model's 3500 of `C3500` is no number."""
        if cell.value is None:
            return cell
        first = text.find(cell.raw, max(end - len(cell.raw), 0))
        code = codes.around_number(text, first, first + len(cell.raw), may_be_phone=self._is_quantity)
        if not code or codes.touches_metadata(start, end, mention.spans):
            return cell
        return Cell(None, code, Flag(Cause.NOT_A_NUMBER if self._is_quantity else Cause.NOT_A_YEAR))

    def _data(self, text: str, mention: Mention) -> list[tuple[int, int, float]]:
        """A model may cut "Arctic Silver" or "180 mil" in two, which makes no two values."""
        found: list[tuple[int, int, float]] = []
        for span, confidence in zip(mention.spans, mention.confidences, strict=True):
            if span.meta:
                continue
            touches = bool(found) and text[found[-1][1] : span.start] in {"", " "}
            is_new_number = self._is_quantity and text[span.start].isdecimal()
            if touches and confidence < 1 and not is_new_number:
                found[-1] = found[-1][0], span.end, max(found[-1][2], confidence)
            else:
                found.append((span.start, span.end, confidence))
        return found

    def _answer(self, text: str, mention: Mention) -> Cell:
        raw, portuguese, confidence = mention.whole(text), self._portuguese, max(mention.confidences)
        if any(denials.holds_denial(text[s.start : s.end], portuguese=portuguese) for s in mention.spans):
            return Cell(False, raw, None, confidence)
        if "0" in map(clean, mention.data(text)):
            return Cell(False, raw, None, confidence)
        denied = {denials.is_denied(text, s.start, s.end, portuguese=portuguese) for s in mention.spans}
        if None in denied and True not in denied:
            return Cell(None, raw, Flag(Cause.DENIAL), confidence)
        return Cell(True not in denied, raw, None, confidence)

    def _in_words(self, answer: Cell) -> Cell:
        yes, no = ("sim", "não") if self._portuguese else ("yes", "no")
        return answer if answer.value is None else answer._replace(value=yes if answer.value else no)

    def _chosen(self, cells: list[Cell]) -> Cell:
        if len(cells) == 1:
            return cells[0]
        repeat, kind = self.rules.repeat, self.rules.type
        best, read = mentions.best(cells), [cell for cell in cells if cell.value is not None]
        values: list[Any] = [cell.value for cell in read]
        if repeat == "best" or not read:
            return best
        if repeat == "all" and kind == ColumnType.TEXT:
            value: Any = mentions.SEPARATOR.join(
                as_text(same[0].value) for same in mentions.same_values(read)
            )
        elif repeat == "sum" and kind in QUANTITIES:
            value = sum(values)
        elif repeat in {"min", "max"} and kind in ORDERED - {ColumnType.DATETIME}:
            value = min(values) if repeat == "min" else max(values)
        elif repeat in {"first", "last"}:
            return read[0 if repeat == "first" else -1]._replace(raw=best.raw)
        else:
            return best
        # A sum that lacks one of its parts is wrong.
        flag = next((cell.flag for cell in cells if cell.flag), None) or self._reader.broken_rule(value)
        return Cell(None if flag else value, best.raw, flag, max(cell.confidence for cell in read))


def _agree(one: Value, other: Value) -> bool:
    """A text may say more than the other, as "Ford Fiesta" does beside "Fiesta"."""
    if isinstance(one, str) and isinstance(other, str):
        ours, theirs = set(words(one)), set(words(other))
        return ours <= theirs or theirs <= ours
    return one == other
