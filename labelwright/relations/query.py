"""A selection as SQL. A person's words reach it only as values, and a column only by its id."""

from functools import cached_property
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.relations import columns, search
from labelwright.relations.parts import fields
from labelwright.relations.parts.planning import digest
from labelwright.relations.relation import FLAGS, Column
from labelwright.relations.selection import ANY, CONFIDENCE, Filter, Selection
from labelwright.relations.table import Table
from labelwright.values.formats import Format
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules
from labelwright.values.types import ORDERED, QUANTITIES, ColumnType, as_text

IN_ORDER = "part, place"
_results = LocMemCache("table-queries", {"TIMEOUT": 600, "OPTIONS": {"MAX_ENTRIES": 1000}})


class Query:
    """Raises LabelwrightError if the selection does not fit the table."""

    def __init__(self, table: Table, selection: Selection) -> None:
        self.table, self.selection = table, selection
        self._conditions, self.values = search.condition(selection.search)
        self._by_origin()
        for each in selection.filters:
            self._by_value(self.column(each.column), each)
        if selection.flagged:
            self._add(
                is_flagged(table.flaggable if selection.flagged == ANY else [self.column(selection.flagged)])
            )
        self.order = self._order()

    def column(self, wanted: str) -> Column:
        """`flags` is put into words only as a row is read."""
        found = columns.find(self.table.relation, self.table.columns, wanted)
        if found.id == FLAGS:
            raise LabelwrightError(_("“%s” cannot be filtered, sorted or summed up.") % found.name)
        return found

    @cached_property
    def where(self) -> str:
        return f"{self._matching} AND {self._confident}"

    @property
    def rows(self) -> str:
        """For FROM. It takes `values`."""
        return f"(SELECT * FROM {self.table.source()} WHERE {self.where})"

    def run(self, sql: str, *more: Any) -> list[Any]:
        """For a query that has `rows` once, before any value of its own."""
        return self.table.run(sql, [*self.values, *more])

    def remembered(self, sql: str, *more: Any) -> list[Any]:
        """As `run`, for a small result. The parts' names, which are in the SQL, tell their content."""
        key = digest([sql, self.table.key, self.values, more])
        return _results.get_or_set(key, lambda: self.run(sql, *more)) or []

    @property
    def counts(self) -> tuple[int, int, int]:
        """The rows, the model's among them, and those that match but are left out as unapproved."""
        return self._totals[:3]

    @cached_property
    def flags(self) -> dict[str, int]:
        """By column id, how many cells are flagged."""
        return dict(zip((column.id for column in self.table.flaggable), self._totals[3:], strict=True))

    @cached_property
    def _totals(self) -> Any:
        """In one pass over the parts."""
        flags = [f"count({fields.name(column.id, 'flag')})" for column in self.table.flaggable]
        counted = ", ".join(["count(*)", "count(*) FILTER (NOT reviewed)", *flags])
        sql = f"SELECT {self._confident}, {counted} FROM {self.table.source()} WHERE {self._matching}"
        groups = {is_confident: counts for is_confident, *counts in self.remembered(f"{sql} GROUP BY 1")}
        rows, by_model, *flagged = groups.get(True, [0] * (2 + len(flags)))
        return rows, by_model, groups.get(False, [0])[0], *flagged

    @property
    def _matching(self) -> str:
        return " AND ".join(f"({condition})" for condition in self._conditions)

    @property
    def _confident(self) -> str:
        least = self.selection.min_confidence
        if least is None:
            return "reviewed"
        return f"(reviewed OR coalesce(confidence, 0) >= '{float(least)}'::DOUBLE)"

    def _add(self, condition: str, *values: Any) -> None:
        self._conditions.append(condition)
        self.values += values

    def _by_origin(self) -> None:
        selection, relation = self.selection, self.table.relation
        in_state = "list_contains(string_split(states, ' '), ?)"
        if not selection.state:
            self._add("in_table")
        elif selection.state in relation.states:
            self._add(in_state, selection.state)
        else:
            raise LabelwrightError(_("The state must be one of %s.") % ", ".join(relation.states))
        if relation.hidden_state:
            self._add(f"NOT {in_state}", relation.hidden_state)
        if selection.source:
            self._add("source = ?", selection.source)
        if selection.max_confidence is not None:
            self._add("NOT reviewed AND confidence <= ?", selection.max_confidence)
        if selection.same_key is not None:
            key, row = self.table.key, selection.same_key
            self._add(f"{key} = (SELECT {key} FROM {self.table.source(row)} WHERE id = ?)", row)

    def _by_value(self, column: Column, wanted: Filter) -> None:
        if wanted.values:
            listed = [_read(column, text) if column.is_numeric else text for text in wanted.values if text]
            among = f"{comparable(column)} IN ({', '.join(['?'] * len(listed))})" if listed else "false"
            self._add(f"{among} OR {value(column)} IS NULL" if "" in wanted.values else among, *listed)
        for bound, sign in ((wanted.minimum, ">="), (wanted.maximum, "<=")):
            if bound and column.type not in ORDERED:
                raise LabelwrightError(
                    f"{column.name}: " + _("Only a number or a date can have a minimum or a maximum.")
                )
            if bound and column.is_numeric:
                self._add(f"{comparable(column)} {sign} ?", _read(column, bound))
            elif bound:  # A day takes in all of its times.
                moment = _read(column, bound)
                self._add(f"left({value(column)}, {len(moment)}) {sign} ?", moment)

    def _order(self) -> str:
        wanted, direction = self.selection.sort, "DESC" if self.selection.descending else "ASC"
        if not wanted:
            return IN_ORDER
        if wanted == CONFIDENCE:
            return f"confidence {direction} NULLS LAST, {IN_ORDER}"
        column = self.column(wanted)
        by = (
            comparable(column)
            if column.type in ORDERED
            else f"lower(strip_accents(left({value(column)}, 200)))"
        )
        return f"{by} {direction} NULLS LAST, {IN_ORDER}"


def value(column: Column) -> str:
    """As text, or null."""
    return f"nullif({fields.raw(column.raw_of)}, '')" if column.raw_of else fields.name(column.id, "value")


def comparable(column: Column) -> str:
    """ISO dates are in order as they are."""
    return f"CAST({value(column)} AS DOUBLE)" if column.is_numeric else value(column)


def is_flagged(among: list[Column]) -> str:
    flags = (f"{fields.name(column.raw_of or column.id, 'flag')} IS NOT NULL" for column in among)
    return " OR ".join(flags) or "false"


def _read(column: Column, text: str) -> Any:
    """A number, or an ISO date. The column's range does not bind a filter."""
    unit = column.rules.unit if column.type in QUANTITIES else ""
    moment = ColumnType.DATETIME if ":" in text else ColumnType.DATE
    cell = Reader(
        Rules(column.name, ColumnType.NUMBER if column.is_numeric else moment, unit=unit), Format(".")
    ).read(text)
    if cell.value is None:
        raise LabelwrightError(f"{column.name}: {cell.problem or _('A filter needs a value.')}")
    return float(as_text(cell.value)) if column.is_numeric else as_text(cell.value)[:19]
