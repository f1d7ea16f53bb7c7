"""The workflow's background jobs, and when each starts."""

from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from annotation.models import Corpus
from labelwright.jobs import queue
from labelwright.jobs.kinds import JobKind
from labelwright.jobs.models import Job

IMPORT = JobKind("annotation.import", _("Adding ads"), "annotation.tasks.importing.import_batches")
RETRAIN = JobKind("annotation.retrain", _("Learning"), "annotation.tasks.training.retrain", quick=True)
MEASURE = JobKind("annotation.measure", _("Measuring quality"), "annotation.tasks.measuring.measure")
EXTRACT = JobKind("annotation.extract", _("Extracting the rest"), "annotation.tasks.extracting.extract")
REFILTER = JobKind("annotation.refilter", _("Updating the filters"), "annotation.tasks.extracting.refilter")
BORROW = JobKind("annotation.borrow", _("Copying a model"), "annotation.tasks.borrowing.borrow")
KINDS = [IMPORT, RETRAIN, MEASURE, EXTRACT, REFILTER, BORROW]


def start(corpus: Corpus, user: User, kind: JobKind) -> Job:
    return queue.start(corpus.project, user, kind.key)


def latest(corpus: Corpus, kind: JobKind) -> Job | None:
    return queue.latest(corpus.project, kind.key)


def relearn(corpus: Corpus, user: User) -> None:
    """Call it after each change to what the model learns from."""
    corpus.note_change()
    start(corpus, user, RETRAIN)


def rebuild_rows(corpus: Corpus, user: User) -> None:
    """Call it after a change to how spans become a row."""
    if corpus.size:
        start(corpus, user, REFILTER)
