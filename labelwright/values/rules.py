"""A column's rules: what each of its cells must be."""

from dataclasses import dataclass, fields
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from labelwright.errors import LabelwrightError
from labelwright.translation import gettext as _
from labelwright.values.patterns import BadPattern, matcher
from labelwright.values.types import NUMERIC, ORDERED, QUANTITIES, ColumnType, Value
from labelwright.values.units import unit_named


class BadRule(LabelwrightError):
    """The text names the column and the rule."""


@dataclass(frozen=True)
class Rules:
    """Raises BadRule. `dataclasses.asdict` gives JSON from which it can be made again."""

    name: str
    type: str = "text"
    """The value of a ColumnType. Text with allowed values is a category."""
    required: bool = False
    key: bool = False
    unit: str = ""
    """A physical unit or a currency, in any spelling that `units` knows."""
    minimum: str = ""
    maximum: str = ""
    """Plain numbers, or ISO dates."""
    exclusive_minimum: bool = False
    exclusive_maximum: bool = False
    min_length: int | None = None
    max_length: int | None = None
    pattern: str = ""
    """A regular expression that the whole value must match."""
    allowed: tuple[str, ...] = ()
    spellings: tuple[tuple[str, str], ...] = ()
    """Pairs of a spelling that a person approved, and the value that it stands for: "" for an empty cell."""

    def __post_init__(self) -> None:
        # JSON gives lists, and a reader is looked up by its rules.
        object.__setattr__(self, "allowed", tuple(filter(None, self.allowed)))
        object.__setattr__(self, "spellings", tuple(map(tuple, self.spellings)))
        kind = ColumnType.CATEGORY if self.type == ColumnType.TEXT and self.allowed else self.type
        object.__setattr__(self, "type", str(kind))
        self._check_type()
        self._check_values()

    def parse(self, text: str) -> Value:
        """A bound or an allowed value, which is written plainly. Raises ValueError or ArithmeticError."""
        if self.type in NUMERIC:
            if not Decimal(text).is_finite():
                raise ValueError(text)
            return Decimal(text)
        if self.type == ColumnType.BOOLEAN:
            return ["false", "true"].index(text) == 1
        if self.type == ColumnType.DATE:
            return date.fromisoformat(text)
        return datetime.fromisoformat(text) if self.type == ColumnType.DATETIME else text

    @property
    def missing(self) -> list[str]:
        """The texts that stand for no value, such as -999."""
        return [spelling for spelling, value in self.spellings if not value]

    def constraints(self) -> dict[str, Any]:
        """Those of the rules past `key` that are set, as JSON."""
        given = ((field, getattr(self, field.name)) for field in fields(Rules)[4:])
        return {
            field.name: [list(each) if isinstance(each, tuple) else each for each in value]
            if isinstance(value, tuple)
            else value
            for field, value in given
            if value != field.default
        }

    def _check_type(self) -> None:
        if self.type not in list(ColumnType):
            message = _("“%(type)s” is no type. The types are %(types)s.")
            raise self._refusal(message % {"type": self.type, "types": ", ".join(ColumnType)})
        if self.unit and self.type not in QUANTITIES:
            raise self._refusal(_("Only a number can have a unit."))
        if self.unit and not unit_named(self.unit):
            message = _("The unit “%s” is not known. Write one such as kg, mile, m2 or USD.")
            raise self._refusal(message % self.unit)
        if (self.minimum or self.maximum) and self.type not in ORDERED:
            raise self._refusal(_("Only a number or a date can have a minimum or a maximum."))

    def _check_values(self) -> None:
        low = self._checked(self.minimum, _("The minimum “%s” is not a value of the column's type."))
        high = self._checked(self.maximum, _("The maximum “%s” is not a value of the column's type."))
        if self.minimum and self.maximum and comparable(low) > comparable(high):
            raise self._refusal(_("The minimum is above the maximum."))
        if self.max_length is not None and (self.min_length or 0) > self.max_length:
            raise self._refusal(_("The least length is above the greatest."))
        for value in self.allowed:
            self._checked(value, _("The allowed value “%s” is not of the column's type."))
        allowed = set(self.allowed)
        for _spelling, value in self.spellings:
            self._checked(value, _("A spelling stands for “%s”, which is not of the column's type."))
            if allowed and value and value not in allowed:
                raise self._refusal(_("A spelling stands for “%s”, which is not an allowed value.") % value)
        try:
            matcher(self.pattern)
        except BadPattern as error:
            message = _("The pattern “%(pattern)s” cannot be used: %(cause)s")
            raise self._refusal(message % {"pattern": self.pattern, "cause": error}) from error

    def _checked(self, text: str, message: str) -> Value:
        try:
            return self.parse(text) if text else None
        except (ValueError, ArithmeticError) as error:
            raise self._refusal(message % text) from error

    def _refusal(self, cause: str) -> BadRule:
        return BadRule(f"{self.name}: {cause}")


def comparable(value: Value) -> Any:
    """A time with a zone and one without cannot be compared, so a range goes by the time as written."""
    return value.replace(tzinfo=None) if isinstance(value, datetime) else value
