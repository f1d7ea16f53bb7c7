"""How one file of a site writes each of its fields. It is settled on all the records, never on a sample."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from labelwright.files.records import Record
from labelwright.values.flags import CARRIED, value_text
from labelwright.values.formats import Evidence, Format
from labelwright.values.units import unit_in_header


@dataclass
class SourceFormat:
    is_table: bool = False
    """A table's cell is already a value, with no caption to cut."""
    decimal: str = ""
    date_order: str = ""
    """As a person said, for the fields whose own values do not show it."""
    units: dict[str, str] = field(default_factory=dict)
    """As a person said: the unit of bare numbers, by the name of their column."""
    evidence: dict[str, Evidence] = field(default_factory=lambda: defaultdict(Evidence))
    """By `field_name`."""
    field_units: dict[str, str] = field(default_factory=dict)
    """As another project's table said: the unit of bare numbers, by their key."""

    def add_named(self, records: Iterable[Record]) -> None:
        """The elements that have a key. Give them as they were read, while a number is still known as one."""
        texts = defaultdict(list)
        for record in records:
            self.is_table |= record.in_table
            for text, _label, path, key in record.elements:
                if key:
                    texts[key].append(value_text(text, path) if text.startswith(CARRIED) else text)
        self._add(texts)

    def add_unnamed(self, records: Iterable[Record], slots: Iterable[Sequence[int]]) -> None:
        texts = defaultdict(list)
        for record, own in zip(records, slots, strict=True):
            for (text, _label, _path, key), slot in zip(record.elements, own, strict=True):
                if not key:
                    texts[field_name(key, slot)].append(text)
        self._add(texts)

    def _add(self, texts: dict[str, list[str]]) -> None:
        for name, own in texts.items():
            self.evidence[name].add(own)

    def inherit(self, earlier: "SourceFormat") -> None:
        """A later file whose days are all under 13 is taken to keep its site's order."""
        self.decimal, self.date_order = self.decimal or earlier.decimal, self.date_order or earlier.date_order
        for name in self.evidence.keys() & earlier.evidence.keys():
            self.evidence[name].inherit(earlier.evidence[name])

    def of(self, key: str, slot: int, column: str) -> Format:
        own = self.evidence.get(field_name(key, slot)) or Evidence()
        unit = self.units.get(column) or self.field_units.get(key) or unit_in_header(key)
        shown = own.format(unit=unit, usual_decimal=self._of_all.decimal)
        order = shown.date_order or self.date_order or ("" if own.has_date_order else self._of_all.date_order)
        return replace(shown, decimal=shown.decimal or self.decimal, date_order=order)

    @cached_property
    def _of_all(self) -> Format:
        whole = Evidence()
        for each in self.evidence.values():
            whole.counts.update(each.counts)
        return whole.format()

    def to_json(self) -> dict[str, Any]:
        evidence = {name: dict(own.counts) for name, own in self.evidence.items()}
        return {
            "is_table": self.is_table,
            "decimal": self.decimal,
            "date_order": self.date_order,
            "evidence": evidence,
        } | ({"field_units": self.field_units} if self.field_units else {})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "SourceFormat":
        evidence = {name: Evidence(counts) for name, counts in stored.get("evidence", {}).items()}
        return cls(**{**stored, "evidence": defaultdict(Evidence, evidence)})


def field_name(key: str, slot: int) -> str:
    return key or f"#{slot}"
