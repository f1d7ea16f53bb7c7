"""Turns an ad's spans into a typed row. Needs no model, and no numpy."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from annotation.engine import negation
from annotation.engine.types import Example
from labelwright.files.ads.types import Span
from labelwright.files.values import NumberConvention, learn_numbers, parse_number
from labelwright.translation import gettext_noop

TYPES = ("text", "number", "boolean")
#: What an attribute's cell holds when an ad gives it several values.
REPEATS = {
    "first": gettext_noop("the first"),
    "last": gettext_noop("the last"),
    "all": gettext_noop("each different value (text), or else the first"),
    "sum": gettext_noop("their sum (numbers), or else the first"),
    "min": gettext_noop("the smallest (numbers), or else the first"),
    "max": gettext_noop("the largest (numbers), or else the first"),
}
_SEPARATOR = "; "
_WITHIN_A_MENTION = re.compile(r"[^,;.!|\r\n]{0,12}|\.\s?")
_QUANTITY = re.compile(r"\D{0,3}?[$€£¥]?\s*(?!0\d{3})\d[\d.,]*(?:\s\d{3})*(?:\s*[^\W\d]+[.23]?)?|\D+")
_SURE_SHARE = 0.8

Value = str | Decimal | bool | None


@dataclass(frozen=True)
class Rule:
    type: str = "text"
    repeat: str = "all"


@dataclass(frozen=True)
class Conventions:
    """How a corpus writes. `dataclasses.asdict` gives JSON from which it can be made again."""

    decimal: str = ""
    portuguese: bool = False

    @classmethod
    def learn(cls, texts: Sequence[str]) -> "Conventions":
        """A few hundred ads are enough."""
        return cls(learn_numbers(texts).decimal, negation.is_portuguese(texts))


@dataclass(frozen=True)
class Cell:
    #: Whatever the type, metadata alone is True, and a denial False. None is an unreadable number.
    value: Value
    #: As the ad has it: all the data, or failing that the metadata.
    raw: str


@dataclass(frozen=True)
class Row:
    cells: dict[str, Cell]  # Only the attributes that the ad mentions.
    extra: str  # The words that are in no span.


def build_row(text: str, spans: Iterable[Span], rules: Mapping[str, Rule], conventions: Conventions) -> Row:
    """An attribute with no rule is text."""
    spans = sorted(spans)
    cells = {
        attribute: _cell(text, mentions, rules.get(attribute, Rule()), conventions)
        for attribute, mentions in _mentions(text, spans).items()
    }
    gaps = zip([0, *(span.end for span in spans)], [*(span.start for span in spans), len(text)], strict=True)
    pieces = " ".join(text[start:end] for start, end in gaps).split()
    return Row(cells, " ".join(piece for piece in pieces if piece.isalnum() or any(map(str.isalnum, piece))))


def guess_rules(examples: Iterable[Example]) -> dict[str, Rule]:
    """A number if nearly all its data are quantities; a boolean if it hardly ever has data."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for attribute, mentions in _mentions(example.text, sorted(example.spans)).items():
            data = [example.text[s.start : s.end] for mention in mentions for s in mention if not s.meta]
            seen[attribute].update([_type_of(words) for words in data] or ["boolean"])
    return {attribute: _likeliest_rule(types) for attribute, types in seen.items()}


def metadata_words(examples: Sequence[Example]) -> dict[str, list[tuple[str, int]]]:
    """For each attribute, the words that announce it and how often, commonest first."""
    words: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for span in example.spans:
            if span.meta:
                words[span.attribute][" ".join(example.text[span.start : span.end].lower().split())] += 1
    return {attribute: words[attribute].most_common() for attribute in sorted(words)}


def _type_of(data: str) -> str:
    if negation.is_denial(data, portuguese=True) or data.lower() in {"yes", "sim", "ok"}:
        return "boolean"
    is_code = data[0].isalpha() and data[-1].isdigit() and data.isalnum()
    return (
        "number" if not is_code and _QUANTITY.fullmatch(data) and parse_number(data) is not None else "text"
    )


def _likeliest_rule(types: Counter[str]) -> Rule:
    if types["boolean"] >= _SURE_SHARE * types.total():
        return Rule("boolean", "first")
    is_number = types["number"] >= _SURE_SHARE * (types["number"] + types["text"])
    return Rule("number", "first") if is_number else Rule()


def _mentions(text: str, spans: Sequence[Span]) -> dict[str, list[list[Span]]]:
    """Neighbouring spans of one attribute are one mention, such as `2` and `qtos.`."""
    mentions: dict[str, list[list[Span]]] = defaultdict(list)
    previous = None
    for span in spans:
        if (
            previous
            and previous.attribute == span.attribute
            and _WITHIN_A_MENTION.fullmatch(text, previous.end, span.start)
        ):
            mentions[span.attribute][-1].append(span)
        else:
            mentions[span.attribute].append([span])
        previous = span
    return mentions


def _cell(text: str, mentions: list[list[Span]], rule: Rule, conventions: Conventions) -> Cell:
    data = [text[span.start : span.end] for mention in mentions for span in mention if not span.meta]
    if rule.type == "boolean" or all(map(negation.is_bare_denial, data)):
        raw = _SEPARATOR.join(text[mention[0].start : mention[-1].end] for mention in mentions)
        return Cell(_is_affirmed(text, mentions[-1 if rule.repeat == "last" else 0], conventions), raw)
    raw = _SEPARATOR.join(data)
    if rule.type == "number":
        numbers = [n for mention in mentions for n in _numbers(text, mention, conventions)]
        return Cell(_one_number(numbers, rule.repeat) if numbers else None, raw)
    if rule.repeat != "all":
        return Cell(data[-1 if rule.repeat == "last" else 0], raw)
    distinct: dict[str, str] = {}
    for words in data:
        distinct.setdefault(words.casefold(), words)
    return Cell(_SEPARATOR.join(distinct.values()), raw)


def _is_affirmed(text: str, mention: list[Span], conventions: Conventions) -> bool:
    portuguese = conventions.portuguese
    if any(negation.is_denial(text[span.start : span.end], portuguese=portuguese) for span in mention):
        return False
    return not negation.is_denied(text, mention[0].start, mention[-1].end, portuguese=portuguese)


def _numbers(text: str, mention: list[Span], conventions: Conventions) -> list[Decimal]:
    """The metadata just after a number may scale it, as `mil` does in `180 mil`."""
    numbers = []
    for span, after in zip(mention, [*mention[1:], None], strict=True):
        if span.meta:
            continue
        number = _number(text[span.start : after.end], conventions.decimal) if after and after.meta else None
        if number is None:
            number = _number(text[span.start : span.end], conventions.decimal)
        if number is not None:
            numbers.append(number)
    return numbers


@lru_cache(maxsize=1 << 14)
def _number(words: str, decimal: str) -> Decimal | None:
    """Parsing is most of a row's cost, and ads give the same counts and prices again and again."""
    return parse_number(words, NumberConvention(decimal))


def _one_number(numbers: list[Decimal], repeat: str) -> Decimal:
    if repeat == "sum":
        return sum(numbers, Decimal())
    if repeat in {"min", "max"}:
        return min(numbers) if repeat == "min" else max(numbers)
    return numbers[-1 if repeat == "last" else 0]
