"""The choices for one run of the engine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from labeling.engine.sources import CandidateSource, EvidenceSource
from labeling.engine.styles import STYLES
from labelwright.errors import LabelwrightError
from labelwright.files import limits
from labelwright.learning.language_model import CHOICES, default_model
from labelwright.learning.names.name import Candidate
from labelwright.translation import gettext as _

if TYPE_CHECKING:
    from labeling.engine.approved_names import ApprovedName

LANGUAGES = ("auto", "en", "pt")
ASSIGNMENTS = ("matched", "greedy")


def check_own_labels(labels: Sequence[Candidate]) -> None:
    limits.LABELS.check(len({candidate.label for candidate in labels}), _("The list"))


@dataclass(frozen=True, kw_only=True)
class Options:
    model: str = field(default_factory=default_model)
    """With "none", `evidence_sources` stand alone, as in the paper. If there are none, WordNet stands in."""
    require_model: bool = False
    """Whether a model that cannot be had raises ModelUnavailable. Else a notice says what stood in."""
    language: str = "auto"
    labels: Sequence[Candidate] = ()
    """The user's own. They come back as written."""
    only_labels: bool = False
    """Whether `labels` replace all other candidates."""
    candidate_sources: Sequence[CandidateSource] = ()
    evidence_sources: Sequence[EvidenceSource] = ()
    assignment: str = "matched"
    approved_names: Sequence["ApprovedName"] = ()
    """Approved columns that this user may see, the newest first."""
    fixed: Mapping[int, str] = field(default_factory=dict)
    """A header's names, by column index. Their columns are not ranked."""
    decided: Mapping[int, str] = field(default_factory=dict)
    """Names that a person gave. Their columns are ranked all the same, as they may be reopened."""
    about: Sequence[str] = ()
    """What the table is about: a person's words, the file's name, the sheet's."""
    style: str = "words"

    def __post_init__(self) -> None:
        for name, valid in (
            ("model", CHOICES),
            ("language", LANGUAGES),
            ("assignment", ASSIGNMENTS),
            ("style", STYLES),
        ):
            if (value := getattr(self, name)) not in valid:
                raise LabelwrightError(f"The {name} is {value!r}, but must be one of {', '.join(valid)}.")
        for candidate in self.labels:
            if not candidate.label.strip():
                raise LabelwrightError(_("A label cannot be blank."))
            if not 0 < candidate.weight < float("inf"):
                message = _("The weight of “%(label)s” must be a number above 0.")
                raise LabelwrightError(message % {"label": candidate.label})
        if self.only_labels and not self.labels:
            raise LabelwrightError(_("The list of labels is empty, so there is nothing to choose from."))
