"""A person's rules for a table's columns."""

from collections.abc import Mapping

from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from labeling.models import Column, Table
from labelwright.projects import history, kinds, rows
from labelwright.relations.rules import as_stored
from labelwright.values.rules import Rules

SET_RULES = kinds.register(
    kinds.Kind(
        "labeling.rules", _("Rules"), _("%(table)s: Changed the rules of %(columns)s"), rows.put_back(Column)
    )
)


def set_rules(table: Table, user: User, rules: Mapping[int, Rules], subject: str) -> None:
    """By column id, under the project's lock."""
    written = [
        row for pk, own in rules.items() for row in rows.write(Column, {"id": pk}, {"rules": as_stored(own)})
    ]
    values = {"table": table.name, "columns": ", ".join(own.name for own in rules.values())}
    things = [f"{Column(pk=pk).thing}/rules" for pk in rules]
    history.record(table.project, user, SET_RULES, values, {"rows": written}, subject, changed=things)
