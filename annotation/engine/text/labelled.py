"""Tagged ads as a label for each token."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np

from annotation.engine.text.words import Texts
from annotation.engine.types import CannotTrain, Example
from labelwright.files.ads.types import Span
from labelwright.translation import gettext as _

#: An attribute, and whether the role is metadata.
Label = tuple[str, bool]
#: Label number 0: the words of no attribute.
EXTRA: Label = ("", False)
_TAGGED_WORTH = 20


class LabelledTexts(Texts):
    """A token takes the label of the first span that touches it."""

    def __init__(self, examples: Sequence[Example]) -> None:
        super().__init__([example.text for example in examples])
        numbers = {EXTRA: 0}
        self.label_ids = np.zeros(len(self.word_ids), np.intp)
        span_ids = np.zeros(len(self.word_ids), np.intp)
        bounds = self.bounds.tolist()
        for example, first, last in zip(examples, bounds[:-1], bounds[1:], strict=True):
            spans = sorted(example.spans)
            _check(example.text, spans)
            begins = self.tokens.ends[first:last].searchsorted([span.start for span in spans], "right")
            ends = self.tokens.starts[first:last].searchsorted([span.end for span in spans])
            taken = 0
            for span_id, (span, begin, end) in enumerate(
                zip(spans, begins.tolist(), ends.tolist(), strict=True), 1
            ):
                begin, taken = max(taken, begin), end
                if begin < taken:
                    label = numbers.setdefault((span.attribute, span.meta), len(numbers))
                    self.label_ids[first + begin : first + taken] = label
                    span_ids[first + begin : first + taken] = span_id
        self.labels = list(numbers)
        #: True for the last token of each span, and of each stretch of EXTRA words.
        self.closes = span_ids != np.roll(span_ids, -1)
        self.closes[self.chains.lasts] = True
        #: (ads, labels) true where an ad's untagged tokens may have the label all the same.
        self.unchecked = np.array(
            [[name in example.unchecked for name, _meta in self.labels] for example in examples], bool
        )

    @cached_property
    def word_worth(self) -> np.ndarray:
        """For a model that cannot keep every word: one that was tagged is worth many that were not."""
        return np.bincount(self.word_ids, np.where(self.label_ids, _TAGGED_WORTH, 1), len(self.words))

    def settled_words(self) -> frozenset[str]:
        """The folded words that people have ruled on at least twice, by a tag or in a fully checked ad."""
        is_ruled = (self.label_ids > 0) | (self.unchecked.sum(axis=1) == 0)[self.chains.owners]
        counts = Counter[str]()
        times = np.bincount(self.word_ids[is_ruled], minlength=len(self.words)).tolist()
        for word, count in zip(self.traits["folded"], times, strict=True):
            counts[word] += count
        return frozenset(word for word, count in counts.items() if count >= 2)

    def open_labels(self, tokens: np.ndarray) -> np.ndarray:
        """(tokens, labels) true where a token may have the label in the place of EXTRA."""
        return self.unchecked[self.chains.owners[tokens]] & (self.label_ids[tokens] == 0)[:, None]

    def filled(self, found: np.ndarray) -> "LabelledTexts":
        """With a label found for each untagged token. That of the others is 0."""
        filled = copy(self)
        filled.label_ids = self.label_ids + found
        filled.closes = self.closes | (found != np.roll(found, -1))
        filled.unchecked = np.zeros_like(self.unchecked)
        return filled


def _check(text: str, spans: list[Span]) -> None:
    reached = 0
    for span in spans:
        if not 0 <= span.start < span.end <= len(text):
            fault = _("The span %(span)s is out of range in the ad “%(ad)s”.")
        elif span.start < reached:
            fault = _("The span %(span)s overlaps the one before it in the ad “%(ad)s”.")
        elif not span.attribute:
            fault = _("The span %(span)s names no attribute in the ad “%(ad)s”.")
        else:
            reached = span.end
            continue
        raise CannotTrain(fault % {"span": f"({span.start}, {span.end}, {span.label})", "ad": text[:40]})
