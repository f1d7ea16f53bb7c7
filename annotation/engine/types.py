"""What the engine is given and what it gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from labelwright.errors import LabelwrightError
from labelwright.files.ads.types import Span
from labelwright.translation import gettext_noop

#: Each model's name, and a line about it for menus and help.
MODELS = {
    "combined": gettext_noop("An HMM and a CRF with word vectors, voting together. The most accurate."),
    "hmm": gettext_noop("A flattened two-level HMM that also learns from untagged ads. The fastest."),
    "nested": gettext_noop("The nested HMM of Santos and others, with the paper's own formulas."),
}
DEFAULT_MODEL = "combined"
#: Fewer tagged ads than this give no quality report, and fewer random ones no unbiased estimate.
MIN_ADS = 5

#: A span as the database holds it: [start, end, attribute id, meta], and for a suggestion its confidence.
StoredSpan = list[Any]


class CannotTrain(LabelwrightError):
    """The tagged ads are missing or unsound."""


@dataclass(frozen=True)
class Example:
    """An ad that a person finished. No spans means that there was nothing to tag."""

    text: str
    spans: Sequence[Span]
    #: It was drawn at random from the corpus, and so may stand for it in an estimate of quality.
    random: bool = False


@dataclass(frozen=True)
class Suggestion:
    spans: list[Span]
    #: For each span, the model's probability for its least sure token.
    span_confidences: list[float]
    #: The F1 over tokens that the model expects of itself on this ad, from 0 to 1.
    confidence: float


def overlap(one: StoredSpan, other: StoredSpan) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def with_suggestions(own: list[StoredSpan], suggestions: Iterable[StoredSpan]) -> list[StoredSpan]:
    """A person's spans, and the suggestions that touch none of them, in the order of the text."""
    free = [each for each in suggestions if not any(overlap(each, span) for span in own)]
    return sorted(own + free, key=lambda span: span[0])
