"""A site's layout: its slots, each holding one field of every record. It needs no trained model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from extraction.engine.alignment import UNPLACED, Profile, learn_profile
from extraction.engine.captions import as_name, ends_in_colon, is_likely_caption, shared_opening
from extraction.engine.signatures import signatures
from labelwright.errors import LabelwrightError
from labelwright.files.records import Element, Record
from labelwright.files.values import learn_dates, learn_numbers
from labelwright.learning.chain import Chains

__all__ = ["UNPLACED", "Layout", "Slot", "learn_layout", "representatives", "spread"]

_FORMAT = 1
_SAMPLE = 200
_MOST_KEYS = 2000
_ELEMENTS_TO_LEARN_FROM = 5000
_RECORDS_A_BATCH = 2000
_NOTABLE = 0.2
_DIGITS_APART = re.compile(r"\d\D\d")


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


@dataclass(frozen=True, eq=False)
class Layout:
    slots: list[Slot]
    """A slot's id is its index."""
    order: list[int]
    _profile: Profile
    _aligned: list[int]
    """The id of each of the profile's slots."""

    def to_json(self) -> dict[str, Any]:
        return {
            "format": _FORMAT,
            "slots": [{**asdict(slot), "samples": list(slot.samples)} for slot in self.slots],
            "order": self.order,
            "profile": self._profile.to_json(),
            "aligned": self._aligned,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Layout":
        if stored.get("format") != _FORMAT:
            raise LabelwrightError("This site's layout was stored by another version of Labelwright.")
        slots = [Slot(**{**slot, "samples": tuple(slot["samples"])}) for slot in stored["slots"]]
        return cls(slots, stored["order"], Profile.from_json(stored["profile"]), stored["aligned"])

    def assign(self, records: Sequence[Record]) -> list[list[int]]:
        """The slot of each element, or UNPLACED. A record's slots do not depend on the other records."""
        batches = (records[at : at + _RECORDS_A_BATCH] for at in range(0, len(records), _RECORDS_A_BATCH))
        return [slots for batch in batches for slots in self._assign(batch)]

    def _assign(self, records: Sequence[Record]) -> list[list[int]]:
        codes, lengths = _unnamed(records)
        aligned = iter(np.array([*self._aligned, UNPLACED])[self._profile.align(codes, lengths)].tolist())
        return [
            list(islice(aligned, length)) if length == len(record.elements) else self._by_key(record, aligned)
            for record, length in zip(records, lengths.tolist(), strict=True)
        ]

    def _by_key(self, record: Record, aligned: Iterator[int]) -> list[int]:
        first_turns, keys = self._first_turns, [element.key for element in record.elements]
        if all(keys) and len(set(keys)) == len(keys):
            return [first_turns.get(key, UNPLACED) for key in keys]
        return [
            self._turns.get((key, turn), first_turns.get(key, UNPLACED)) if key else next(aligned)
            for key, turn in _keys_and_turns(record)
        ]

    @cached_property
    def _turns(self) -> dict[tuple[str, int], int]:
        return {(slot.key, slot.turn): number for number, slot in enumerate(self.slots) if slot.key}

    @cached_property
    def _first_turns(self) -> dict[str, int]:
        return {key: number for (key, turn), number in self._turns.items() if not turn}

    def changes(self, records: Sequence[Record]) -> list[str]:
        """How a later batch differs from the records that the layout was learnt from, for the user."""
        sample = spread(records, _SAMPLE)
        assigned = self.assign(sample)
        strays = [
            [element for element, slot in zip(record.elements, slots, strict=True) if slot == UNPLACED]
            for record, slots in zip(sample, assigned, strict=True)
        ]
        found = []
        if sum(map(bool, strays)) > _NOTABLE * len(sample):
            example = Counter(e.key or e.text for e in chain.from_iterable(strays)).most_common(1)[0][0]
            share = sum(map(bool, strays)) / len(sample)
            found.append(f"{share:.0%} of the records hold something new, such as “{example[:60]}”.")
        present = Counter(chain.from_iterable(map(set, assigned)))
        for number, slot in enumerate(self.slots):
            # The second test keeps a batch too small to tell from raising an alarm.
            expected = slot.share * len(sample)
            if slot.share > 0.5 and present[number] < expected / 2 and (1 - slot.share) ** len(sample) < 0.01:
                found.append(
                    f"The field “{slot.name or slot.samples[0][:60]}” was in {slot.share:.0%} of the records "
                    f"and is now in {present[number] / len(sample):.0%}."
                )
        return found

    def extended(self, records: Sequence[Record]) -> "Layout":
        """A layout with slots for the elements that this one leaves unplaced. No id changes."""
        misfits = [r for r, slots in zip(records, self.assign(records), strict=True) if UNPLACED in slots]
        if not misfits:
            return self
        sample = representatives(misfits)
        codes, lengths = _unnamed(sample)
        if self._aligned:
            profile, moved = self._profile.extended(codes, Chains(lengths))
        else:
            profile, moved = _learn_unnamed(sample), np.zeros(0, np.intp)
        return self._grown(profile, moved, sample, len(misfits) / len(records))

    def _grown(self, profile: Profile, moved: np.ndarray, sample: list[Record], share: float) -> "Layout":
        slots, old = list(self.slots), dict(zip(moved.tolist(), self._aligned, strict=True))
        aligned = []
        for place in range(len(profile.present)):
            aligned.append(old.get(place, len(slots)))
            if place not in old:
                slots.append(Slot())
        keys = Counter(pair for record in sample for pair in _keys_and_turns(record) if pair[0])
        common = {pair for pair, _ in keys.most_common(max(0, _MOST_KEYS - len(self._turns)))}
        slots += [Slot(*pair) for pair in keys if pair in common and pair[0] not in self._first_turns]
        assigned = Layout(slots, [], profile, aligned).assign(sample)
        for number, slot in _described(slots, sample, assigned).items():
            if number >= len(self.slots):
                slots[number] = replace(slot, share=slot.share * share)
        return Layout(slots, _reading_order(len(slots), aligned, assigned), profile, aligned)


def learn_layout(records: Sequence[Record]) -> Layout:
    """The layout of one site's records."""
    sample = representatives(records)
    profile = _learn_unnamed(sample)
    return Layout([], [], profile, [])._grown(profile, np.zeros(0, np.intp), sample, 1)


def spread(items: Sequence[Any], most: int) -> list[Any]:
    """At most so many items, in order, from all over the sequence."""
    if len(items) <= most:
        return list(items)
    # A fixed stride would fall in step with a site that alternates between kinds of record.
    return [items[at] for at in np.sort(np.random.default_rng(0).choice(len(items), most, replace=False))]


def representatives(records: Sequence[Record]) -> list[Record]:
    """A sample, and after it a record for each key that the sample lacks."""
    sample = spread(records, _SAMPLE)
    if len(sample) < len(records):
        keys = {element.key for record in sample for element in record.elements}
        missing = {element.key for record in records for element in record.elements} - keys
        for record in records:
            if not missing or len(sample) >= _MOST_KEYS:
                break
            if not missing.isdisjoint(own := [element.key for element in record.elements]):
                missing.difference_update(own)
                sample.append(record)
    return sample


def _keys_and_turns(record: Record) -> Iterator[tuple[str, int]]:
    """A run of one key is a list and takes one turn; the key's return later on takes the next."""
    turns: dict[str, int] = {}
    before = None
    for element in record.elements:
        if element.key != before:
            turns[element.key] = turns.get(element.key, -1) + 1
        before = element.key
        yield element.key, turns[element.key]


def _unnamed(records: Sequence[Record]) -> tuple[np.ndarray, np.ndarray]:
    unnamed = [[element for element in record.elements if not element.key] for record in records]
    return signatures(list(chain.from_iterable(unnamed))), np.array([len(row) for row in unnamed], np.intp)


def _learn_unnamed(sample: list[Record]) -> Profile:
    def outline(record: Record) -> tuple[str, ...]:
        return tuple(element.path for element in record.elements if not element.key)

    outlines = Counter(map(outline, sample))
    longest = max(map(len, outlines), default=0)
    chosen = spread([r for r in sample if outline(r)], max(5, _ELEMENTS_TO_LEARN_FROM // (longest + 1)))
    return learn_profile(*_unnamed(sorted(chosen, key=lambda record: -outlines[outline(record)])))


def _described(slots: list[Slot], sample: list[Record], assigned: list[list[int]]) -> dict[int, Slot]:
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


def _reading_order(count: int, aligned: list[int], assigned: list[list[int]]) -> list[int]:
    if len(aligned) == count:
        return list(aligned)
    places: dict[int, list[float]] = defaultdict(list)
    for numbers in assigned:
        for place, number in enumerate(numbers):
            places[number].append(place / len(numbers))
    return sorted(range(count), key=lambda number: np.mean(places.get(number, 1)))
