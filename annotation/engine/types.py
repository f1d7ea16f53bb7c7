"""What the engine is given and what it gives back."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, TypeVar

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
#: One pick in this many is drawn at random. Only those ads can stand for the corpus in an estimate.
RANDOM_EVERY = 3
_ADS_A_PHRASE = 3

#: A span as the database holds it: [start, end, attribute id, meta], and for a suggestion its confidence.
StoredSpan = list[Any]
_AnySpan = TypeVar("_AnySpan", bound=Sequence[Any])


class CannotTrain(LabelwrightError):
    """The tagged ads are missing or unsound."""


@dataclass(frozen=True)
class Example:
    """An ad that a person tagged. It has no other spans, but perhaps of the `unchecked` attributes."""

    text: str
    spans: Sequence[Span]
    #: It was drawn at random from the corpus, and so may stand for it in an estimate of quality.
    random: bool = False
    #: The attributes that nobody looked for in it.
    unchecked: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Suggestion:
    spans: list[Span]
    #: For each span, the model's probability for its least sure token.
    span_confidences: list[float]
    #: The F1 over tokens that the model expects of itself on this ad, from 0 to 1.
    confidence: float


def learnt_from(examples: Sequence[Example]) -> list[Example]:
    """Of the ads in which nothing was looked for, a few for each phrase: more would drown out the rest."""
    names, kept, seen = {span.attribute for each in examples for span in each.spans}, [], Counter[object]()
    for each in examples:
        if each.unchecked and names <= each.unchecked:
            phrases = {(span.label, each.text[span.start : span.end].casefold()) for span in each.spans}
            if all(seen[phrase] >= _ADS_A_PHRASE for phrase in phrases):
                continue
            seen.update(phrases)
        kept.append(each)
    return kept


def within(lengths: Iterable[int], most: int) -> int:
    """How many of the first texts it takes to reach so many characters; all of them if they do not."""
    count = total = 0
    for length in lengths:
        count, total = count + 1, total + length
        if total >= most:
            break
    return count


def first_examples(examples: Sequence[Example], characters: int) -> list[Example]:
    return list(examples[: within((len(each.text) for each in examples), characters)])


def overlap(one: Sequence[Any], other: Sequence[Any]) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def touching(span: Sequence[Any], others: Sequence[_AnySpan]) -> Sequence[_AnySpan]:
    """Those that overlap it, of spans in the order of the text that do not overlap each other."""
    first = bisect_right(others, span[0], key=itemgetter(1))
    return others[first : bisect_left(others, span[1], first, key=itemgetter(0))]


def with_suggestions(own: list[StoredSpan], suggestions: Iterable[StoredSpan]) -> list[StoredSpan]:
    """A person's spans, and the suggestions that touch none of them, in the order of the text."""
    own = sorted(own, key=itemgetter(0))
    return sorted(own + [each for each in suggestions if not touching(each, own)], key=itemgetter(0))
