"""Gathers what the engine needs for one table: the project's choices, and its own names."""

from collections.abc import Collection, Sequence

from django.utils.translation import gettext as _

from labeling.engine.approved_names import ApprovedName
from labeling.engine.options import Options
from labeling.engine.sources import HEADER_ROW
from labeling.models import Decision, Setup, TableFile
from labeling.selectors.name_lists import lists_of
from labelwright.learning.language_model import default_model
from labelwright.learning.names.name import Candidate
from labelwright.projects.models import Project

# The file says that these are the names, so the model's are only alternatives.
_HEADER_SCORE = 0.97


def options_for(stored: TableFile, wanted: Collection[int], approved: Sequence[ApprovedName]) -> Options:
    """For the columns at the `wanted` places of one file. Its other named columns need no ranking."""
    table = stored.table
    setup, own_names = Setup.of(table.project), _own_names(table.project)
    names = dict(Decision.objects.filter(column__table=table, ignored=False).values_list("column", "name"))
    named = {at: names[column["id"]] for at, column in enumerate(stored.columns) if column.get("id") in names}
    headers = [
        Candidate(column["header"].strip(), origin=HEADER_ROW, column=at, least_score=_HEADER_SCORE)
        for at, column in enumerate(stored.columns)
        if column.get("header", "").strip()
    ]
    return Options(
        model=setup.model or default_model(),
        language=setup.language,
        assignment=setup.assignment,
        style=setup.style,
        labels=own_names + headers,
        only_labels=setup.only_own_names and bool(own_names),
        approved_names=approved,
        fixed={at: name for at, name in named.items() if at not in wanted},
        decided={at: name for at, name in named.items() if at in wanted},
        about=[table.about, table.name],
    )


def _own_names(project: Project) -> list[Candidate]:
    return [
        Candidate(name, weight, reason=_("From “%s”.") % name_list.name)
        for name_list in lists_of(project)
        for name, weight in name_list.details["names"]
    ]
