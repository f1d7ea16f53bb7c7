"""The two ways to extend the engine: propose labels, or weigh labels against values."""

from collections.abc import Sequence
from typing import Protocol

from labeling.engine.results import Evidence
from labeling.engine.sampling import Sample
from labelwright.errors import LabelwrightError
from labelwright.learning.names.name import Candidate
from labelwright.progress import Progress
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop

# Origins are stored in English. A page translates these when it shows them.
CREATE_TABLE = gettext_noop("CREATE TABLE")
HEADER_ROW = gettext_noop("header row")
LANGUAGE_MODEL = gettext_noop("language model")
VOCABULARY = gettext_noop("vocabulary")
VALUE_KIND = gettext_noop("value kind")
APPROVED_BEFORE = gettext_noop("approved before")
THIS_PROJECT = gettext_noop("this project")
TITLE = gettext_noop("title")
DECIDED = gettext_noop("decided")


class SearchFailed(LabelwrightError):
    """A query has no answer, which is not an answer of zero. The text calls the source "it"."""


def no_names(source: str, failure: SearchFailed) -> LabelwrightError:
    return LabelwrightError(
        _("%(source)s proposed no names. %(reason)s") % {"source": source, "reason": failure}
    )


class CandidateSource(Protocol):
    """A LabelwrightError from it becomes a notice, and naming goes on without it."""

    def propose(self, sample: Sample, language: str, progress: Progress) -> Sequence[Candidate]:
        """Called once for a table. `language` is "en" or "pt"."""


class EvidenceSource(Protocol):
    """A LabelwrightError from it becomes a notice, and it is not asked again for that table."""

    def weigh(
        self, sample: Sample, column: int, labels: Sequence[str], language: str, progress: Progress
    ) -> Evidence:
        """Called once for each filled column. The source picks the values, from `sample.values[column]`."""
