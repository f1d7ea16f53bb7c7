"""The workflow's background jobs, and when each starts."""

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.engine.types import MIN_ADS
from annotation.models import Corpus
from labelwright.errors import LabelwrightError
from labelwright.jobs import queue
from labelwright.jobs.kinds import JobKind
from labelwright.jobs.models import Job, State

RETRAIN = JobKind("annotation.retrain", _("Learning"), "annotation.tasks.retraining.retrain", quick=True)
MEASURE = JobKind("annotation.measure", _("Measuring quality"), "annotation.tasks.measuring.measure")
EXTRACT = JobKind(
    "annotation.extract",
    _("Extracting the rest"),
    "annotation.tasks.extracting.extract",
    part_function="annotation.tasks.extracting.extract_part",
    finish_function="annotation.tasks.extracting.finish",
)
EXTRACT_NEW = JobKind(
    "annotation.extract_new",
    _("Extracting the new ads"),
    "annotation.tasks.extracting.extract_new",
    part_function="annotation.tasks.extracting.extract_part",
    finish_function="annotation.tasks.extracting.finish_new",
)
BORROW = JobKind("annotation.borrow", _("Copying a model"), "annotation.tasks.borrowing.borrow")
COMPARE = JobKind("annotation.compare", _("Measuring agreement"), "annotation.tasks.measuring.compare")
KINDS = [RETRAIN, MEASURE, COMPARE, EXTRACT, EXTRACT_NEW, BORROW]


def start(corpus: Corpus, user: User, kind: JobKind) -> Job:
    return queue.start(corpus.project, user, kind.key)


def latest(corpus: Corpus, kind: JobKind) -> Job | None:
    return queue.latest(corpus.project, kind.key)


def extract(corpus: Corpus, user: User) -> Job:
    if not corpus.can_extract:
        raise LabelwrightError(_("No ad has a tag yet. Tag a few ads first: the model learns from them."))
    return start(corpus, user, EXTRACT)


def extract_new(corpus: Corpus, user: User, first: int) -> None:
    """The ads from this number on that have no row, with the last extraction's model if there is one."""
    if corpus.stored_models.filter(in_use=True).exists():
        last = latest(corpus, EXTRACT_NEW)
        left = last.arguments["from"] if last and last.state != State.DONE else first
        queue.start(corpus.project, user, EXTRACT_NEW.key, arguments={"from": min(first, left)})


def measure(corpus: Corpus, user: User) -> Job:
    if corpus.count_decided() < MIN_ADS:
        raise LabelwrightError(_("Tag at least %d ads to see how good the model is.") % MIN_ADS)
    return start(corpus, user, MEASURE)


def relearn(corpus: Corpus, user: User) -> None:
    """Call it after each change to what the model learns from."""
    corpus.note_change()
    start(corpus, user, RETRAIN)


def relearn_when_due(corpus: Corpus, user: User) -> None:
    """For a save: many people saving at once must not keep a worker training. `corpus` is locked."""
    if corpus.changes + 1 < corpus.retrain_at_change or timezone.now() < corpus.retrain_after:
        corpus.note_change()
    else:
        relearn(corpus, user)
