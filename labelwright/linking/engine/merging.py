"""One cell for an item, from those of its rows."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from labelwright.values.flags import Cause, Cell, Flag
from labelwright.values.quantities import read_quantity
from labelwright.values.rules import comparable
from labelwright.values.text import fold
from labelwright.values.types import Value, as_text
from labelwright.values.units import are_same, is_currency

COMMONEST, NEWEST, LONGEST, LOWEST, HIGHEST = "commonest", "newest", "longest", "lowest", "highest"
#: Before the name of the source that is preferred.
FROM = "from:"
#: A pound is sold as 450 g.
_ROUNDING = Decimal("0.02")


class Given(NamedTuple):
    source: str
    cell: Cell


def merged(given: Sequence[Given], rule: str) -> Given:
    """`given` is in the table's order. A flagged value is taken only where there is no other."""
    filled = [each for each in given if each.cell.value is not None and not each.cell.flag]
    if not filled:
        return max(given, key=lambda each: (each.cell.value is not None, bool(each.cell.raw)))
    if rule in (LOWEST, HIGHEST):
        chosen = (min if rule == LOWEST else max)(filled, key=_size)
        return chosen if are_comparable(given) else _flagged(chosen, Flag(Cause.NOT_COMPARABLE))
    if rule == NEWEST:
        return filled[-1]
    if rule == LONGEST:
        return max(filled, key=lambda each: len(as_text(each.cell.value)))
    return _commonest([each for each in filled if rule == FROM + each.source] or filled)


def are_comparable(given: Sequence[Given]) -> bool:
    """Not where a value could not be read, or the values are in several currencies."""
    if any(each.cell.flag and each.cell.raw for each in given):
        return False
    quantities = (read_quantity(each.cell.raw) for each in given if len(given) > 1 and each.cell.raw)
    currencies = {each.unit for each in quantities if each and is_currency(each.unit)}
    return all(are_same(one, other) for one in currencies for other in currencies)


def _commonest(filled: Sequence[Given]) -> Given:
    """Sources word a name as they like, but a tie between two weights or two dates needs a look."""
    if len(filled) == 1:
        return filled[0]
    counts = Counter(map(_spelling, filled))
    leaders = [each for each in filled if counts[_spelling(each)] == max(counts.values())]
    if all(isinstance(each.cell.value, str) for each in leaders):
        return leaders[0]
    if all(are_near(leaders[0].cell.value, each.cell.value, _ROUNDING) for each in leaders):
        return min(leaders, key=lambda each: len(as_text(each.cell.value)))
    values = dict.fromkeys(as_text(each.cell.value) for each in leaders)
    return _flagged(leaders[0], Flag(Cause.CONFLICT, " / ".join(values)))


def are_near(value: Value, other: Value, share: Decimal) -> bool:
    if isinstance(value, Decimal) and isinstance(other, Decimal):
        return abs(value - other) <= share * abs(value)
    return value == other


def _spelling(given: Given) -> Any:
    return fold(given.cell.value) if isinstance(given.cell.value, str) else given.cell.value


def _size(given: Given) -> Any:
    return comparable(given.cell.value)


def _flagged(given: Given, flag: Flag) -> Given:
    return Given(given.source, given.cell._replace(flag=flag))
