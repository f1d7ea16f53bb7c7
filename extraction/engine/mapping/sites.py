"""A sample of one site, gathered by slot, and the fields that its slots are compared with."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from extraction.engine.batches import batches
from extraction.engine.crf.features import Vocabulary
from extraction.engine.kinds import orders
from extraction.engine.layouts.alignment import Profile
from extraction.engine.layouts.layout import UNPLACED, Layout, learn_layout
from extraction.engine.layouts.signatures import signatures
from extraction.engine.layouts.slots import Slot, forms_of
from extraction.engine.sampling import representatives, spread
from labelwright.files.records import STRUCK_OUT, Record
from labelwright.learning.chain import Chains
from labelwright.values.text import words as words_of

NONE = 0
"""The state of what belongs to no column. Column n has the state n + 1."""

_VALUES_A_SLOT = 30
_RECORDS_A_SLOT = 12
_TOWN_OR_CODE = re.compile(
    r"(?:[^\W\da-z][^\W\d]*[-., ]*){0,4}(?:[A-Z\d]{2,5}(?:[- ][A-Z\d]{3,4})?)?(?<=\w),?"
)
_HEADING = re.compile(r"/h([1-6])(?:\.[^/]*)?(?:/(?:a|b|span|strong)\b[^/]*)*$")


@dataclass(frozen=True)
class Field:
    """Values of one kind: a slot of a site, or a column of the target."""

    name: str
    texts: list[str]
    state: int = NONE


class Site:
    def __init__(self, layout: Layout, records: Sequence[Record]) -> None:
        self.layout = layout
        self.records = representatives(records)
        self.assigned = layout.assign(self.records)

    @cached_property
    def fields(self) -> list[Field]:
        texts: dict[int, list[str]] = defaultdict(list)
        for record, slots in zip(self.records, self.assigned, strict=True):
            for element, slot in zip(record.elements, slots, strict=True):
                texts[slot].append(element.text)
        names = _names(self.layout, self.records, self.assigned)
        return [
            Field(names[number], _values(texts[number] or slot.samples, slot))
            for number, slot in enumerate(self.layout.slots)
        ]

    @cached_property
    def orders(self) -> np.ndarray:
        table = [
            {
                slot: element.text
                for element, slot in zip(record.elements, slots, strict=True)
                if slot != UNPLACED
            }
            for record, slots in self._some
        ]
        return orders(table, len(self.fields))

    @cached_property
    def cooccurrence(self) -> np.ndarray:
        """(slots, slots): of the records that have the first slot, the share that have the second too."""
        cells = [(row, slot) for row, slots in enumerate(self.assigned) for slot in set(slots) - {UNPLACED}]
        rows, slots = np.array(cells, np.intp).reshape(-1, 2).T
        present = sparse.csr_array(
            (np.ones(len(cells)), (rows, slots)), (len(self.records), len(self.fields))
        )
        both = (present.T @ present).toarray()
        return (both - np.diag(both.diagonal())) / np.maximum(both.diagonal(), 1)[:, None]

    @cached_property
    def before(self) -> np.ndarray:
        """(slots, slots): of the first slot's elements, the share that come right after the second slot's."""
        counts = np.zeros((len(self.fields) + 1,) * 2)
        for slots in self.assigned:
            np.add.at(counts, (slots, [UNPLACED, *slots][: len(slots)]), 1)
        np.fill_diagonal(counts[:-1, :-1], 0)
        return (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))[:-1, :-1]

    @cached_property
    def overlap(self) -> np.ndarray:
        """(slots, slots): the cosine of their words within one record, as of "1850" and "ca. 1850"."""
        words: list[list[str]] = [[] for _slot in range(len(self.fields) + 1)]
        for number, (record, slots) in enumerate(self._some):
            for element, slot in zip(record.elements, slots, strict=True):
                words[slot] += (f"{number}:{word}" for word in words_of(element.text[:200]))
        counts = Vocabulary().count([" ".join(own) for own in words[:-1]], str.split)
        shared = (counts @ counts.T).toarray()
        lengths = np.sqrt(np.maximum(shared.diagonal(), 1))
        return (shared - np.diag(shared.diagonal())) / np.outer(lengths, lengths)

    @cached_property
    def _some(self) -> list[tuple[Record, list[int]]]:
        return spread(list(zip(self.records, self.assigned, strict=True)), _VALUES_A_SLOT)

    @cached_property
    def places(self) -> np.ndarray:
        """Of each slot in the reading order, from 0 to 1."""
        return np.argsort(self.layout.order) / max(len(self.fields) - 1, 1)

    @cached_property
    def constant(self) -> np.ndarray:
        return np.array([len(field.texts) > 2 and len(set(field.texts)) == 1 for field in self.fields])

    @cached_property
    def short(self) -> np.ndarray:
        """For each slot, the share of its values that could be a town or a postcode."""
        return np.array(
            [np.mean([*map(bool, map(_TOWN_OR_CODE.fullmatch, f.texts or [""]))]) for f in self.fields]
        )

    @cached_property
    def profile(self) -> Profile | None:
        """Of all its slots, with or without a key. None if no element has one."""
        places = np.array([slot for slots in self.assigned for slot in slots], np.intp)
        if (places == UNPLACED).all():
            return None
        elements = ([each for record in batch for each in record.elements] for batch in batches(self.records))
        codes = np.concatenate([*map(signatures, elements)])
        return Profile.count(codes, Chains([*map(len, self.assigned)]), places)

    @cached_property
    def witnesses(self) -> tuple[list[Record], np.ndarray]:
        """Few records that show every slot several times, and the slot of each of their elements."""
        seen: Counter[int] = Counter()
        records: list[Record] = []
        slots: list[int] = []
        for row in np.random.default_rng(0).permutation(len(self.records)):
            own = self.assigned[row]
            if any(seen[slot] < (_RECORDS_A_SLOT if len(records) < 30 else 2) for slot in own):
                seen.update(set(own))
                records.append(self.records[row])
                slots += own
        return records, np.array(slots, np.intp)


def _values(texts: Sequence[str], slot: Slot) -> list[str]:
    caption = slot.likely_caption
    return [text.removeprefix(caption)[:200] for text in spread(texts, _VALUES_A_SLOT)]


def _names(layout: Layout, records: Sequence[Record], assigned: list[list[int]]) -> list[str]:
    """Keys that only count the fields ("column 1", "column 2") name nothing."""
    stems = [slot.key.rstrip("0123456789") if slot.key[-1:].isdigit() else None for slot in layout.slots]
    counts = Counter(stems)
    names = [
        replace(slot, key="").name if stem is not None and 2 * counts[stem] > len(stems) else slot.name
        for slot, stem in zip(layout.slots, stems, strict=True)
    ]
    heading = _heading_slot(records, assigned)
    if heading != UNPLACED and layout.slots[heading].form in {"", "words"}:
        names[heading] = names[heading] or "title"
    # Or else the price that is struck out, which has a name, would be taken before the one to pay.
    amounts = [at for at, slot in enumerate(layout.slots) if set(forms_of(list(slot.samples))) == {"money"}]
    if STRUCK_OUT in names and len(unnamed := [at for at in amounts if not names[at]]) == 1:
        names[unnamed[0]] = "price"
    return names


def _heading_slot(records: Sequence[Record], assigned: list[list[int]]) -> int:
    """The slot that most records set as their first heading of the highest rank, such as h2."""
    counts: Counter[int] = Counter()
    for record, slots in zip(records, assigned, strict=True):
        headings = [
            (found[1], place)
            for place, element in enumerate(record.elements)
            if (found := _HEADING.search(element.path))
        ]
        if headings:
            counts[slots[min(headings)[1]]] += 1
    return next((slot for slot, count in counts.items() if 2 * count > len(records)), UNPLACED)


def by_source(records: Iterable[Record]) -> dict[str, list[Record]]:
    sites: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        sites[record.source].append(record)
    return dict(sites)


def labelled_fields(records: Sequence[Record], states: Mapping[str | None, int]) -> list[Field]:
    """What one site's labelled records show of each of its slots."""
    layout = learn_layout(records)
    assigned = layout.assign(records)
    names = _names(layout, records, assigned)
    texts: dict[tuple[int, int], list[str]] = defaultdict(list)
    for record, slots in zip(records, assigned, strict=True):
        for element, slot in zip(record.elements, slots, strict=True):
            if slot != UNPLACED:
                texts[slot, states[element.label]].append(element.text)
    return [
        Field(names[slot], _values(values, layout.slots[slot]), state)
        for (slot, state), values in texts.items()
    ]
