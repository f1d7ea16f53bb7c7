"""A person gives a site a rule for a column, or takes it away."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from extraction.models import Column, Reshape, Site, Target
from extraction.selectors import things
from extraction.services import jobs
from labelwright.projects import history, kinds, rows


@transaction.atomic
def set_rule(
    target: Target, user: User, site: Site, column: Column, rule: list[dict[str, Any]] | None
) -> None:
    """It holds for all the site's records, approved or not, and for its later files."""
    jobs.lock(target)
    where = {"site_id": site.pk, "column_id": column.pk}
    if written := rows.write(Reshape, where, {"rule": rule} if rule else None):
        history.record(
            target.project,
            user,
            RESHAPE,
            {"site": site.name, "column": column.name, "is_set": bool(rule)},
            {"site": site.pk, "rows": written},
            things.REVIEW,
            changed=[things.reshape(site.pk, column.pk)],
            needs=[things.TARGET, *things.columns([column.pk])],
        )


def _in_words(values: dict[str, Any]) -> str:
    text = (
        _("%(site)s: gave “%(column)s” a rule")
        if values["is_set"]
        else _("%(site)s: took away the rule for “%(column)s”")
    )
    return text % values


RESHAPE = kinds.register(
    kinds.Kind("extraction.reshape", gettext_lazy("Fields"), _in_words, rows.put_back(Reshape))
)
