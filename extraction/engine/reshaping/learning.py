"""Finds the simplest rules that give what a person typed for a few records."""

import heapq
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import Any, NamedTuple

from extraction.engine.reshaping import rules
from extraction.engine.reshaping.rules import Fields, Part, Rule
from labelwright.errors import LabelwrightError
from labelwright.files.schemas import Column
from labelwright.values.formats import Format
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules
from labelwright.values.types import QUANTITIES, ColumnType, Value, as_text
from labelwright.values.units import unit_named

_OFFERED = 3
_MOST_STEPS = 20_000
_MOST_PIECES = 12
_LONGEST_FIELD = 300
_MOST_WORDS = 12
_SEPARATOR = re.compile(r" [^\w\s] | x |[^\w\s]| ")
_TOKEN = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)
# Words that are typed out cost most, so a rule takes them from the record where it can.
_COSTS = {"site": 0.8, "file": 0.9, "field": 1.0, "piece": 1.4, "measure": 1.5, "number": 1.6}
_LOOSE_COST, _CASE_COST, _WORD_COST, _MARK_COST = 0.5, 0.6, 2.5, 0.1


class Example(NamedTuple):
    fields: Fields
    typed: str


def learn(
    column: Column, examples: Sequence[Example], others: Sequence[Fields], mapped: Collection[int]
) -> list[Rule]:
    """Best first, if any. `others` are more of the site's records, and `mapped` the column's slots."""
    values = [_read(column, example.typed) for example in examples]
    words = (
        _of_words(examples, values, others, mapped)
        if column.type in (ColumnType.BOOLEAN, ColumnType.CATEGORY)
        else []
    )
    numbers = _of_numbers(column, examples, values) if column.type in QUANTITIES else []
    joined = (
        rule
        for rule in _joins(examples[0])
        if all(rules.result(rule, own) == typed for own, typed in examples)
    )
    # A bare piece of "12 x 8 cm" would lose its unit.
    found = numbers or list(islice(joined, 10 * _OFFERED))
    found = found + words if found and rules.slots_of(found[0]) and not mapped else words + found
    always = [constant(column, examples[0].typed)] if len(set(values)) == 1 else []
    distinct: dict[tuple[str | None, ...], Rule] = {}
    for rule in [*found, *always]:
        distinct.setdefault(
            (*(rules.result(rule, each) for each in others), rule[0].kind if rule[0].kind == "file" else ""),
            rule,
        )
    offered = list(distinct.values())
    return offered[:_OFFERED] + [rule for rule in offered[_OFFERED:] if rule in always]


def constant(column: Column, text: str) -> Rule:
    _read(column, text)
    return (Part("text", text=text),)


def _read(column: Rules, text: str) -> Value:
    cell = Reader(column, Format(".")).read(text)
    if cell.flag:
        raise LabelwrightError(f"{column.name}: {cell.problem}.")
    return cell.value


def _of_words(
    examples: Sequence[Example], values: Sequence[Value], others: Sequence[Fields], mapped: Collection[int]
) -> list[Rule]:
    """Of the fields with few values that tell the examples apart. One value alone is sooner a constant."""
    slots = Counter(
        slot for each in (*others, *(example.fields for example in examples)) for slot in each.texts
    )
    variety = {slot: len({rules.as_word(each.texts.get(slot, "")) for each in others}) for slot in slots}
    found: list[Rule] = []
    for slot in sorted(slots, key=lambda slot: (slot not in mapped, variety[slot])):
        pairs = {
            (rules.as_word(own.texts.get(slot, "")), as_text(value))
            for (own, _typed), value in zip(examples, values, strict=True)
        }
        is_likely = slot in mapped or (len(set(values)) > 1 and variety[slot] <= _MOST_WORDS)
        if is_likely and len(dict(pairs)) == len(pairs):
            found.append((Part("words", slot, words=tuple(sorted(pairs))),))
    return found


def _of_numbers(column: Column, examples: Sequence[Example], values: Sequence[Value]) -> list[Rule]:
    """A person may type the number as it stands, or in the column's unit."""
    converted, bare = Reader(column, Format()), Reader(Rules(column.name, ColumnType.NUMBER), Format())

    def gives(part: Part, fields: Fields, value: Any) -> bool:
        texts = rules.text_of(part, fields), rules.text_of(replace(part, kind="number"), fields)
        return bool(texts[0]) and value in (
            converted.read(texts[0] or "").value,
            bare.read(texts[1] or "").value,
        )

    is_count = column.type == ColumnType.INTEGER and not column.unit
    found = []
    for slot, text in examples[0].fields.texts.items():
        numbers = rules.numbers_in(text[:_LONGEST_FIELD])
        for place, (_number, unit) in enumerate(numbers):
            # With no unit to convert to, a row in another unit does not fit.
            wanted = "" if column.unit or is_count else unit_named(unit)
            part = Part("number" if is_count else "measure", slot, wanted, place, len(numbers))
            if all(gives(part, own, value) for (own, _typed), value in zip(examples, values, strict=True)):
                found.append((len(text), (part,)))
    return [rule for _length, rule in sorted(found, key=lambda each: each[0])]


def _joins(example: Example) -> Iterator[Rule]:
    """The rules that give this example, cheapest first. A part starts and ends where a word does."""
    typed, ticks = example.typed, count()
    tokens = {found.start(): found[0] for found in _TOKEN.finditer(typed)}
    parts = [
        (cost, part, text)
        for cost, part in _parts(example.fields)
        if (text := rules.text_of(part, example.fields)) and text in typed
    ]
    heap: list[tuple[float, int, int, Rule]] = [(0, next(ticks), 0, ())]
    while heap and next(ticks) < _MOST_STEPS:
        spent, _tick, at, rule = heapq.heappop(heap)
        if at == len(typed):
            yield rule
        elif at in tokens:
            token = tokens[at]
            steps = [
                (cost, len(text), (*rule, part)) for cost, part, text in parts if typed.startswith(text, at)
            ]
            steps.append((_WORD_COST if token.isalnum() else _MARK_COST, len(token), _with_text(rule, token)))
            for cost, length, longer in steps:
                heapq.heappush(heap, (spent + cost, next(ticks), at + length, longer))


def _with_text(rule: Rule, text: str) -> Rule:
    if rule and rule[-1].kind == "text":
        return *rule[:-1], Part("text", text=rule[-1].text + text)
    return *rule, Part("text", text=text)


def _parts(fields: Fields) -> Iterator[tuple[float, Part]]:
    yield from ((_COSTS[part.kind], part) for part in (Part("site"), Part("file")))
    for slot, text in fields.texts.items():
        for part in _parts_of_field(slot, text):
            cost = _COSTS[part.kind] + _LOOSE_COST * (part.kind == "piece" and not part.count)
            # A comma says more of a layout than a space does.
            yield cost + _MARK_COST * (part.text == " "), part
            if part.kind in ("field", "piece"):
                cased = (replace(part, case=case) for case in ("title", "lower", "upper"))
                yield from (
                    (cost + _CASE_COST, each)
                    for each in cased
                    if rules.text_of(each, fields) != rules.text_of(part, fields)
                )


def _parts_of_field(slot: int, text: str) -> Iterator[Part]:
    yield Part("field", slot)
    if len(text) > _LONGEST_FIELD:
        return
    for separator in dict.fromkeys([*_SEPARATOR.findall(text), *" " * (" " in text)]):
        if (pieces := len(rules.split(text, separator))) <= _MOST_PIECES:
            yield from (Part("piece", slot, separator, place, pieces) for place in range(pieces))
        yield from (Part("piece", slot, separator, place) for place in range(4))
    numbers = len(rules.numbers_in(text))
    yield from (
        Part(kind, slot, "", place, numbers) for kind in ("measure", "number") for place in range(numbers)
    )
