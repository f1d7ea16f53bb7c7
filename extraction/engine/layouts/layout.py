"""A site's layout: its slots, each holding one field of every record. It needs no trained model."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from extraction.engine.batches import batches
from extraction.engine.layouts.alignment import Profile, learn_profile
from extraction.engine.layouts.changes import describe_changes
from extraction.engine.layouts.signatures import signatures
from extraction.engine.layouts.slots import Slot, described
from extraction.engine.layouts.viterbi import UNPLACED
from extraction.engine.sampling import MOST_KEYS, SAMPLE, representatives, spread
from labelwright.errors import LabelwrightError
from labelwright.files.records import Record
from labelwright.learning.chain import Chains
from labelwright.translation import gettext as _

__all__ = ["UNPLACED", "Layout", "learn_layout"]

_FORMAT = 1
_ELEMENTS_TO_LEARN_FROM = 5000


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
            raise LabelwrightError(_("This site's layout was stored by another version of Labelwright."))
        slots = [Slot(**{**slot, "samples": tuple(slot["samples"])}) for slot in stored["slots"]]
        return cls(slots, stored["order"], Profile.from_json(stored["profile"]), stored["aligned"])

    def assign(self, records: Sequence[Record]) -> list[list[int]]:
        """The slot of each element, or UNPLACED. A record's slots do not depend on the other records."""
        return [slots for batch in batches(records) for slots in self._assign(batch)]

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
        """How a later file differs from the records that the layout was learnt from, for the user."""
        sample = spread(records, SAMPLE)
        return describe_changes(self.slots, sample, self.assign(sample))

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
        common = dict(keys.most_common(max(0, MOST_KEYS - len(self._turns))))
        slots += [Slot(*pair) for pair in keys if pair in common and pair[0] not in self._first_turns]
        assigned = Layout(slots, [], profile, aligned).assign(sample)
        for number, slot in described(slots, sample, assigned).items():
            if number >= len(self.slots):
                slots[number] = replace(slot, share=slot.share * share)
        return Layout(slots, _reading_order(len(slots), aligned, assigned), profile, aligned)


def learn_layout(records: Sequence[Record]) -> Layout:
    """The layout of one site's records."""
    sample = representatives(records)
    profile = _learn_unnamed(sample)
    return Layout([], [], profile, [])._grown(profile, np.zeros(0, np.intp), sample, 1)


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


def _reading_order(count: int, aligned: list[int], assigned: list[list[int]]) -> list[int]:
    if len(aligned) == count:
        return list(aligned)
    places: dict[int, list[float]] = defaultdict(list)
    for numbers in assigned:
        for place, number in enumerate(numbers):
            places[number].append(place / len(numbers))
    return sorted(range(count), key=lambda number: np.mean(places.get(number, 1)))
