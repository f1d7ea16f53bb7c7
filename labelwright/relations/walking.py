"""Where a row is among the selected ones, and which comes next."""

from collections.abc import Sequence
from typing import NamedTuple

from labelwright.relations.parts import fields
from labelwright.relations.query import Query
from labelwright.relations.relation import Column


class Flagged(NamedTuple):
    #: From 0.
    place: int
    row: int
    column: Column


def next_flagged(query: Query, columns: Sequence[Column], after: int, start: int) -> Flagged | None:
    """The first past the row `after`, or from the place `start` if that no longer matches. It wraps round."""
    if not columns:
        return None
    cases = " ".join(
        f"WHEN {fields.name(c.id, 'flag')} IS NOT NULL THEN {at}" for at, c in enumerate(columns)
    )
    numbered = f"SELECT id, CASE {cases} END AS flagged, {_place(query)} FROM {query.rows}"
    begin = "coalesce((SELECT n + 1 FROM numbered WHERE id = ?), ?)"
    wanted = f"SELECT n, id, flagged FROM numbered WHERE flagged IS NOT NULL ORDER BY n < {begin}, n LIMIT 1"
    found = query.run(f"WITH numbered AS MATERIALIZED ({numbered}) {wanted}", after, start)
    return Flagged(found[0][0], found[0][1], columns[found[0][2]]) if found else None


def place_and_next(query: Query, row: int) -> tuple[int, int | None]:
    """The row's place, and the row after it. One that does not match has the place 0, and none after it."""
    numbered = f"SELECT id, {_place(query)}, lead(id) OVER (ORDER BY {query.order}) AS next FROM {query.rows}"
    found = query.run(f"SELECT n, next FROM ({numbered}) WHERE id = ?", row)
    return found[0] if found else (0, None)


def _place(query: Query) -> str:
    return f"row_number() OVER (ORDER BY {query.order}) - 1 AS n"
