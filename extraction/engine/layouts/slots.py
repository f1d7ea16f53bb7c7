"""What is kept about each slot of a site."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from extraction.engine.captions import as_name, ends_in_colon, is_likely_caption, shared_opening
from extraction.engine.layouts.signatures import PATH, TRAIT_SHIFT, signatures
from labelwright.files.records import Element, Record

NOTABLE = 0.2
_ENOUGH = 5
_FORM = re.compile(
    r"(?P<link>https?:)|(?P<money>.{0,30}[$£€¥₹])|(?P<code>(?:\d[ -]?){9})|(?P<number>\W*\d)|(?P<words>)"
)


@dataclass(frozen=True)
class Slot:
    key: str = ""
    turn: int = 0
    """Tells apart the uses of one key in different parts of a record."""
    samples: tuple[str, ...] = ()
    share: float = 0.0
    caption: str = ""
    """What nearly all its values open with, exactly as written."""
    heading: str = ""
    """The unchanging element that stands before it, if that reads like its name."""
    form: str = ""
    """link, money, code, number or words, if nearly all its values are so."""
    traits: dict[str, float] = field(default_factory=dict)
    """The commoner codes of its values' signatures, and the share of the values that have each."""

    @property
    def name(self) -> str:
        return self.key or as_name(self.likely_caption) or as_name(self.heading)

    @property
    def likely_caption(self) -> str:
        example = next((text for text in self.samples if text.startswith(self.caption)), "")
        return self.caption if is_likely_caption(self.caption, example) else ""


def described(slots: list[Slot], sample: list[Record], assigned: list[list[int]]) -> dict[int, Slot]:
    texts: dict[int, list[str]] = defaultdict(list)
    before: dict[int, Counter[str]] = defaultdict(Counter)
    for record, numbers in zip(sample, assigned, strict=True):
        previous = Element("")
        for element, number in zip(record.elements, numbers, strict=True):
            texts[number].append(element.text)
            if not element.key and not previous.key:
                before[number][previous.text] += 1
            previous = element
    present = Counter(chain.from_iterable(map(set, assigned)))
    return {
        number: replace(
            slot,
            samples=tuple(text[:200] for text in islice(dict.fromkeys(texts[number]), 5)),
            share=present[number] / len(sample),
            caption=shared_opening(texts[number]),
            heading=_heading(before[number], present[number], len(set(texts[number]))),
            form=_usual_form(texts[number]),
            traits=traits_of(texts[number]),
        )
        for number, slot in enumerate(slots)
    }


def _heading(before: Counter[str], records: int, distinct: int) -> str:
    for text, count in before.most_common(1):
        short = len(text) <= 40 and len(text.split()) <= 3 and not any(map(str.isdigit, text))
        if short and count >= 0.9 * records and (ends_in_colon(text) or min(distinct, count) >= 5):
            return text
    return ""


def forms_of(texts: list[str]) -> Counter[str]:
    return Counter(found.lastgroup or "" for found in map(_FORM.match, texts) if found)


def _usual_form(texts: list[str]) -> str:
    return next(
        (form for form, n in forms_of(texts).items() if n >= max(_ENOUGH, (1 - NOTABLE) * len(texts))), ""
    )


def traits_of(texts: list[str]) -> dict[str, float]:
    if len(texts) < _ENOUGH:
        return {}
    codes = signatures([Element(text) for text in texts[:50]])
    return {
        str(code): round(count / len(codes), 2)
        for code, count in Counter(codes.ravel().tolist()).items()
        if count >= max(2, len(codes) / 10) and code >> TRAIT_SHIFT != PATH
    }
