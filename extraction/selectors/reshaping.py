"""The rules that fit what a person typed for a column, and what one of them gives for each record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q
from django.utils.translation import gettext as _

from extraction.engine.layouts.layout import Layout
from extraction.engine.reshaping import rules
from extraction.engine.reshaping.learning import Example, learn
from extraction.engine.reshaping.words import describe
from extraction.engine.table.units import with_named_unit
from extraction.models import Column, Record, Target
from extraction.selectors import rows
from extraction.selectors.places import Locator
from extraction.selectors.sites import SiteStatus
from labelwright.errors import LabelwrightError
from labelwright.values.flags import Cell
from labelwright.values.types import as_text

#: The dialog tries a rule on so many records at each key. The table tries it on all.
_MOST_TRIED = 2000
_TO_TELL_RULES_APART = 200


@dataclass(frozen=True)
class Line:
    record: Record
    #: Each element's key and text, and whether the rule reads it.
    elements: list[tuple[str, str, bool]]
    typed: str
    cell: Cell

    @property
    def text(self) -> str:
        return as_text(self.cell.value)


class Reshaper:
    def __init__(
        self, target: Target, status: SiteStatus, column: Column, typed: Mapping[int, str], choice: int = 0
    ) -> None:
        """`typed` is by row id. `choice` is the place of the wanted rule among those that fit."""
        self._target, self._status, self.column, self.choice = target, status, column, choice
        self.typed = {pk: text.strip() for pk, text in typed.items() if text.strip()}
        self._slots = Layout.from_json(status.site.layout).slots

    @cached_property
    def fitting(self) -> list[rules.Rule]:
        """Raises LabelwrightError if none fits. With nothing typed, the one that the site has."""
        if not self.typed:
            return [rule for pk, rule in self._status.reshapes.items() if pk == self.column.pk]
        examples = [Example(self._fields(record), self.typed[record.row_id]) for record in self.typed_records]
        if len(examples) < len(self.typed):
            raise LabelwrightError(
                _("The records of %s have changed meanwhile. Reload the page.") % self._status.site.name
            )
        mapped = [slot for slot, pk in self._status.mapping().items() if pk == self.column.pk]
        others = [*map(self._fields, self._tried[:_TO_TELL_RULES_APART])]
        if found := learn(with_named_unit(self.column.plain()), examples, others, mapped):
            return found
        raise LabelwrightError(
            _("No rule gives all that you typed. Type each value as its record has it, or fewer of them.")
        )

    @property
    def rule(self) -> rules.Rule | None:
        return self.fitting[self.choice if self.choice < len(self.fitting) else 0] if self.fitting else None

    def in_words(self, rule: rules.Rule) -> str:
        return describe(rule, self._slots)

    def lines(self, records: Sequence[Record], rule: rules.Rule | None) -> list[Line]:
        builder, site = rows.RowBuilder(self._target, [self.column]), self._status.site
        builder.reshapes[site.pk] = {self.column.pk: rule} if rule else {}
        read = rules.slots_of(rule or ())
        return [
            Line(
                each.record,
                [
                    (key, text, slot in read)
                    for (text, _path, key), slot in zip(each.record.elements, each.record.slots, strict=True)
                ],
                self.typed.get(each.record.row_id, ""),
                each.cells[0],
            )
            for each in builder.build(records, {site.pk: self._status.mapping()})
        ]

    def records(self, start: int, stop: int) -> list[Record]:
        found = [each for stored in rows.in_order(self._status.record_sets, start, stop) for each in stored]
        Locator().locate(found)
        return found

    def misfits(self, rule: rules.Rule) -> list[Record]:
        return [line.record for line in self.lines(self._tried, rule) if line.cell.flag]

    @cached_property
    def _tried(self) -> list[Record]:
        return self.records(0, self.most_tried)

    @property
    def most_tried(self) -> int:
        return rows.within_memory(_MOST_TRIED, self._status.record_sets)

    @cached_property
    def typed_records(self) -> list[Record]:
        sets = {each.pk: each for each in self._status.record_sets}
        versions = Record.objects.filter(
            Q(pk__in=self.typed) | Q(first_id__in=self.typed), record_set__in=sets
        )
        for record in (found := list(versions.order_by("pk"))):
            record.record_set = sets[record.record_set_id]
        found = [record for record in found if record.is_there]
        Locator().locate(found)
        return found

    def _fields(self, record: Record) -> rules.Fields:
        return rules.Fields.of(record.plain(), record.slots, record.record_set.name, record.place[0].name)
