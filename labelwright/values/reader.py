"""Reads a cell's text under its column's rules and its source's format."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property, lru_cache

from labelwright.values import dates, denials, numbers, patterns, units
from labelwright.values.flags import Cause, Cell, Flag
from labelwright.values.formats import Format
from labelwright.values.quantities import Quantity, read_quantity
from labelwright.values.rules import Rules, comparable
from labelwright.values.spellings import CLEAR, Match, Reason, Spellings
from labelwright.values.text import MISSING, clean, fold, words
from labelwright.values.types import NUMERIC, QUANTITIES, TEXTUAL, ColumnType, Value, as_text

YES = frozenset(
    ["true", "yes", "y", "t", "1", "verdadeiro", "sim", "s", "v", "si", "oui", "ja", "ok", "✓", "✔"]
)
NO = frozenset(["false", "no", "n", "f", "0", "falso", "nao", "non", "nein", "none", "✗", "✘"])
_CELLS_REMEMBERED = 4096
_YEARS = range(1000, 2200)
# With no range to tell, 24 is 2024 and 87 is 1987. One between next year and this may be a birth or be due.
_SURELY_THE_LAST_CENTURY = 69
_LIKELY_SPELLING = 0.8
_ROUNDING_AFTER_CONVERSION = Decimal("0.001")

_OTHER_MARK = {".": ",", ",": "."}
# By the column's decimal mark: most of its cells, which are read several times as fast as the others.
_USUAL_NUMBERS = {
    mark: re.compile(
        r"([^\w.,]*|R\$ ?)"
        rf"((?:0|[1-9][0-9]{{0,14}}|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+)(?:[{mark}][0-9]+)?)"
        r"( ?[^\s\d.,]*)"
    )
    for mark, group in _OTHER_MARK.items()
}

_Result = Value | Flag


class Reader:
    """For one column of one source. `captions` are words that may stand beside a number, as its name may.

    `in_prose` is for what was tagged in running text, and not for a table's cells.
    """

    def __init__(
        self,
        rules: Rules,
        source: Format | None = None,
        captions: Iterable[str] = (),
        *,
        in_prose: bool = False,
    ) -> None:
        self.rules, self.format, self._in_prose = rules, source or Format(), in_prose
        self._captions = frozenset(word for text in (rules.name, *captions) for word in words(text))
        self._unit = units.unit_named(rules.unit) if rules.unit else ""
        self._low, self._high = (
            rules.parse(bound) if bound else None for bound in (rules.minimum, rules.maximum)
        )
        self._allowed = {rules.parse(value) for value in rules.allowed}
        self._typed: Callable[[str], _Result] = {
            ColumnType.INTEGER: self._number,
            ColumnType.NUMBER: self._number,
            ColumnType.YEAR: self._year,
            ColumnType.BOOLEAN: self._boolean,
            ColumnType.DATE: self._date,
            ColumnType.DATETIME: self._date,
        }.get(ColumnType(rules.type), str)
        self._missing = frozenset(map(clean, rules.missing))
        if rules.type in NUMERIC:
            # A workbook or a data frame writes -999 as -999.0.
            self._missing |= {text + zeros for text in self._missing for zeros in (".0", ".00", ",0", ",00")}
        self._next_year = date.today().year + 1
        self._has_constraints = bool(rules.constraints())
        self._takes_bare_numbers = rules.type in QUANTITIES and self._measured(Quantity({})) == self._unit
        self._usual_number = _USUAL_NUMBERS.get(self.format.decimal)
        self._sign = lru_cache(_CELLS_REMEMBERED)(self._sign_within)
        is_plain_text = rules.type in TEXTUAL and not self._has_constraints
        self.read = self._read if is_plain_text else lru_cache(_CELLS_REMEMBERED)(self._read)

    def _read(self, raw: str) -> Cell:
        text = clean(raw)
        if not text or text in self._missing:
            return Cell(None, raw)
        match = self._spellings.likely_match(text) if self._has_constraints else None
        if match and (match.reason is Reason.SAME or self.rules.type == ColumnType.CATEGORY):
            return self._matched(match, text, raw)
        result = self._typed(text)
        cell = Cell(None, raw, result) if isinstance(result, Flag) else self._checked(result, raw)
        return Cell(None, raw) if cell.flag and text.lower() in MISSING else cell

    def _matched(self, match: Match, text: str, raw: str) -> Cell:
        cell = self._checked(self._plain(match.value), raw)
        if match.score >= CLEAR:
            return cell._replace(confidence=match.score)
        cell = cell._replace(confidence=_LIKELY_SPELLING)
        if cell.flag or self._only_adds_captions(text, match.value):
            return cell
        # A table's cell is all of a value, so its other words count. A tag in an ad often takes in a word
        # too many, so there the match stays beside its flag.
        value = cell.value if self._in_prose else None
        return cell._replace(value=value, flag=Flag(Cause.NOT_ALLOWED, f"{match.value}?"))

    def _only_adds_captions(self, text: str, value: str) -> bool:
        """As "oak frame" does to oak, in a column called frame."""
        captions = self._captions.difference(words(value))
        rest = self._spellings.likely_match(" ".join(word for word in words(text) if word not in captions))
        return rest is not None and rest.value == value and rest.score >= CLEAR

    @cached_property
    def _spellings(self) -> Spellings:
        allowed = self.rules.allowed if self.rules.type in TEXTUAL else ()
        approved = (pair for pair in self.rules.spellings if pair[1])
        return Spellings([*((value, value) for value in allowed), *approved])

    def _plain(self, text: str) -> Value:
        value = self.rules.parse(text)
        return int(value) if isinstance(value, Decimal) and self.rules.type != ColumnType.NUMBER else value

    def _checked(self, value: Value, raw: str) -> Cell:
        flag = self.broken_rule(value) if self._has_constraints else None
        return Cell(None if flag else value, raw, flag)

    def broken_rule(self, value: Value) -> Flag | None:
        rules = self.rules
        if self._allowed and value not in self._allowed:
            return Flag(Cause.NOT_ALLOWED)
        if not self._in_range(value):
            return Flag(Cause.OUT_OF_RANGE, f"{rules.minimum}..{rules.maximum}")
        length = len(as_text(value))
        if length < (rules.min_length or 0) or (rules.max_length is not None and length > rules.max_length):
            return Flag(Cause.LENGTH, f"{rules.min_length or ''}..{as_text(rules.max_length)}")
        if rules.pattern and not patterns.matcher(rules.pattern)(as_text(value)):
            return Flag(Cause.PATTERN, rules.pattern)
        return None

    def _in_range(self, value: Value) -> bool:
        value, low, high = comparable(value), comparable(self._low), comparable(self._high)
        if low is not None and (value < low or (self.rules.exclusive_minimum and value == low)):
            return False
        return high is None or not (value > high or (self.rules.exclusive_maximum and value == high))

    def _settled(self, candidates: list[Value], cause: Cause) -> _Result:
        """The one candidate, or the one within the range."""
        distinct = list(dict.fromkeys(candidates))
        fitting = [value for value in distinct if self._in_range(value)] or distinct[:1]
        return fitting[0] if len(fitting) == 1 else Flag(cause, " / ".join(map(as_text, fitting)))

    def _number(self, text: str) -> _Result:
        if text.isdigit() and text.isascii() and len(text) < 100:
            if len(text) > 2 and text[0] == "0":
                return Flag(Cause.CODE)
            if self._takes_bare_numbers:
                return int(text) if self.rules.type == ColumnType.INTEGER else Decimal(text)
        usual = self._usual_number and self._usual_number.fullmatch(text)
        if usual and (sign := self._sign(usual[1], usual[3])):
            number = Decimal(usual[2].replace(_OTHER_MARK[self.format.decimal], "").replace(",", "."))
            value = self._converted(number.copy_negate() if sign < 0 and number else number, self._unit)
            return Flag(Cause.NOT_WHOLE) if value is None else value
        return self._any_number(text)

    def _sign_within(self, before: str, after: str) -> int:
        """1 or -1 if these do no more to a number than give its sign, as $ does; else 0."""
        probe = self._any_number(f"{before}7{after}")
        if "(" in before or probe not in (7, -7):
            return 0
        return 1 if probe == 7 else -1

    def _any_number(self, text: str) -> _Result:
        is_money = units.is_currency(self._unit or self.format.unit)
        quantity = read_quantity(text, self._captions, money=is_money)
        if quantity is None:
            return Flag(Cause.NOT_A_NUMBER)
        may_be_millions = quantity.scale and not quantity.power and not (self._unit or self.format.unit)
        if may_be_millions and (quantity.scale.isupper() or self.format.has_scales):
            return Flag(Cause.SCALE)
        unit = self._measured(quantity)
        if isinstance(unit, Flag):
            return unit
        written, powers = self._by_decimal_mark(quantity), self._powers(quantity)
        found = [self._converted(numbers.scaled(n, power), unit) for n in written for power in powers]
        if not (candidates := [value for value in found if value is not None]):
            return Flag(Cause.NOT_WHOLE)
        # In 118000k the k is one too many, which only a range can show.
        if quantity.power == 3 and min(written) >= 1000 and not any(map(self._in_range, candidates)):
            candidates += [value for n in written if (value := self._converted(n, unit)) is not None]
        return self._settled(list(candidates), Cause.SCALE if len(powers) > 1 else Cause.DECIMAL_MARK)

    def _by_decimal_mark(self, quantity: Quantity) -> list[Decimal]:
        if self.format.decimal in quantity.readings:
            return [quantity.readings[self.format.decimal]]
        both = sorted(set(quantity.readings.values()), key=abs)
        usual = quantity.readings.get(quantity.usual_decimal or self.format.usual_decimal)
        is_count = self.rules.type == ColumnType.INTEGER and not quantity.power and not self._unit
        return both[-1:] if usual == both[-1] or is_count else both

    def _powers(self, quantity: Quantity) -> list[int]:
        """In English, $2 mil is two million."""
        is_english = quantity.unit in {"$", "USD", "GBP"} and not self.format.portuguese
        return [3, 6] if quantity.scale == "mil" and is_english else [quantity.power]

    def _measured(self, quantity: Quantity) -> str | Flag:
        """The unit that the number is in, if the column can take it."""
        source = self.format
        shown = [measure.partition(" per ") for measure in source.measures]
        unit = quantity.unit or source.unit
        usual_per = next((per for _, _, per in shown if per), "")
        if quantity.per and usual_per and quantity.per != usual_per:
            return Flag(Cause.MIXED_UNITS, f"/{usual_per}")
        if self._unit:
            # The column's values were looked at without its rules, so the M of 5M was taken for metres.
            others = {other for other, _, _ in shown} - {"", "m" if units.is_currency(self._unit) else ""}
            if not unit and not all(units.are_same(other, self._unit) for other in others):
                return Flag(Cause.NO_UNIT)
            unit = unit or self._unit
            return unit if units.are_convertible(unit, self._unit) else Flag(Cause.OTHER_UNIT, self._unit)
        named = [other for other, _, _ in shown if other]
        # Where most numbers are bare, $5 is of their kind, but 5 weeks or 5% need not be.
        mostly_bare = bool(shown) and not shown[0][0] and not all(map(units.is_currency, named))
        usual = source.unit or ("" if mostly_bare else next(iter(named), unit))
        if unit and not units.are_same(unit, usual) and unit not in self._named_units:
            return Flag(Cause.MIXED_UNITS, usual)
        return ""

    @cached_property
    def _named_units(self) -> set[str]:
        """A column called `minutes` takes 10 min."""
        return {units.unit_named(word) for word in words(self.rules.name) if len(word) > 3}

    def _converted(self, number: Decimal, unit: str) -> Decimal | int | None:
        converted = units.convert(number, unit, self._unit)
        if self.rules.type == ColumnType.NUMBER:
            return converted
        whole = converted.to_integral_value()
        is_near = converted is not number and abs(whole - converted) <= _ROUNDING_AFTER_CONVERSION * abs(
            whole
        )
        return int(whole) if whole == converted or is_near else None

    def _year(self, text: str) -> _Result:
        text = re.sub(
            r"^[(\[](.*)[)\]]$|^['’‘](\d\d)$|^(\d\d)['’]$|^(\d{4})\.0$", lambda m: m[m.lastindex or 0], text
        )
        if re.fullmatch("[1-9][0-9]{2}", text) and self._low is not None:
            return int(text)
        found = dates.readings(self._without_captions(text), self.format.date_order)
        years = [year for parts in found[:1] for year in self._years(parts) if year in _YEARS]
        return self._settled(list(years), Cause.CENTURY) if years else Flag(Cause.NOT_A_YEAR)

    def _years(self, parts: dates.Parts) -> list[int]:
        if parts.has_century:
            return [parts.year]
        is_recent = 2000 + parts.year <= self._next_year
        likely = [2000] if is_recent else [1900] if parts.year >= _SURELY_THE_LAST_CENTURY else []
        bounds = (bound for bound in (self._low, self._high) if bound is not None)
        low_and_high = [bound if isinstance(bound, Decimal) else comparable(bound).year for bound in bounds]
        if self._high is not None and likely == [2000] and 2000 + parts.year > low_and_high[-1]:
            likely = []
        return [century + parts.year for century in likely or (1900, 2000)]

    def _date(self, text: str) -> _Result:
        has_time = self.rules.type == ColumnType.DATETIME
        if iso := dates.from_iso(text):
            return iso if has_time else iso.date()
        found = [p for p in dates.readings(self._without_captions(text), self.format.date_order) if p.day]
        moments: list[datetime] = [moment for p in found for year in self._years(p) if (moment := p.on(year))]
        if not moments:
            return Flag(Cause.NOT_A_DATETIME if has_time else Cause.NOT_A_DATE)
        candidates: list[Value] = [moment if has_time else moment.date() for moment in moments]
        return self._settled(candidates, Cause.DATE_ORDER if len(found) > 1 else Cause.CENTURY)

    def _without_captions(self, text: str) -> str:
        first, _, rest = text.partition(" ")
        is_caption = rest and fold(first).rstrip(":") in self._captions and not dates.is_month(first)
        return self._without_captions(rest) if is_caption else text

    def _boolean(self, text: str) -> _Result:
        answer = fold(text).rstrip(".!")
        if answer in YES or answer in NO:
            return answer in YES
        # "No pets" in a column called pets.
        rest = " ".join(word for word in words(text) if word not in self._captions)
        return False if denials.is_bare_denial(rest) and len(answer) < 40 else Flag(Cause.NOT_YES_OR_NO)
