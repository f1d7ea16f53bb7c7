"""Finds the likely slips in tagged ads: single spans, where a model that never saw the ad says otherwise."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from annotation.engine.quality.cross_validation import Comparison, label_of
from annotation.engine.types import touching
from labelwright.files.ads.types import Span
from labelwright.values.text import fold

_LEAST_CONFIDENCE = 0.8
_LEAST_BACKING, _BESIDE = 0.003, 3
# People often tag what a model has never seen, and seldom by mistake.
_STRAY_POWER = 8
_NEAR = 4  # Spans with fewer characters than this between them are beside each other.


class Suspect(NamedTuple):
    example: int
    #: The person's spans there, and the one that the model would put in their place.
    tagged: list[Span]
    proposed: Span | None
    confidence: float

    @property
    def span(self) -> Span:
        return self.proposed or self.tagged[0]


def suspects(compared: Sequence[Comparison]) -> list[Suspect]:
    """The surest first.

    A slip stands alone. So it counts against one that the model also disputes the words beside it, and that
    people tagged its words the same way elsewhere.
    """
    usage = Counter(
        (fold(token.text), label_of(truth)) for each in compared for token, truth, _ in each.tokens
    )
    found = []
    for place, comparison in enumerate(compared):
        own = list(_of_ad(place, comparison))
        spans = sorted(suspect.span for suspect in own)
        tokens = [(token.start, token.end, token.text, truth) for token, truth, _ in comparison.tokens]
        for suspect in own:
            start, end = suspect.span[:2]
            beside = len(touching((start - _NEAR, end + _NEAR), spans)) > 1
            words = [(fold(text), label_of(truth)) for _, _, text, truth in touching((start, end), tokens)]
            alike = min((usage[word] for word in words if not word[0].isdecimal()), default=1)
            against = (1 - suspect.confidence) * (_BESIDE if beside else 1) * sqrt(alike)
            found.append(
                suspect._replace(confidence=round(suspect.confidence / (suspect.confidence + against), 3))
            )
    return sorted(
        (each for each in found if each.confidence >= _LEAST_CONFIDENCE), key=lambda s: -s.confidence
    )


def _of_ad(place: int, comparison: Comparison) -> Iterator[Suspect]:
    example, suggestion, backing = comparison.example, comparison.suggestion, comparison.backing
    assert backing

    spans = sorted(example.spans)

    def within(span: Span) -> slice:
        return slice(backing.ends.searchsorted(span.start, "right"), backing.starts.searchsorted(span.end))

    for guess, sure in zip(suggestion.spans, suggestion.span_confidences, strict=True):
        tagged = list(touching(guess, spans))
        is_missing = not tagged and guess.attribute not in example.unchecked
        # Where only the edges differ, the person is nearly always right.
        is_mislabelled = len(tagged) == 1 and tagged[0][:2] == guess[:2] and tagged[0] != guess
        if is_missing or is_mislabelled:
            # It matters both that the model is sure, and that the person's tag is not its second choice.
            against = sqrt((1.001 - sure) * max(backing.given[within(guess)].max(), _LEAST_BACKING))
            yield Suspect(place, tagged, guess, round(sure / (sure + against), 3))
    for span in example.spans:
        if not touching(span, suggestion.spans) and backing.extra[within(span)].size:
            yield Suspect(
                place, [span], None, round(float(backing.extra[within(span)].min()) ** _STRAY_POWER, 3)
            )
