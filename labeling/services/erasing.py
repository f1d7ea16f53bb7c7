"""What is deleted with an erased project or a removed document, besides its own rows."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F

from labeling.engine.counts.corpus import Corpus
from labeling.engine.counts.indexing import CorpusFile, remove_outdated
from labeling.engine.remote import cache
from labeling.models import Suggestion, Table
from labeling.selectors.documents import corpus_of
from labeling.selectors.tables import latest_jobs
from labeling.services import jobs
from labelwright.projects.models import Project


def clear_caches(erased_at: datetime | None, **signal: Any) -> None:
    """Deletes this machine's copies of text that has been removed or erased."""
    remove_outdated(_corpus_by_id)
    cache.forget_answers(erased_at.timestamp() if erased_at else 0)


def _corpus_by_id(project_id: str) -> list[CorpusFile]:
    project = Project.objects.filter(pk=project_id).first() if project_id.isdecimal() else None
    return corpus_of(project) if project else []


def forget(project: Project, **signal: Any) -> None:
    """A project that is erased takes its names out of the others' suggestions."""
    Suggestion.objects.filter(column__table__names_from=project).delete()
    Table.objects.filter(names_from=project).update(revision=F("revision") + 1)


def forget_documents(project: Project, user: User) -> None:
    """Bars and snippets that were counted with a removed document go at once, and are made afresh."""
    suggestions = Suggestion.objects.filter(column__table__project=project).values_list(
        "column__table", "evidence"
    )
    counted = {
        table
        for table, evidence in suggestions.iterator()
        if any(each["key"] == Corpus.key for each in evidence)
    }
    for table in project.tables.filter(pk__in=counted | _being_named(project)):
        jobs.stop_naming(table)
        table.touch()
        Suggestion.objects.filter(column__table=table).delete()
        if table.present_file:
            jobs.start_naming(table, user)


def _being_named(project: Project) -> set[int]:
    return {job.arguments["table"] for job in latest_jobs(project).values() if job.is_active}
