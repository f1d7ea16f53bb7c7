"""The two relations that come of linking: a merged row for each item, and one column across the sources."""

import zlib
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np
from django.contrib.auth.models import User
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labelwright.jobs.models import Job
from labelwright.linking import running, settings
from labelwright.linking.engine import merging
from labelwright.linking.engine.merging import Given
from labelwright.linking.models import JOB_KIND
from labelwright.linking.selectors import Links, Member
from labelwright.progress import Progress
from labelwright.relations.columns import named_apart
from labelwright.relations.parts.planning import digest
from labelwright.relations.relation import Column, Context, Origin, Part, Relation, Row, Saving, rows_a_part
from labelwright.relations.table import needed_job
from labelwright.values.flags import Cause, Cell, Flag
from labelwright.values.rules import Rules
from labelwright.values.types import ORDERED, TEXTUAL, ColumnType, as_text

SOURCES, LOWEST, LOWEST_AT = "sources", "lowest", "lowest-at"
_OF_SOURCE, _AT = "-source", "at-"
_NAMING_COLUMNS = 3


def relations_of(links: Links) -> list[Relation]:
    linking = links.linking
    compared = links.column(linking.comparison) if linking.comparison and links.has_sources else None
    return [Items(links), *([Comparison(links, compared)] if compared and compared.type in ORDERED else [])]


class _OfItems(Relation):
    """An item has the id of its first row."""

    is_derived = True
    template = "linking/table_head.html"

    def __init__(self, links: Links) -> None:
        self.links, self.project = links, links.base.project
        self.has_model_rows = self.shows_model_rows = links.base.shows_model_rows
        self.url = reverse_lazy("linking:review", args=[self.project.pk, links.base.key])

    @abstractmethod
    def _cells(self, members: Sequence[Member]) -> dict[str, Cell]:
        """By column id, but for SOURCES."""

    def awaited_job(self, user: User) -> Job | None:
        return None if self.links.is_current else needed_job(self.links.base, user, JOB_KIND)

    def wait(self, progress: Progress, saving: Saving) -> None:
        self.links = Links(self.links.linking, self.links.base)
        if not self.links.is_current:
            self.links = running.run(self.links.linking, self.links.base, progress, saving)

    def counts(self) -> tuple[int, int]:
        return self.links.item_count, 0

    def parts(self) -> list[Part]:
        """By where an item's first row stands, so that a decision makes only its own parts again."""
        links, parts = self.links, []
        for start in range(0, len(links.ids), self._rows_a_part):
            places = self._places(start)
            firsts = links.items.firsts[places]
            content = np.array([places, firsts, self._are_doubtful(firsts)])
            parts.append(
                Part(
                    str(start),
                    len(np.unique(firsts)),
                    [links.basis, links.linking.comparison, zlib.crc32(content.tobytes())],
                )
            )
        return parts

    def rows(self, part: Part, columns: Sequence[Column], ids: Collection[int] | None) -> Iterator[Row]:
        links, places = self.links, self._places(int(part.key))
        firsts, own_ids = links.items.firsts[places], links.ids[places].tolist()
        members, items = links.members(own_ids), dict[int, list[Member]]()
        for first, row in zip(firsts.tolist(), own_ids, strict=True):
            items.setdefault(first, []).append(members[row])
        doubtful = set(firsts[self._are_doubtful(firsts)].tolist())
        for first, own in items.items():
            sources = _listed(each.source for each in own)
            flag = Flag(Cause.DOUBTFUL_LINK) if first in doubtful else None
            cells = self._cells(own) | {SOURCES: Cell(sources, sources, flag)}
            if ids is None or own[0].id in ids:
                yield Row(own[0].id, self._origin(own, cells), [cells[column.id] for column in columns])

    def context(self, row: int, column: Column) -> Context:
        members = self.links.members_in_order(self.links.item_of(row))
        pieces: list[tuple[str, bool]] = []
        if members:
            shown, taken = self._read_from(members, column)
            for each in members:
                text = (
                    as_text(each.cells[shown].value) or each.cells[shown].raw if shown in each.cells else ""
                )
                place = self.links.base.describe(each.origin)
                pieces += [
                    (f"{place}: " if shown else "", False),
                    (text if shown else place, each.source in taken),
                    ("\n", False),
                ]
        return Context(pieces[:-1])

    def source_url(self, row: int, column: Column | None, back: str, then: str) -> str:
        return reverse("linking:item", args=[self.project.pk, self.links.base.key, row])

    def describe(self, origin: Origin) -> str:
        return self.links.base.describe(origin)

    def remark(self) -> str:
        count = len(self.links.items.open)
        text = ngettext(
            "%d doubtful pair waits for a decision.", "%d doubtful pairs wait for a decision.", count
        )
        return text % count if count else ""

    @cached_property
    def _rows_a_part(self) -> int:
        return rows_a_part(len(self.links.columns), self.links.base.row_length)

    def _places(self, start: int) -> np.ndarray:
        firsts = self.links.items.firsts
        return np.flatnonzero((firsts >= start) & (firsts < start + self._rows_a_part))

    def _are_doubtful(self, firsts: np.ndarray) -> np.ndarray:
        items = self.links.items
        return np.isin(firsts, items.firsts[np.concatenate([items.open["row"], items.open["other"]])])

    def _origin(self, members: Sequence[Member], cells: dict[str, Cell]) -> Origin:
        by_model = [each.origin.confidence or 0 for each in members if not each.origin.reviewed]
        return members[0].origin._replace(
            reviewed=not by_model, confidence=min(by_model, default=None), remote_table="", states=""
        )

    def _read_from(self, members: Sequence[Member], column: Column) -> tuple[str, Collection[str]]:
        """The linked relation's column that a cell is read from, and the sources that gave it."""
        own = self.links.column(column.id.removesuffix(_OF_SOURCE))
        return (own.id, [self._merged(members, own).source]) if own else ("", ())

    def _merged(self, members: Sequence[Member], column: Column) -> Given:
        given = [Given(each.source, _without_key_flag(each.cells[column.id])) for each in members]
        return merging.merged(given, self._rules[column.id])

    @cached_property
    def _rules(self) -> dict[str, str]:
        return {each.id: settings.rule_of(each, self.links.linking.merge) for each in self.links.columns}

    def _merged_column(self, column: Column) -> Column:
        # Two items that a person set apart may share a key.
        rules = replace(column.rules, key=False)
        return replace(column, rules=rules, version=self._rules[column.id], own=True, as_uploaded=False)


class Items(_OfItems):
    def __init__(self, links: Links) -> None:
        super().__init__(links)
        self.key, self.name = f"{links.base.key}-items", _("%s (items)") % links.base.name
        self.description = _("One merged row for each item.")

    def columns(self) -> list[Column]:
        own = [*map(self._merged_column, self.links.columns)]
        of_sources = [_text(each.id + _OF_SOURCE, f"{each.name}_source", each.version) for each in own]
        return named_apart(
            [*own, _text(SOURCES, SOURCES), *(replace(each, shown=False) for each in of_sources)]
        )

    def _cells(self, members: Sequence[Member]) -> dict[str, Cell]:
        cells = {}
        for column in self.links.columns:
            source, cells[column.id] = self._merged(members, column)
            has_value = cells[column.id].value is not None
            cells[column.id + _OF_SOURCE] = Cell(source, source) if has_value else Cell()
        return cells


class Comparison(_OfItems):
    def __init__(self, links: Links, compared: Column) -> None:
        super().__init__(links)
        self._compared, self.key = compared, f"{links.base.key}-comparison"
        self.name = _("%(table)s (%(column)s compared)") % {"table": links.base.name, "column": compared.name}
        self.description = _("One column of each item, source by source.")

    def columns(self) -> list[Column]:
        rules = Rules("", self._compared.type, unit=self._compared.rules.unit)
        named = [(_id_of(source), source or "—") for source in self.links.sources] + [(LOWEST, "lowest")]
        values = [Column(own, name, replace(rules, name=name), self._compared.id) for own, name in named]
        lowest_at = _text(LOWEST_AT, "lowest_at", self._compared.id)
        return named_apart(
            [*map(self._merged_column, self._naming), *values, lowest_at, _text(SOURCES, SOURCES)]
        )

    def mark(self, origin: Origin, column: Column) -> str:
        return _("lowest") if column.id.startswith(_AT) and column.id in origin.states.split() else ""

    @cached_property
    def _naming(self) -> list[Column]:
        """The first few that say which item it is."""
        columns, key = self.links.compared, self.links.linking.key
        return [each for each in columns if each.id in key or each.type in TEXTUAL][:_NAMING_COLUMNS]

    def _cells(self, members: Sequence[Member]) -> dict[str, Cell]:
        given = [Given(each.source, each.cells[self._compared.id]) for each in members]
        lowest = merging.merged(given, merging.LOWEST).cell
        is_known = lowest.value is not None and not lowest.flag
        cheapest = _listed(each.source for each in given if is_known and each.cell.value == lowest.value)
        cells = {_id_of(source): Cell() for source in self.links.sources}
        for source in {each.source for each in given}:
            cells[_id_of(source)] = merging.merged(
                [each for each in given if each.source == source], merging.LOWEST
            ).cell
        if not is_known:
            lowest = Cell(flag=Flag(Cause.NOT_COMPARABLE) if lowest.raw else None)
        cells |= {LOWEST: lowest, LOWEST_AT: Cell(cheapest or None, cheapest)}
        return cells | {each.id: self._merged(members, each).cell for each in self._naming}

    def _origin(self, members: Sequence[Member], cells: dict[str, Cell]) -> Origin:
        """An item with one offer has no lowest to mark."""
        offers = {
            own: cell.value for own, cell in cells.items() if own.startswith(_AT) and cell.value is not None
        }
        marked = [own for own, value in offers.items() if value == cells[LOWEST].value and len(offers) > 1]
        return super()._origin(members, cells)._replace(states=" ".join(marked))

    def _read_from(self, members: Sequence[Member], column: Column) -> tuple[str, Collection[str]]:
        if column.id in (LOWEST, LOWEST_AT):
            return self._compared.id, self._cells(members)[LOWEST_AT].raw.split("; ")
        if column.id.startswith(_AT):
            return self._compared.id, [each.source for each in members if _id_of(each.source) == column.id]
        return super()._read_from(members, column)


def _listed(sources: Iterable[str]) -> str:
    return "; ".join(sorted(set(sources)))


def _text(column_id: str, name: str, version: object = None) -> Column:
    return Column(column_id, name, Rules(name, ColumnType.TEXT), version, searched=False)


@lru_cache(maxsize=1024)
def _id_of(source: str) -> str:
    return _AT + digest(source)[:12]


def _without_key_flag(cell: Cell) -> Cell:
    """To share a key is what makes rows one item."""
    return cell._replace(flag=None) if cell.flag and cell.flag.cause is Cause.SAME_KEY else cell
