"""Gathers what the engine needs for one table: the project's choices, and its own names."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from labeling.engine.approved_names import ApprovedName
from labeling.engine.options import Options, default_model
from labeling.engine.sources import HEADER_ROW, Candidate
from labeling.models import Decision, Setup, Table
from labeling.selectors.name_lists import lists_of
from labeling.selectors.tables import columns_of
from labelwright.projects.models import Project

# The file says that these are the names, so the model's are only alternatives.
_HEADER_WEIGHT = 10_000.0


def options_for(table: Table, approved: Sequence[ApprovedName]) -> Options:
    setup = Setup.of(table.project)
    own_names = _own_names(table.project)
    decisions = Decision.objects.filter(column__table=table, ignored=False)
    named = decisions.values_list("column__position", "name")
    return Options(
        model=setup.model or default_model(),
        language=setup.language,
        assignment=setup.assignment,
        labels=own_names + _header_names(table),
        only_labels=setup.only_own_names and bool(own_names),
        approved_names=approved,
        fixed={at: name for at, name in named if at is not None},
    )


def _own_names(project: Project) -> list[Candidate]:
    return [
        Candidate(name, weight, reason=_("From “%s”.") % name_list.name)
        for name_list in lists_of(project)
        for name, weight in name_list.details["names"]
    ]


def _header_names(table: Table) -> list[Candidate]:
    return [
        Candidate(header.strip(), _HEADER_WEIGHT, origin=HEADER_ROW, column=position)
        for position, header in columns_of(table).values_list("position", "header")
        if header.strip()
    ]
