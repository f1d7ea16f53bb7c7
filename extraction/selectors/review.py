"""What a site's page shows: its fields, doubtful ones first, and the rows that a mapping gives."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext as _

from extraction.engine import CONFIDENT
from extraction.engine.layouts.layout import UNPLACED, Layout
from extraction.engine.reshaping.words import describe
from extraction.models import Column, Override, Record, SlotColumns, Suggestion, Target
from extraction.selectors import rows
from extraction.selectors.places import Locator
from extraction.selectors.sites import SiteStatus

_SAMPLES = 4
_STRAYS = 10
_LEFT_OUT_SHOWN = 6
_WARNINGS = 4


@dataclass(frozen=True)
class Field:
    slot: int
    name: str
    name_is_caption: bool
    """Whether the samples show it anyway."""
    samples: list[str]
    share: float
    column_id: int | None
    column: Column | None
    chance: float
    decided_by: str
    """Empty for the model, "choice" or "approval"."""
    runner_up: Column | None
    runner_up_chance: float
    negligible: bool
    is_reshaped: bool

    @property
    def title(self) -> str:
        return self.name or self.samples[0]

    @property
    def own_title(self) -> str:
        """Empty where the title is ours, and so in the language of the reader."""
        return "" if self.slot == UNPLACED else self.title

    @property
    def doubtful(self) -> bool:
        return self.chance < CONFIDENT and not self.negligible


@dataclass(frozen=True)
class Stray:
    record: Record
    element: int
    key: str
    text: str
    now: Column | None
    suggested: Column | None
    chance: float


@dataclass(frozen=True)
class Screen:
    """What an open page shows: each field's column, and the fields that it marks as doubtful."""

    mapping: SlotColumns
    doubtful: set[int]


class Review:
    """A model that trains meanwhile must not change what the person has before them."""

    def __init__(self, target: Target, status: SiteStatus, screen: Screen | None = None) -> None:
        self._screen = screen
        self.target, self.status, self.site = target, status, status.site
        self.columns = target.columns()
        self.mapping = status.mapping() | (screen.mapping if screen else {})
        self._by_id: dict[int | None, Column] = {column.pk: column for column in self.columns}
        self._layout = Layout.from_json(self.site.layout)

    @cached_property
    def fields(self) -> list[Field]:
        """Doubtful ones first, then by column so that rivals are neighbours, then those left out."""
        samples: dict[int, list[str]] = defaultdict(list)
        for record_set in reversed(self.status.shown):
            for slot, texts in record_set.samples:
                samples[slot] += texts
        slots = [slot for slot in (*self._layout.order, UNPLACED) if slot in self.status.shares]
        fields = [self._field(slot, list(dict.fromkeys(samples[slot]))[:_SAMPLES]) for slot in slots]
        places: dict[int | None, int] = {column.pk: place for place, column in enumerate(self.columns)}
        return sorted(
            fields, key=lambda f: (f.chance if f.doubtful else 1, places.get(f.column_id, len(places)))
        )

    @cached_property
    def folded(self) -> list[Field]:
        """Of the fields that are surely left out, the rare ones and all but the few least sure."""
        left_out = [
            f
            for f in self.fields
            if f.column_id is None and not f.doubtful and f.decided_by != "choice" and not f.is_reshaped
        ]
        common = sorted((field for field in left_out if not field.negligible), key=lambda field: field.chance)
        return common[_LEFT_OUT_SHOWN:] + [field for field in left_out if field.negligible]

    @property
    def unfolded(self) -> list[Field]:
        folded = {field.slot for field in self.folded}
        return [field for field in self.fields if field.slot not in folded]

    def field(self, slot: int) -> Field | None:
        return next((field for field in self.fields if field.slot == slot), None)

    @property
    def doubts(self) -> int:
        if self._screen:
            return sum(not self.status.is_decided(slot) for slot in self._screen.doubtful)
        return sum(field.doubtful for field in self.fields)

    @property
    def outdated(self) -> int:
        """How many fields would get another column, or come into doubt, if the page were loaded anew."""
        if not self._screen:
            return 0
        moved = {slot for slot, column in self.status.mapping().items() if column != self.mapping[slot]}
        return len(moved | ({field.slot for field in self.fields if field.doubtful} - self._screen.doubtful))

    def _field(self, slot: int, samples: list[str]) -> Field:
        status, column = self.status, self.mapping[slot]
        others = [pair for pair in status.candidates(slot) if pair[0] != column]
        runner_up, its_chance = others[0] if others else (None, 0.0)
        own = None if slot == UNPLACED else self._layout.slots[slot]
        chosen = status.pending and slot in status.choices
        return Field(
            slot=slot,
            name=own.name if own else _("Fits no other field"),
            name_is_caption=bool(own and own.caption and not own.key),
            samples=samples,
            share=status.shares[slot],
            column_id=column,
            column=self._by_id.get(column),
            chance=status.chance(slot, column),
            decided_by="choice" if chosen else "approval" if status.is_decided(slot) else "",
            runner_up=self._by_id.get(runner_up),
            runner_up_chance=its_chance if status.pending else 0,
            negligible=status.is_negligible(slot, column),
            is_reshaped=status.is_reshaped(slot, column),
        )

    @property
    def reshapes(self) -> list[tuple[Column, str]]:
        """Each column that has a rule, and that in words."""
        own, slots = self.status.reshapes, self._layout.slots
        return [(each, describe(own[each.pk], slots)) for each in self.columns if each.pk in own]

    def warnings(self) -> list[str]:
        """What is wrong with the mapping as a whole. Only a few, as they stay at the top of the window."""
        shares: dict[int | None, float] = defaultdict(float)
        for slot, column_id in self.mapping.items():
            shares[column_id] += self.status.shares[slot]
        shares.update(dict.fromkeys(self.status.reshapes, 1))
        found = []
        for column in self.columns:
            if column.required and not shares[column.pk]:
                found.append(_("No field goes to “%s”, which is required.") % column.name)
            elif shares[column.pk] > 1.5 and not column.repeats:
                found.append(_("Several fields go to “%s”.") % column.name)
        if len(found) > _WARNINGS:
            found[_WARNINGS - 1 :] = [_("%(count)s more") % {"count": len(found) - _WARNINGS + 1}]
        return found

    def preview(self, start: int, stop: int) -> list[rows.MappedRecord]:
        shown = list(map(copy, self.status.shown))
        for each in shown:  # As the mapping on the page would give them.
            each.approval = None if each.needs_look else each.approval
        builder, parts = rows.RowBuilder(self.target), rows.in_order(shown, start, stop, left_out=True)
        return [mapped for stored in parts for mapped in builder.build(stored, {self.site.pk: self.mapping})]

    @cached_property
    def _strays(self) -> list[Stray]:
        listed = Suggestion.objects.filter(site=self.site).values_list("strays", flat=True).first() or []
        pending = {record_set.pk: record_set for record_set in self.status.pending}
        records = Record.objects.filter(record_set__in=pending).in_bulk([stray["record"] for stray in listed])
        settled = set(Override.objects.filter(record__in=records).values_list("record_id", "element"))
        for each in records.values():
            each.record_set = pending[each.record_set_id]
        Locator().locate(list(records.values()))
        found = []
        for stray in listed:
            record, element = records.get(stray["record"]), stray["element"]
            if not record or not record.is_there or record.is_left_out or (record.pk, element) in settled:
                continue
            now, suggested = self.mapping.get(record.slots[element]), self._by_id.get(stray["column"])
            if now == stray["instead_of"] and self._by_id.get(now) != suggested:
                text, _path, key = record.elements[element]
                found.append(
                    Stray(record, element, key, text, self._by_id.get(now), suggested, stray["chance"])
                )
        return found

    @property
    def strays(self) -> Sequence[Stray]:
        """Elements that the model would send elsewhere than the rest of their field."""
        return self._strays[:_STRAYS]

    @property
    def more_strays(self) -> int:
        return len(self._strays[_STRAYS:])
