"""A recipe of mapped sites: the target, each site's layout and mapping, and applying it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any, BinaryIO

import numpy as np

from extraction.engine import MODELS
from extraction.engine.later.record_rows import RecordRows
from extraction.engine.later.review import review
from extraction.engine.layouts.layout import UNPLACED, Layout, learn_layout
from extraction.engine.mapping.mapper import Mapper, train
from extraction.engine.reshaping.rules import Rule, check
from extraction.engine.sampling import SAMPLE, spread
from extraction.engine.site_names import UNNAMED, site_of
from extraction.engine.table.formats import SourceFormat, field_name
from extraction.engine.table.rows import Reshaping, RowMaker
from labelwright.files import limits, schemas
from labelwright.files.errors import Problem
from labelwright.files.records import Element, Record, read_records
from labelwright.files.records.reading import site_name
from labelwright.files.tables import TableOptions
from labelwright.later_files.reading_choices import as_options
from labelwright.later_files.sources import Known
from labelwright.progress import Progress
from labelwright.recipes.applier import BaseApplier, Column, Read, Rows, Source, Taken
from labelwright.recipes.recipe import Recipe, parse
from labelwright.translation import gettext as _
from labelwright.values.flags import Cell
from labelwright.values.rules import Rules

_WITNESSES = 500

#: A site's name, and for each element its text, the name of its column, its path and its key.
Example = tuple[str, list[tuple[str, str | None, str, str]]]


@dataclass(frozen=True)
class RecipeTarget:
    name: str
    model: str
    columns: list[schemas.Column]
    #: What the model learns from: the target's own rows, and labelled or approved records.
    rows: list[list[str]]
    labelled: list[Example]
    #: By column: that of the first site, for one whose rules name none.
    units: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class RecipeSite:
    layout: dict[str, Any]
    #: Pairs of slot and the name of its column. None if the site is not approved.
    mapping: list[tuple[int, str | None]] | None
    #: The target's rows by which it tells a caption from a value.
    examples: list[list[str]]
    format: dict[str, Any]
    #: By the name of its column.
    reshapes: dict[str, Rule] = field(default_factory=dict)


@dataclass
class _Site:
    """As the files so far have left it."""

    layout: Layout | None
    mapping: dict[int, str | None] | None
    examples: list[list[str]]
    format: SourceFormat
    reshapes: dict[str, Rule] = field(default_factory=dict)
    #: By number: where it is from and its cells. A record that waits for a person has none.
    rows: dict[int, tuple[str, list[Cell]]] = field(default_factory=dict)


def as_records(examples: Sequence[Example]) -> list[Record]:
    return [Record(site, tuple(Element(*each) for each in own), labelled=True) for site, own in examples]


class Applier(BaseApplier):
    asks_unless_sure = True

    def __init__(self, recipe: Recipe, progress: Progress, *, suggested: bool = False) -> None:
        super().__init__(recipe, progress, suggested=suggested)
        limits.SOURCES.check(len(recipe.sources), _("The recipe"))
        self._target = parse(RecipeTarget, recipe.details)
        if self._target.model not in MODELS:
            raise ValueError(self._target.model)
        self._columns = {column.name: column for column in self._target.columns}
        self._order: list[tuple[Source, np.ndarray]] = []
        for each in recipe.sources:
            own = parse(RecipeSite, each.details)
            mapping = None if own.mapping is None else dict(own.mapping)
            site = _Site(
                Layout.from_json(own.layout),
                mapping,
                own.examples,
                SourceFormat.from_json(own.format),
                own.reshapes,
            )
            self.sources.append(Source(each.known, site))
            self.rules(self.sources[-1])  # It raises if the mapping is damaged.
            for rule in own.reshapes.values():
                check(rule, len(own.layout["slots"]))

    def read(self, stream: BinaryIO, name: str, choices: Mapping[str, Any]) -> Read:
        rows, problems = defaultdict(list), []
        options, selector = as_options(TableOptions, choices), choices.get("selector", "")
        for item in read_records(stream, name, options, source=UNNAMED, selector=selector):
            if isinstance(item, Problem):
                problems.append(item)
            else:
                rows[item.source].append((item.line, item))
        limits.SOURCES.check(len(rows))
        doubts = {
            each.doubt.option: each.doubt
            for each in problems
            if each.doubt and each.doubt.option not in choices
        }
        return Read(rows, [each for each in problems if not each.doubt], doubts)

    def row_kind(self, source: Source, read: Read) -> RecordRows:
        return RecordRows(source.details.layout)

    def own_name(self, name: str) -> str:
        return "" if name.startswith(UNNAMED) else name

    def rules(self, source: Source) -> dict[str, Rules]:
        site: _Site = source.details
        mapped = ((slot, name) for slot, name in (site.mapping or {}).items() if name and slot != UNPLACED)
        return {
            field_name(site.layout.slots[slot].key, slot): self._columns[name]
            for slot, name in mapped
            if site.layout
        }

    def unknown(self, file_name: str, name: str, rows: Sequence[Any]) -> Source:
        limits.SOURCES.check(len(self.sources) + 1, _("With this, the recipe"))
        site = _Site(None, None, self._target.rows, SourceFormat())
        self.sources.append(Source(Known(site_of(name, site_name(file_name)), [], []), site))
        return self.sources[-1]

    def take(self, taken: Taken) -> None:
        site: _Site = taken.source.details
        is_new = taken.later.outcome.numbers == 0
        changes, is_proved = (
            review(site.layout, spread(taken.rows, SAMPLE), taken.later.match) if site.layout else ([], False)
        )
        site.layout = site.layout.extended(taken.rows) if site.layout else learn_layout(taken.rows)
        slots = site.layout.assign(taken.rows)
        written = SourceFormat(
            decimal=taken.choices.get("decimal", ""), date_order=taken.choices.get("date_order", "")
        )
        written.add_named(taken.rows)
        written.add_unnamed(taken.rows, slots)
        written.inherit(site.format)
        site.format = written
        if not is_new.any():
            return
        for change in changes:
            self.note(taken.path, change)
        # As in the app, a site whose last records wait has nothing for the next ones to join.
        site.mapping = site.mapping if is_proved else None
        if mapping := self._mapping(taken, site, site.layout, slots):
            reshaping = Reshaping(site.reshapes, taken.source.known.name, PurePath(taken.path).name)
            maker = RowMaker(
                self._target.columns, site.examples, site.layout, written, self._target.units, reshaping
            )
            for place in np.flatnonzero(is_new).tolist():
                cells = maker.row(
                    taken.rows[place], slots[place], [mapping.get(slot) for slot in slots[place]]
                )
                site.rows[int(taken.numbers[place])] = f"{taken.path}:{taken.lines[place]}", cells
            self._order.append((taken.source, taken.numbers[is_new]))

    def table(self) -> Rows:
        return Rows([Column(each.name, each) for each in self._target.columns], self._rows())

    def _mapping(
        self, taken: Taken, site: _Site, layout: Layout, slots: list[list[int]]
    ) -> dict[int, str | None]:
        """The approved one; or if that is asked for, the model's."""
        name = taken.source.known.name
        if site.mapping is not None:
            unseen = {
                layout.slots[slot].key
                for own in slots
                for slot in own
                if slot != UNPLACED and slot not in site.mapping
            }
            for key in sorted(unseen - {""}):
                self.note(taken.path, _("Nobody has mapped “%s”, so it is left out.") % key)
            return site.mapping
        if not self.suggested:
            self.note(
                taken.path, _("No approved mapping covers its records of “%s”, so they are left out.") % name
            )
            return {}
        self.note(taken.path, _("Its records of “%s” are mapped as the model suggests.") % name)
        witnesses = [each._replace(source=name) for each in spread(taken.rows, _WITNESSES)]
        suggestions = self._mapper.suggest(layout, witnesses)
        self.notes += [warning for warning in self._mapper.warnings if warning not in self.notes]
        return dict(enumerate(each.column for each in suggestions))

    @cached_property
    def _mapper(self) -> Mapper:
        target = self._target
        return train(
            target.columns, target.rows, as_records(target.labelled), target.model, progress=self.progress
        )

    def _rows(self) -> Iterator[tuple[str, list[Cell]]]:
        holders = {source: source.memory.holders() for source, _numbers in self._order}
        for source, numbers in self._order:
            yield from (
                source.details.rows[number] for number in numbers[holders[source][numbers] >= 0].tolist()
            )
