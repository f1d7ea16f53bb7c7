"""How a later file of a site differs from the records that its slots were learnt from."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, combinations

from extraction.engine.layouts.signatures import TRAITS
from extraction.engine.layouts.slots import NOTABLE, Slot, forms_of, traits_of
from extraction.engine.layouts.viterbi import UNPLACED
from labelwright.files.records import Element, Record
from labelwright.translation import gettext as _

_LEAST_DRIFT = 0.03


def describe_changes(slots: list[Slot], sample: list[Record], assigned: list[list[int]]) -> list[str]:
    elements: dict[int, list[Element]] = defaultdict(list)
    for record, numbers in zip(sample, assigned, strict=True):
        for element, number in zip(record.elements, numbers, strict=True):
            elements[number].append(element)
    present, found = Counter(chain.from_iterable(map(set, assigned))), []
    if present[UNPLACED] > NOTABLE * len(sample):
        example = Counter(element.key or element.text for element in elements[UNPLACED]).most_common(1)[0][0]
        message = _("%(share)s of the records hold something new, such as “%(example)s”.")
        found.append(message % {"share": f"{present[UNPLACED] / len(sample):.0%}", "example": example[:60]})
    texts = {number: [element.text for element in elements[number]] for number in range(len(slots))}
    for number, slot in enumerate(slots):
        found += _slot_changes(slot, texts[number], present[number], len(sample))
    return found or list(_swaps(slots, texts))


def _slot_changes(slot: Slot, texts: list[str], present: int, records: int) -> Iterator[str]:
    name = _title(slot)
    # The last test keeps a file too small to tell from raising an alarm.
    if slot.share > 0.5 and present < slot.share * records / 2 and (1 - slot.share) ** records < 0.01:
        message = _("The field “%(name)s” was in %(before)s of the records and is now in %(now)s.")
        yield message % {"name": name, "before": f"{slot.share:.0%}", "now": f"{present / records:.0%}"}
    elif slot.form and len(texts) >= 3 and forms_of(texts)[slot.form] <= NOTABLE * len(texts):
        message = _("The field “%(name)s” now holds another kind of value, such as “%(example)s”.")
        example = next(text for text in texts if slot.form not in forms_of([text]))
        yield message % {"name": name, "example": example[:60]}


def _distance(first: dict[str, float], second: dict[str, float]) -> float:
    return sum((first.get(code, 0) - second.get(code, 0)) ** 2 for code in first | second) / TRAITS


def _swaps(slots: list[Slot], texts: dict[int, list[str]]) -> Iterator[str]:
    """Pairs of fields whose new values are each more like the other's old ones than their own."""
    now = {number: traits_of(texts[number]) for number, slot in enumerate(slots) if slot.traits}
    drifts = {number: _distance(traits, slots[number].traits) for number, traits in now.items() if traits}
    for pair in combinations([number for number, drift in drifts.items() if drift > _LEAST_DRIFT], 2):
        ratios = [_distance(now[a], slots[b].traits) / drifts[a] for a, b in (pair, pair[::-1])]
        if max(ratios) < 1 and sum(ratios) < 1.4:
            message = _("The fields “%(first)s” and “%(second)s” seem to have changed places.")
            yield message % {"first": _title(slots[pair[0]]), "second": _title(slots[pair[1]])}


def _title(slot: Slot) -> str:
    return slot.name or "".join(slot.samples[:1])[:60]
