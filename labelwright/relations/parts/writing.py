"""Makes one part: anew, or from the old one and the columns and rows that have changed."""

import hashlib
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.relations.parts import cache, duck, fields
from labelwright.relations.parts.edited import Edits
from labelwright.relations.parts.planning import Entry, Plan, Step
from labelwright.relations.relation import Column, Relation, Row
from labelwright.values.flags import Cell


def write(plan: Plan, step: Step) -> tuple[Entry, bytes]:
    source, tables = _anew(plan, step) if step.old is None else _from_old(plan, step, step.old)
    searched = [column.id for column in plan.columns if column.searched]
    texts = ["text", *(fields.name(each, field) for each in searched for field in ("value", "raw"))]
    # A line break keeps a phrase from being found across two cells.
    folded = f"lower(strip_accents(concat_ws(chr(10), {', '.join(texts)})))"
    kept = ", ".join(_names(plan.columns))
    query = f"SELECT {kept}, {folded} AS folded, md5_number_lower(id::VARCHAR) AS draw FROM {source}"
    folder = cache.folder_of(plan.table)
    with tempfile.NamedTemporaryFile(dir=folder) as file:
        path, options = duck.literal(Path(file.name)), "FORMAT parquet, COMPRESSION lz4, USE_TMP_FILE false"
        duck.run(
            f"COPY ({query} ORDER BY place) TO {path} ({options})", tables=tables, width=len(plan.columns)
        )
        content = Path(file.name).read_bytes()
    sha256 = hashlib.sha256(content).hexdigest()
    cache.put(made := folder / f"{sha256}.parquet", content)
    [(first, last)] = duck.run(f"SELECT min(id), max(id) FROM {duck.scan([made])}")
    return Entry(step.part.key, step.version, sha256, first or 0, last or 0), content


def _anew(plan: Plan, step: Step) -> tuple[str, dict[str, Any]]:
    rows = list(plan.relation.rows(step.part, plan.columns, None)) if step.part.size else []
    _check_whole(step, len(rows))
    made = _of_rows(plan, rows) | {"place": ("int64", range(len(rows)))}
    return "made", {"made": duck.arrow(made)}


def _from_old(plan: Plan, step: Step, old: Entry) -> tuple[str, dict[str, Any]]:
    source, tables = duck.scan(cache.paths(plan.table, [old.sha256])), {}
    if step.columns:
        found = list(plan.relation.cells(step.part, step.columns)) if step.part.size else []
        _check_whole(step, len(found))
        ids, cells = [row for row, _cells in found], [own for _row, own in found]
        tables["new_columns"] = duck.arrow(_of_cells(plan.relation, step.columns, ids, cells))
        kept = ", ".join(f"old.{name}" for name in _names([c for c in plan.columns if c not in step.columns]))
        joined = f"{source} AS old JOIN new_columns USING (id)"
        source = f"(SELECT {kept}, place, new_columns.* EXCLUDE (id) FROM {joined})"
    if step.ids:
        rows = list(plan.relation.rows(step.part, plan.columns, step.ids))
        tables["new_rows"] = duck.arrow(_of_rows(plan, rows))
        changed = f"SELECT new_rows.*, place FROM new_rows JOIN {source} AS old USING (id)"
        others = (
            f"SELECT {', '.join(_names(plan.columns))}, place FROM {source} ANTI JOIN new_rows USING (id)"
        )
        source = f"({others} UNION ALL BY NAME {changed})"
    return source, tables


def _check_whole(step: Step, count: int) -> None:
    if count != step.part.size:
        raise LabelwrightError(_("The table's rows changed while they were being read. Try again."))


def _names(columns: Sequence[Column]) -> list[str]:
    of_cells = (fields.name(column.id, field) for column in columns for field in fields.OF_A_CELL)
    return [*fields.OF_A_ROW, *of_cells]


def _of_rows(plan: Plan, rows: Sequence[Row]) -> fields.Fields:
    ids, cells = [row.id for row in rows], [row.cells for row in rows]
    return fields.of_rows(rows) | _of_cells(plan.relation, plan.columns, ids, cells)


def _of_cells(
    relation: Relation, columns: Sequence[Column], ids: Sequence[int], rows: Sequence[Sequence[Cell]]
) -> fields.Fields:
    edits = Edits(relation, ids)
    found: fields.Fields = {"id": ("int64", ids)}
    for place, column in enumerate(columns):
        found |= fields.of_cells(column.id, *edits.over(column, [cells[place] for cells in rows]))
    return found
