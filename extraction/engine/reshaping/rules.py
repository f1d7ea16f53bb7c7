"""What a rule is, and the text that it gives for a record."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from labelwright.files.records import Record
from labelwright.values.mentions import SEPARATOR
from labelwright.values.text import fold
from labelwright.values.units import unit_named

CASES: dict[str, Callable[[str], str]] = {"": str, "title": str.title, "lower": str.lower, "upper": str.upper}
BEFORE_FIRST, AFTER_FIRST, BEFORE_LAST, AFTER_LAST = range(4)
_NUMBER = re.compile(
    r"(?P<number>(?:(?<!\S)-)?[$£€¥₹]?\.?\d+(?:[.,]\d+)*(?: \d+/\d+|/\d+\b)?)"
    r"\s*(?P<unit>[^\W\d_]+[²³]?|[\"'″′€£$%])?"
)


@dataclass(frozen=True)
class Part:
    """A rule's text is that of its parts, end to end.

    - text, site, file: `text` itself, or the name of the record's site or file.
    - field: all of the slot.
    - piece: the slot is split at `text` into `count` pieces. With no count, see BEFORE_FIRST.
    - number: one of the slot's `count` numbers. A measure is one with its unit, which must be `text`, if set.
    - words: the value that `words` gives for the slot's text.
    """

    kind: Literal["text", "site", "file", "field", "piece", "number", "measure", "words"]
    slot: int | None = None
    text: str = ""
    place: int = 0
    count: int = 0
    case: Literal["", "title", "lower", "upper"] = ""
    words: tuple[tuple[str, str], ...] = ()


Rule = tuple[Part, ...]


class Fields(NamedTuple):
    """All that a rule may read."""

    #: By slot.
    texts: Mapping[int, str]
    site: str
    file: str

    @classmethod
    def of(cls, record: Record, slots: Sequence[int], site: str, file: str) -> "Fields":
        texts: dict[int, str] = {}
        for element, slot in zip(record.elements, slots, strict=True):
            if slot >= 0 and (text := element.text.strip()):
                texts[slot] = f"{texts[slot]}{SEPARATOR}{text}" if slot in texts else text
        return cls(texts, site, file)


def as_json(rule: Rule) -> list[dict[str, Any]]:
    return [asdict(part) | {"words": [*map(list, part.words)]} for part in rule]


def from_json(stored: Iterable[Mapping[str, Any]]) -> Rule:
    return tuple(Part(**{**part, "words": tuple(map(tuple, part["words"]))}) for part in stored)


def check(rule: Rule, slots: int) -> None:
    """Raises ValueError for one that no site with so many slots could have."""
    for part in rule or [Part("piece")]:
        places = part.count or {"piece": AFTER_LAST + 1, "number": 0, "measure": 0}.get(part.kind, 1)
        has_slot = part.slot is None if part.kind in ("text", "site", "file") else part.slot in range(slots)
        if not has_slot or part.place not in range(places) or (part.kind == "piece" and not part.text):
            raise ValueError(part)


def slots_of(rule: Rule) -> list[int]:
    return list(dict.fromkeys(part.slot for part in rule if part.slot is not None))


def unit_of(rule: Rule) -> str:
    """The one that its numbers must be in, if any."""
    return rule[0].text if rule[0].kind == "measure" else ""


def applies(rule: Rule, fields: Fields) -> bool:
    """Not to a record that has none of its fields, unless an empty one is among the site's words."""
    slots = slots_of(rule)
    return not slots or any(slot in fields.texts for slot in slots) or "" in dict(rule[0].words)


def result(rule: Rule, fields: Fields) -> str | None:
    """None if the record does not fit."""
    texts = [text_of(part, fields) for part in rule]
    return None if None in texts else "".join(filter(None, texts))


def text_of(part: Part, fields: Fields) -> str | None:
    if part.slot is None:
        return {"site": fields.site, "file": fields.file}.get(part.kind, part.text)
    text = fields.texts.get(part.slot, "")
    if part.kind == "words":
        return dict(part.words).get(as_word(text))
    if part.kind in ("number", "measure"):
        return _number(part, text)
    return CASES[part.case](_piece(part, text) if part.kind == "piece" else text) or None


def as_word(text: str) -> str:
    return " ".join(fold(text).split())


def split(text: str, separator: str) -> list[str]:
    return text.split() if separator == " " else [piece.strip() for piece in text.split(separator)]


def numbers_in(text: str) -> list[tuple[str, str]]:
    """Each with its unit. In 12 x 8 x 3 cm, all have that of the last."""
    found = [(each["number"], each["unit"] or "") for each in _NUMBER.finditer(text)]
    own = [(number, unit if unit_named(unit) else "") for number, unit in found]
    return [(number, unit or own[-1][1]) for number, unit in own]


def _piece(part: Part, text: str) -> str:
    if part.count:
        pieces = split(text, part.text)
        return pieces[part.place] if len(pieces) == part.count else ""
    before, found, after = (text.partition if part.place <= AFTER_FIRST else text.rpartition)(part.text)
    return (before if part.place in (BEFORE_FIRST, BEFORE_LAST) else after).strip() if found else ""


def _number(part: Part, text: str) -> str | None:
    found = numbers_in(text)
    if len(found) != part.count:
        return None
    number, unit = found[part.place]
    if part.kind == "number":
        return number
    return None if part.text and unit_named(unit) != part.text else f"{number} {unit}".rstrip()
