"""The job that names a table's columns. It writes suggestions only, never a decision."""

from dataclasses import asdict, replace

from labeling.engine.evidence.factory import open_sources
from labeling.engine.evidence.options import EvidenceOptions
from labeling.engine.naming import name_columns
from labeling.engine.ranking import UNCALIBRATED_CEILING
from labeling.engine.results import ColumnResult
from labeling.engine.sampling import Sample
from labeling.engine.sources import APPROVED_BEFORE
from labeling.models import LONGEST_NAME, Setup, Suggestion, Table, TableFile
from labeling.selectors import approved_names
from labeling.selectors.documents import corpus_of
from labeling.selectors.engine_options import options_for
from labeling.selectors.tables import columns_of, tables_of
from labelwright.jobs.running import Run
from labelwright.relations import catalogue
from labelwright.relations.table import prepare


def name_table(run: Run) -> None:
    table = tables_of(run.project).filter(pk=run.arguments["table"]).first()
    if table is None:  # It is in the bin, and is named if it is restored.
        return
    columns = columns_of(table).filter(
        **{"suggestion": None, "decision": None} if run.arguments.get("only_new") else {}
    )
    left = set(columns.values_list("pk", flat=True))
    for file in table.source.files():
        stored = table.table_files.get(file=file)
        ids = {at: column["id"] for at, column in enumerate(stored.columns) if column.get("id") in left}
        if ids:
            _name_columns(run, table, stored, ids)
            left -= set(ids.values())
    if relation := catalogue.find(run.project, table.key):
        prepare(relation, run.user)


def _name_columns(run: Run, table: Table, stored: TableFile, column_ids: dict[int, int]) -> None:
    """From one file: the columns at these places. Its others are evidence for them."""
    sample, approved = Sample(**stored.sample), approved_names.approved_before(table, run.user)
    source_projects = approved_names.source_projects(table, sample, approved)

    def show(result: ColumnResult) -> None:
        # Only an approved name can be confident without the model, which may yet turn out to be missing.
        was_approved = result.candidates and result.candidates[0].origin == APPROVED_BEFORE
        with run.saving():
            table.names_from.add(*source_projects)
            _suggest(column_ids.get(result.index), _unsure(result) if was_approved else result)
            table.touch()

    evidence, corpus = EvidenceOptions(**Setup.of(run.project).sources), corpus_of(run.project)
    if not corpus and {*evidence.sources} > {"corpus"}:  # The last document has been removed.
        evidence = replace(evidence, sources=[key for key in evidence.sources if key != "corpus"])
    with open_sources(evidence, corpus, run.progress) as sources:
        options = sources.added_to(options_for(table, approved))
        result = name_columns(sample, options, run.progress, show)
    for notice in result.notices:
        run.notice(notice)
    # A run with nothing to rank loads no model either, but has no notice.
    wanted_model = options.builtin_evidence and options.model != "none"
    without_model = bool(wanted_model and not result.model and result.notices)
    # The choice of all names together may have changed some that were shown already.
    with run.saving():
        for column in result.columns:
            _suggest(column_ids.get(column.index), _unsure(column) if without_model else column)
        if table.has_later_files:
            table.names_from.add(*source_projects)
        else:
            table.names_from.set(source_projects)
        Table.objects.filter(pk=table.pk).update(
            subject=result.subject[:LONGEST_NAME], without_model=without_model
        )
        table.touch()


def _unsure(result: ColumnResult) -> ColumnResult:
    return replace(result, confident=False, confidence=min(result.confidence, UNCALIBRATED_CEILING))


def _suggest(column_id: int | None, result: ColumnResult) -> None:
    if column_id is None:
        return
    fields = asdict(result) | {"label": result.label or ""}
    names = ("label", "confidence", "confident", "weak", "kind", "candidates", "evidence")
    Suggestion.objects.update_or_create(column_id=column_id, defaults={name: fields[name] for name in names})
