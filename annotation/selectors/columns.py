"""The columns of a corpus's table, which are those that `labelwright tag` writes and `tagged_by`."""

from dataclasses import asdict

from annotation.models import Attribute, Corpus, Tagging
from annotation.selectors.schema import Schema
from labelwright.files.ads.types import UNCHECKED
from labelwright.relations.columns import named_apart
from labelwright.relations.parts.planning import digest
from labelwright.relations.relation import Column
from labelwright.values.rules import Rules
from labelwright.values.types import ColumnType


def columns_of(corpus: Corpus, schema: Schema) -> list[Column]:
    """An attribute's column has the attribute's id."""
    files = list(corpus.files.values_list("details", flat=True))
    columns = [_other("id", "id", shown=True)] * any(each["has_ids"] for each in files)
    for attribute in schema.attributes:
        columns.append(own := _of_attribute(attribute, schema))
        if own.type != ColumnType.TEXT:
            name = f"{own.name}_raw"
            raw = Column(
                f"{own.id}-raw", name, Rules(name), own=False, shown=False, raw_of=own.id, if_empty=""
            )
            columns.append(raw)
    in_use = [pk for pk in schema.known if schema.current(pk)]
    tied = {attribute.field for attribute in schema.attributes}
    columns += [
        Column("extra", "extra", Rules("extra"), in_use, own=False, shown=False, searched=False),
        _other("confidence", "confidence", ColumnType.NUMBER, searched=False),
        _other("text", "text", shown=not schema.attributes, given=True),
        *(_other(field_id(name), name, given=name not in tied) for name in field_names(files)),
        _other("tagged-by", "tagged_by", searched=False),
    ]
    if Tagging.objects.filter(checklist__in=schema.open_checklists()).exists():
        names = [(pk, getattr(schema.current(pk), "name", "")) for pk in schema.known]
        columns.append(Column(UNCHECKED, UNCHECKED, Rules(UNCHECKED), names, own=False, searched=False))
    return named_apart(columns)


def field_names(files: list[dict[str, list[str]]]) -> list[str]:
    return list(dict.fromkeys(name for details in files for name in details["field_names"]))


def field_id(name: str) -> str:
    return f"field-{digest(name)[:12]}"


def _of_attribute(attribute: Attribute, schema: Schema) -> Column:
    key, conventions = str(attribute.pk), schema.conventions
    version = [
        attribute.name,
        attribute.repeats,
        attribute.field,
        [pk for pk in schema.known if schema.current(pk) == attribute],
        asdict(conventions.format_of(key)),
        conventions.sizes.get(key),
        key in conventions.answered,
    ]
    return Column(key, attribute.name, attribute.rules(), version, usual_unit=conventions.units.get(key, ""))


def _other(
    key: str,
    name: str,
    kind: str = ColumnType.TEXT,
    *,
    shown: bool = False,
    given: bool = False,
    searched: bool = True,
) -> Column:
    return Column(key, name, Rules(name, kind), own=False, shown=shown, given=given, searched=searched)
