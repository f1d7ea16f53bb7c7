"""The job that names a table's columns. It writes suggestions only, never a decision."""

from dataclasses import asdict, replace

from labeling import documents
from labeling.engine.counts.factory import open_sources
from labeling.engine.counts.options import EvidenceOptions
from labeling.engine.naming import name_columns
from labeling.engine.results import ColumnResult
from labeling.engine.sampling import Sample
from labeling.engine_options import options_for
from labeling.models import LONGEST_NAME, Setup, Suggestion, Table
from labelwright.jobs.running import Run


def name_table(run: Run) -> None:
    table = run.project.tables.get(pk=run.arguments["table"])
    column_ids = list(table.columns.values_list("pk", flat=True))

    def show(result: ColumnResult) -> None:
        with run.saving():
            _suggest(column_ids[result.index], result)
            table.touch()

    evidence, corpus = EvidenceOptions(**Setup.of(run.project).sources), documents.corpus_of(run.project)
    if not corpus and {*evidence.sources} > {"corpus"}:  # The last document has been removed.
        evidence = replace(evidence, sources=[key for key in evidence.sources if key != "corpus"])
    with open_sources(evidence, corpus, run.progress) as sources:
        options = sources.added_to(options_for(table, run.user))
        result = name_columns(Sample(**table.sample.content), options, run.progress, show)
    for notice in result.notices:
        run.notice(notice)
    # The choice of all names together may have changed some that were shown already.
    with run.saving():
        for column in result.columns:
            _suggest(column_ids[column.index], column)
        Table.objects.filter(pk=table.pk).update(subject=result.subject[:LONGEST_NAME])
        table.touch()


def _suggest(column_id: int, result: ColumnResult) -> None:
    fields = asdict(result) | {"label": result.label or ""}
    names = ("label", "confidence", "confident", "weak", "kind", "candidates", "evidence")
    Suggestion.objects.update_or_create(column_id=column_id, defaults={name: fields[name] for name in names})
