"""Which column a name or a reference means."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.files import writers
from labelwright.files.writers.columns import distinct_names, with_flags
from labelwright.relations.models import ColumnNames
from labelwright.relations.relation import FLAGS, Column, Relation
from labelwright.values.rules import Rules


def named_apart(columns: Sequence[Column]) -> list[Column]:
    """A second "price" becomes "price_2"."""
    names = distinct_names([writers.Column(column.name) for column in columns])
    return [
        each if each.name == name else replace(each, name=name)
        for each, name in zip(columns, names, strict=True)
    ]


def all_columns(relation: Relation) -> list[Column]:
    """With `flags` at the end, if a cell can have one."""
    columns = list(relation.columns())
    if not any(each.own and not each.raw_of for each in columns) or not relation.has_flags:
        return columns
    name = with_flags([writers.Column(column.name) for column in columns])[-1].name
    return [*columns, Column(FLAGS, name, Rules(name), own=False, shown=False)]


def find(relation: Relation, columns: Sequence[Column], wanted: str) -> Column:
    """By its reference, else by its name, else by a name that it once had."""
    known = {column.name: column for column in columns} | {column.reference: column for column in columns}
    if wanted in known:
        return known[wanted]
    names = relation.project.column_names.filter(relation=relation.key).first()
    if names and f"@{names.ids.get(wanted)}" in known:
        return known[f"@{names.ids[wanted]}"]
    if names and wanted.startswith("@"):
        wanted = next((name for name, own in names.ids.items() if f"@{own}" == wanted), wanted)
    raise LabelwrightError(_("The table has no column “%s”. It may have been removed.") % wanted)


def remember_names(relation: Relation, columns: Sequence[Column]) -> None:
    names, _made = ColumnNames.objects.get_or_create(project=relation.project, relation=relation.key)
    ids = names.ids | {column.name: column.id for column in columns}
    if ids != names.ids:
        ColumnNames.objects.filter(pk=names.pk).update(ids=ids)
