"""The job that indexes a project's documents."""

from labeling.engine.counts.indexing import build_index
from labeling.selectors.documents import corpus_of
from labelwright.jobs.running import Run


def index(run: Run) -> None:
    """The job. The index is a cache: a worker that lacks it builds it again when it names a table."""
    if corpus := corpus_of(run.project):
        for warning in build_index(corpus, run.progress).warnings:
            run.notice(warning)
