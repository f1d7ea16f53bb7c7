"""A relation as another project takes it."""

from collections.abc import Iterator

from django.contrib.auth.models import User

from labelwright.projects.models import Project
from labelwright.relations import catalogue
from labelwright.relations.query import Query
from labelwright.relations.reading import Rows, StoredRow
from labelwright.relations.relation import Column, Relation
from labelwright.relations.selection import Selection
from labelwright.relations.table import current
from labelwright.values.flags import as_flagged_text
from labelwright.values.types import QUANTITIES, NumberText, as_text
from labelwright.values.units import unit_named


def columns_of(relation: Relation) -> list[Column]:
    """Without helpers such as `price_raw`, which would be mapped beside the column that they tell of."""
    return [column for column in relation.columns() if column.shown or column.given]


def units_of(relation: Relation) -> dict[str, str]:
    """By name, what a column's numbers are in, which they do not show themselves."""
    columns = (column for column in columns_of(relation) if column.type in QUANTITIES)
    named = {each.name: each.rules.unit or each.usual_unit.partition(" per ")[0] for each in columns}
    return {name: unit for name, spelling in named.items() if (unit := unit_named(spelling))}


def texts_of(relation: Relation, *, model_rows: bool) -> tuple[list[str], Iterator[list[str]]]:
    """The columns' names, and each row. A flagged cell gives a `FlaggedText`."""
    table, columns = current(relation), columns_of(relation)
    reader = Rows(table, list(dict.fromkeys(column.raw_of or column.id for column in columns)))

    def text(row: StoredRow, column: Column) -> str:
        cell = reader.cell(row, column)
        value = NumberText(as_text(cell.value)) if column.is_numeric else as_text(cell.value)
        return as_flagged_text(value, cell.raw, cell.flag) if cell.flag else value

    rows = reader.all(Query(table, Selection(0 if model_rows else None)))
    return [column.name for column in columns], ([text(row, column) for column in columns] for row in rows)


def name_for_copy(user: User, reference: str, into: Project) -> str:
    """The relation's name, unless that is another project's name, which those in this one may not see."""
    relation = catalogue.resolve(user, reference)
    lender = Project.objects.get(pk=int(reference.partition("/")[0]))
    renamings = lender.history.filter(kind="projects.rename").values_list("payload", flat=True)
    names = [lender.name, *(payload["before"] for payload in renamings)]
    # A mapping's relations add a remark in brackets to the name.
    if lender != into and any(
        relation.name == name or relation.name.startswith(f"{name} (") for name in names
    ):
        return f"project-{lender.pk}-{relation.key}"
    return relation.name
