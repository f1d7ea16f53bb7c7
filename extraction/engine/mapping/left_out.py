"""Says which of a site's fields went into no column."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from extraction.engine.layouts.layout import UNPLACED
from extraction.engine.mapping.mapper import MappedSite
from extraction.engine.mapping.sites import by_source
from labelwright.files.records import Record

_EXAMPLES = 2
_EXAMPLE_LENGTH = 40


def describe_left_out(records: Sequence[Record], sites: Mapping[str, MappedSite]) -> Iterator[str]:
    """A sentence for each field whose values vary. One that never changes is a site's own wording."""
    for source, own in by_source(records).items():
        for (_slot, name), texts in _examples(own, sites[source]).items():
            if len(texts) > 1:
                field = f"The field “{name}”" if name else "A field"
                examples = " and ".join(f"“{text[:_EXAMPLE_LENGTH]}”" for text in texts)
                yield f"{source}: {field} was left out, with values such as {examples}."


def _examples(records: Sequence[Record], site: MappedSite) -> dict[tuple[int, str], list[str]]:
    """The first distinct texts that have no label, by slot and name."""
    names = {UNPLACED: ""} | {number: slot.name for number, slot in enumerate(site.layout.slots)}
    examples: dict[tuple[int, str], list[str]] = defaultdict(list)
    for record, slots, labels in zip(records, site.slots, site.labels, strict=True):
        for element, slot, label in zip(record.elements, slots, labels, strict=True):
            if label is None:
                texts = examples[slot, element.key or names[slot]]
                if len(texts) < _EXAMPLES and element.text not in texts:
                    texts.append(element.text)
    return examples
