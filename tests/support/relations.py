from labelwright.relations import catalogue
from labelwright.relations.selected import SelectedRows
from labelwright.relations.selection import Selection


def rows_of(relation, **choices):
    """Each by its columns' names. The model's rows too, unless told."""
    selected = SelectedRows.of(relation, Selection(**{"min_confidence": 0} | choices))
    names = [column.name for column in selected.columns]
    return [dict(zip(names, values, strict=True)) for _row, values in selected.some(0, selected.count)]


def ids_of(relation, **choices):
    return list(SelectedRows.of(relation, Selection(**{"min_confidence": 0} | choices)).ids())


def first_of(project):
    return catalogue.of_project(project)[0]
