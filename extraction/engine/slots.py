"""What is kept about each slot of a site, and how a later batch may differ from that."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, combinations, islice

from extraction.engine.captions import as_name, ends_in_colon, is_likely_caption, shared_opening
from extraction.engine.signatures import PATH, TRAIT_SHIFT, TRAITS, signatures
from extraction.engine.walks import UNPLACED
from labelwright.files.records import Element, Record
from labelwright.files.values import learn_dates, learn_numbers
from labelwright.translation import gettext as _

_NOTABLE = 0.2
_ENOUGH = 5
_LEAST_DRIFT = 0.03
_DIGITS_APART = re.compile(r"\d\D\d")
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
    decimal: str = ""
    date_order: str = ""
    """How its numbers and its dates are written, where its values show that."""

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
            traits=_traits(texts[number]),
            decimal=learn_numbers(_with_digits(texts[number])).decimal,
            date_order=learn_dates(_with_digits(texts[number])),
        )
        for number, slot in enumerate(slots)
    }


def _with_digits(texts: list[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if len(text) <= 60 and _DIGITS_APART.search(text)]


def _heading(before: Counter[str], records: int, distinct: int) -> str:
    for text, count in before.most_common(1):
        short = len(text) <= 40 and len(text.split()) <= 3 and not any(map(str.isdigit, text))
        if short and count >= 0.9 * records and (ends_in_colon(text) or min(distinct, count) >= 5):
            return text
    return ""


def _forms(texts: list[str]) -> Counter[str]:
    return Counter(found.lastgroup or "" for found in map(_FORM.match, texts) if found)


def _usual_form(texts: list[str]) -> str:
    return next(
        (form for form, n in _forms(texts).items() if n >= max(_ENOUGH, (1 - _NOTABLE) * len(texts))), ""
    )


def _traits(texts: list[str]) -> dict[str, float]:
    if len(texts) < _ENOUGH:
        return {}
    codes = signatures([Element(text) for text in texts[:50]])
    return {
        str(code): round(count / len(codes), 2)
        for code, count in Counter(codes.ravel().tolist()).items()
        if count >= max(2, len(codes) / 10) and code >> TRAIT_SHIFT != PATH
    }


def _distance(first: dict[str, float], second: dict[str, float]) -> float:
    return sum((first.get(code, 0) - second.get(code, 0)) ** 2 for code in first | second) / TRAITS


def _swaps(slots: list[Slot], texts: dict[int, list[str]]) -> Iterator[str]:
    """Pairs of fields whose new values are each more like the other's old ones than their own."""
    now = {number: _traits(texts[number]) for number, slot in enumerate(slots) if slot.traits}
    drifts = {number: _distance(traits, slots[number].traits) for number, traits in now.items() if traits}
    for pair in combinations([number for number, drift in drifts.items() if drift > _LEAST_DRIFT], 2):
        ratios = [_distance(now[a], slots[b].traits) / drifts[a] for a, b in (pair, pair[::-1])]
        if max(ratios) < 1 and sum(ratios) < 1.4:
            message = _("The fields “%(first)s” and “%(second)s” seem to have changed places.")
            yield message % {"first": _title(slots[pair[0]]), "second": _title(slots[pair[1]])}


def _title(slot: Slot) -> str:
    return slot.name or "".join(slot.samples[:1])[:60]


def describe_changes(slots: list[Slot], sample: list[Record], assigned: list[list[int]]) -> list[str]:
    elements: dict[int, list[Element]] = defaultdict(list)
    for record, numbers in zip(sample, assigned, strict=True):
        for element, number in zip(record.elements, numbers, strict=True):
            elements[number].append(element)
    present, found = Counter(chain.from_iterable(map(set, assigned))), []
    if present[UNPLACED] > _NOTABLE * len(sample):
        example = Counter(element.key or element.text for element in elements[UNPLACED]).most_common(1)[0][0]
        message = _("%(share)s of the records hold something new, such as “%(example)s”.")
        found.append(message % {"share": f"{present[UNPLACED] / len(sample):.0%}", "example": example[:60]})
    texts = {number: [element.text for element in elements[number]] for number in range(len(slots))}
    for number, slot in enumerate(slots):
        found += _slot_changes(slot, texts[number], present[number], len(sample))
    return found or list(_swaps(slots, texts))


def _slot_changes(slot: Slot, texts: list[str], present: int, records: int) -> Iterator[str]:
    name = _title(slot)
    # The last test keeps a batch too small to tell from raising an alarm.
    if slot.share > 0.5 and present < slot.share * records / 2 and (1 - slot.share) ** records < 0.01:
        message = _("The field “%(name)s” was in %(before)s of the records and is now in %(now)s.")
        yield message % {"name": name, "before": f"{slot.share:.0%}", "now": f"{present / records:.0%}"}
    elif slot.form and len(texts) >= 3 and _forms(texts)[slot.form] <= _NOTABLE * len(texts):
        message = _("The field “%(name)s” now holds another kind of value, such as “%(example)s”.")
        example = next(text for text in texts if slot.form not in _forms([text]))
        yield message % {"name": name, "example": example[:60]}
