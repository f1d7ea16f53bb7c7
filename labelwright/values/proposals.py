"""The rules that a column's values suggest, for a person to accept."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import quantiles

from labelwright.translation import gettext as _
from labelwright.translation import grouped
from labelwright.values import units
from labelwright.values.formats import Format
from labelwright.values.inference import TypeInference
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules
from labelwright.values.spellings import CLEAR, Merge, ranked_merges
from labelwright.values.text import MISSING, clean, words
from labelwright.values.types import QUANTITIES, ColumnType, as_text

# Fewer rows than this show nothing that the next file is likely to keep to.
_ENOUGH_ROWS = 20
_MOST_CATEGORIES, _ROWS_A_CATEGORY = 50, 4
_NEARLY_ALL = 0.95
# A value this many times beyond the quartiles is likelier a slip than a record.
_FAR = 100
_KEY_NAMES = {"id", "key", "code", "sku", "isbn", "ean", "upc", "ref", "reference", "no", "number", "codigo"}


@dataclass(frozen=True)
class Proposal:
    rules: Rules
    remarks: list[str]
    merges: list[Merge]
    """Surest first. Only the clear ones are among the rules."""


def propose(name: str, cells: Mapping[str, int], synonyms: Callable[[str], Iterable[str]]) -> Proposal:
    """`cells` counts every text of the column, the empty one too."""
    counts: Counter[str] = Counter()
    for cell, count in cells.items():
        if (text := clean(cell)) and text.lower() not in MISSING:
            counts[text] += count
    inference = TypeInference().add(list(cells))
    is_full = counts.total() == sum(cells.values()) >= _ENOUGH_ROWS
    is_key = is_full and len(counts) == counts.total() and not _KEY_NAMES.isdisjoint(words(name))
    rules = Rules(name, inference.type(name), required=is_full, key=is_key)
    if rules.type in QUANTITIES and not is_key:
        return _of_numbers(rules, counts, inference.evidence.format(unit=units.unit_in_header(name)))
    if rules.type == ColumnType.TEXT:
        return _of_texts(rules, counts, synonyms)
    return Proposal(rules, [_("Looks like a year.")] if rules.type == ColumnType.YEAR else [], [])


def _of_numbers(rules: Rules, counts: Counter[str], source: Format) -> Proposal:
    shown = list(dict.fromkeys(filter(None, (measure.partition(" per ")[0] for measure in source.measures))))
    rules, remarks = replace(rules, unit=source.unit or next(iter(shown), "")), []
    if others := [unit for unit in shown if not units.are_same(unit, rules.unit)]:
        message = _(
            "%(units)s are mixed: they are converted to %(unit)s where they can be, and else flagged."
        )
        remarks.append(message % {"units": ", ".join([rules.unit, *others]), "unit": rules.unit})
    read = Reader(rules, source).read
    sizes = sorted(Decimal(as_text(value)) for text in counts if (value := read(text).value) is not None)
    if len(sizes) >= _ENOUGH_ROWS and (quartiles := quantiles(sizes))[0] > 0:
        usual = [size for size in sizes if quartiles[0] / _FAR <= size <= quartiles[2] * _FAR]
        if _NEARLY_ALL * len(sizes) <= len(usual) < len(sizes):
            low, high = (Decimal(10) ** power for power in (usual[0].adjusted(), usual[-1].adjusted() + 1))
            rules = replace(rules, minimum=as_text(low), maximum=as_text(high))
            remarks.append(_("A few values are far from all the others, and outside the proposed range."))
    return Proposal(rules, remarks, [])


def _of_texts(rules: Rules, counts: Counter[str], synonyms: Callable[[str], Iterable[str]]) -> Proposal:
    if pattern := _shared_pattern(counts):
        return Proposal(replace(rules, pattern=pattern), [], [])
    merges = [] if rules.key else ranked_merges(counts, synonyms)
    clear = {merge.spelling: merge.value for merge in merges if merge.score >= CLEAR}
    values = sorted(counts.keys() - clear.keys())
    if counts.total() < _ENOUGH_ROWS or len(values) > min(
        _MOST_CATEGORIES, counts.total() / _ROWS_A_CATEGORY
    ):
        return Proposal(rules, [], merges)
    spellings = tuple((spelling, value) for spelling, value in clear.items() if value not in clear)
    remark = _("%(spellings)s spellings of %(values)s values.")
    remarks = [remark % {"spellings": grouped(len(counts)), "values": grouped(len(values))}] if clear else []
    return Proposal(replace(rules, allowed=tuple(values), spellings=spellings), remarks, merges)


def _shared_pattern(counts: Counter[str]) -> str:
    """Of codes such as AB-1234."""
    patterns = Counter(_pattern(text) for text in counts if len(text) <= 30 and re.search("[0-9]", text))
    for pattern, count in patterns.most_common(1):
        if count >= max(_NEARLY_ALL * len(counts), _ENOUGH_ROWS):
            return pattern
    return ""


def _pattern(text: str) -> str:
    runs = re.findall("[0-9]+|[A-Z]+|[a-z]+|.", text)
    classes = {"[0-9]": str.isdigit, "[A-Z]": str.isupper, "[a-z]": str.islower}
    return "".join(
        next(
            (f"{name}{{{len(run)}}}" for name, test in classes.items() if test(run) and run.isascii()),
            re.escape(run),
        )
        for run in runs
    )
