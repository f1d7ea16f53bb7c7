"""The job that names a table's columns. It writes suggestions only, never a decision."""

from dataclasses import replace

from labeling.engine.evidence.factory import open_sources
from labeling.engine.naming import name_columns
from labeling.engine.ranking import Ranking
from labeling.engine.results import ColumnResult
from labeling.engine.sampling import Sample
from labeling.models import LONGEST_NAME, Table, TableFile
from labeling.selectors import approved_names
from labeling.selectors.documents import corpus_of
from labeling.selectors.engine_options import options_for
from labeling.selectors.setup import awaits_model, evidence_of
from labeling.selectors.tables import columns_of, tables_of
from labeling.services import suggestions
from labelwright.jobs.running import Run
from labelwright.relations import catalogue
from labelwright.relations.table import prepare


def name_table(run: Run) -> None:
    table = tables_of(run.project).filter(pk=run.arguments["table"]).first()
    if table is None:  # It is in the bin, and is named if it is restored.
        return
    early = bool(run.arguments.get("early"))
    if early and not awaits_model(run.project):
        return
    columns = columns_of(table)
    if run.arguments.get("only_new"):
        columns = columns.filter(decision=None).exclude(suggestion__early=False)
    left = set(columns.values_list("pk", flat=True))
    for file in table.source.files():
        stored = table.table_files.get(file=file)
        ids = {at: column["id"] for at, column in enumerate(stored.columns) if column.get("id") in left}
        if ids:
            _name_columns(run, table, stored, ids, early=early)
            left -= set(ids.values())
    if not early and (relation := catalogue.find(run.project, table.key)):
        prepare(relation, run.user)


def _name_columns(
    run: Run, table: Table, stored: TableFile, column_ids: dict[int, int], *, early: bool
) -> None:
    """From one file: the columns at these places. Its others are evidence for them."""
    sample, approved = Sample(**stored.sample), approved_names.approved_before(table, run.user)
    source_projects = approved_names.source_projects(table, sample, approved)

    def show(result: ColumnResult, ranking: Ranking | None) -> None:
        if result.index in column_ids:
            with run.saving():
                table.touch()
                table.names_from.add(*source_projects)
                suggestions.store(column_ids[result.index], result, ranking, stored.file_id, early=early)

    options = options_for(stored, column_ids, approved)
    if early:
        # With no other source either: those are slow too, and some charge for each request.
        name_columns(sample, replace(options, model="none"), run.progress, show)
        return
    with open_sources(evidence_of(run.project), corpus_of(run.project), run.progress) as sources:
        options = sources.added_to(options)
        result = name_columns(sample, options, run.progress, show)
    for notice in result.notices:
        run.notice(notice)
    # A run with nothing to rank loads no model either, but has no notice.
    table.without_model = bool(options.model != "none" and not result.model and result.notices)
    table.subject, table.language = result.subject[:LONGEST_NAME], result.language
    with run.saving():
        table.save(update_fields=["subject", "language", "without_model"])
        table.touch()
        if not table.has_later_files:
            table.names_from.set(source_projects)
        # People may have decided some columns meanwhile.
        suggestions.rank_again(table, list(column_ids.values()))
