"""Why a cell needs a look, and how that is told: in a row's `flags` column, and grouped by cause."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop, grouped, ngettext
from labelwright.values.types import NumberText, Value, as_text

FLAGS_COLUMN = "flags"
#: Before a flagged cell's text in another project. The thin space sets it apart from what people write.
CARRIED = "⚠\N{THIN SPACE}"
_EXAMPLES = 3


class Cause(Enum):
    """Each reads on from the cell's text."""

    NOT_A_NUMBER = gettext_noop("is not a number that can be read for sure")
    NOT_WHOLE = gettext_noop("is not a whole number")
    NOT_A_YEAR = gettext_noop("is not a year")
    NOT_A_DATE = gettext_noop("is not a date")
    NOT_A_DATETIME = gettext_noop("is not a date and time")
    NOT_YES_OR_NO = gettext_noop("is neither yes nor no")
    CODE = gettext_noop("is a code: as a number it would lose its leading zero")
    DECIMAL_MARK = gettext_noop("may have a decimal mark or a thousands mark")
    DATE_ORDER = gettext_noop("may have the day or the month first")
    CENTURY = gettext_noop("does not show its century")
    SCALE = gettext_noop("may or may not mean millions")
    OTHER_UNIT = gettext_noop("is in a unit or currency that cannot be converted to the column's")
    MIXED_UNITS = gettext_noop("is not in the unit that most of the column is in")
    OTHER_SITES_UNIT = gettext_noop("is not in the unit of the earlier sites, and the column has none")
    NO_UNIT = gettext_noop("has no unit, in a column that has several")
    OUT_OF_RANGE = gettext_noop("is out of range")
    LENGTH = gettext_noop("is too short or too long")
    PATTERN = gettext_noop("does not match the pattern")
    NOT_ALLOWED = gettext_noop("is not one of the allowed values")
    REQUIRED = gettext_noop("is required, but missing")
    SAME_KEY = gettext_noop("is the key of another row too")
    NO_VALUE = gettext_noop("names it, but gives no value")
    DENIAL = gettext_noop("may be denied")
    CONFLICT = gettext_noop("gives several values")
    DISAGREES = gettext_noop("is not what the ad's own field says")
    UNSURE = gettext_noop("is only a weak guess of the model's")
    DOES_NOT_FIT = gettext_noop("does not fit the site's rule for the column")
    DOUBTFUL_LINK = gettext_noop("may not be all the rows of this item, or may include another item's")
    NOT_COMPARABLE = gettext_noop("cannot be told, as the sources' values are flagged or in different units")
    CHANGED_SINCE_EDIT = gettext_noop("is not the text that the cell was edited against")
    EDIT_BREAKS_RULE = gettext_noop("was edited to a value that breaks the column's rules")
    UNUSUAL_SIZE = gettext_noop("is far from the numbers that people tagged")
    FLAGGED_BEFORE = gettext_noop("was flagged in the table that it was taken from")


class Flag(NamedTuple):
    cause: Cause
    detail: str = ""
    """Such as the candidates or the range. It needs no translation."""

    @property
    def reason(self) -> str:
        return _(self.cause.value) + (f" ({self.detail})" if self.detail else "")


class Cell(NamedTuple):
    value: Value = None
    """Of the column's type, and within its rules. A flagged cell holds one only if it breaks none."""
    raw: str = ""
    """As it came."""
    flag: Flag | None = None
    confidence: float = 1

    @property
    def problem(self) -> str:
        if not self.flag:
            return ""
        return f"“{self.raw}” {self.flag.reason}" if self.raw else self.flag.reason


class FlaggedText(str):
    """A flagged cell on its way to another project. Its text shows that it is one, and `note` says why."""

    note: str

    @classmethod
    def of(cls, text: str, note: str) -> "FlaggedText":
        made = cls(text)
        made.note = note
        return made


def as_flagged_text(value: str, raw: str, flag: Flag) -> FlaggedText:
    # The other project has keys of its own, and finds their repeats itself.
    cause, detail = Flag(Cause.FLAGGED_BEFORE) if flag.cause is Cause.SAME_KEY else flag
    note = json.dumps([cause.name, detail, raw, value, isinstance(value, NumberText)])
    return FlaggedText.of(CARRIED + (value or raw), note)


def carried(text: str, note: str) -> Cell:
    """The cell that a `FlaggedText` stands for, with its value as text. One that lost its note has none."""
    try:
        cause, detail, raw, value, is_number = json.loads(note)
        flag = Flag(Cause[cause], as_text(detail))
    except (ValueError, TypeError, KeyError):
        return Cell(None, text.removeprefix(CARRIED), Flag(Cause.FLAGGED_BEFORE))
    return Cell((NumberText if is_number else str)(value) or None, as_text(raw), flag)


def value_text(text: str, note: str) -> str:
    """Any text as it is, but of a `FlaggedText` only its value, which may be empty."""
    if not text.startswith(CARRIED):
        return text
    value = carried(text, note).value
    return value if isinstance(value, str) else ""


def flags_text(cells: Iterable[tuple[str, Cell]]) -> str | None:
    """The `flags` column of a row, from its cells under their columns' names."""
    return " | ".join(f"{name}: {cell.problem}" for name, cell in cells if cell.flag) or None


class FlagCounts:
    """The flags of a whole table, by column and cause."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, Cause]] = Counter()
        self._examples: dict[tuple[str, Cause], dict[str, str]] = defaultdict(dict)

    def add(self, place: str, cells: Iterable[tuple[str, Cell]]) -> None:
        """`place` says where the row came from."""
        for name, cell in cells:
            if cell.flag:
                self._counts[name, cell.flag.cause] += 1
                if len(examples := self._examples[name, cell.flag.cause]) < _EXAMPLES:
                    examples.setdefault(cell.raw[:40], place)

    @property
    def causes(self) -> set[Cause]:
        return {cause for _name, cause in self._counts}

    def warnings(self) -> Iterator[str]:
        for (name, cause), count in self._counts.most_common():
            message = ngettext(
                "%(column)s: %(count)s cell is flagged, as it %(reason)s: %(examples)s.",
                "%(column)s: %(count)s cells are flagged, as each %(reason)s: %(examples)s.",
                count,
            )
            shown = (f"“{raw}” ({at})" if raw else at for raw, at in self._examples[name, cause].items())
            examples = ", ".join(shown)
            yield message % {
                "column": name,
                "count": grouped(count),
                "reason": _(cause.value),
                "examples": examples,
            }
