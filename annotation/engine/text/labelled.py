"""Tagged ads as a label for each token."""

from collections import Counter
from collections.abc import Sequence
from copy import copy

import numpy as np

from annotation.engine.text.words import Texts
from annotation.engine.types import CannotTrain, Example
from labelwright.translation import gettext as _

#: An attribute, and whether the role is metadata.
Label = tuple[str, bool]
#: Label number 0: the words of no attribute.
EXTRA: Label = ("", False)


class LabelledTexts(Texts):
    """A token takes the label of the first span that touches it."""

    def __init__(self, examples: Sequence[Example]) -> None:
        super().__init__([example.text for example in examples])
        numbers = {EXTRA: 0}
        self.label_ids = np.zeros(len(self.word_ids), np.intp)
        span_ids = np.zeros(len(self.word_ids), np.intp)
        for example, first, last in zip(examples, self.bounds[:-1], self.bounds[1:], strict=True):
            _check(example)
            starts, ends = self.tokens.starts[first:last], self.tokens.ends[first:last]
            taken = 0
            for span_id, span in enumerate(sorted(example.spans), 1):
                begin = max(taken, int(ends.searchsorted(span.start, "right")))
                taken = int(starts.searchsorted(span.end))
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

    def settled_words(self) -> frozenset[str]:
        """The folded words that people have ruled on at least twice, by a tag or in a fully checked ad."""
        is_ruled = (self.label_ids > 0) | (self.unchecked.sum(axis=1) == 0)[self.chains.owners]
        counts = Counter(self.traits["folded"][word] for word in self.word_ids[is_ruled].tolist())
        return frozenset(word for word, count in counts.items() if count >= 2)

    def open_labels(self) -> np.ndarray:
        """(tokens, labels) true where a token may have the label in the place of EXTRA."""
        return self.unchecked[self.chains.owners] & (self.label_ids == 0)[:, None]

    def filled(self, scores: np.ndarray) -> "LabelledTexts":
        """Each untagged token takes the best that it may have, by (tokens, labels) scores."""
        may_have = self.open_labels() | (np.arange(len(self.labels)) == 0)
        found = np.where(may_have, scores, -np.inf).argmax(axis=1)
        filled = copy(self)
        filled.label_ids = self.label_ids + found
        filled.closes = self.closes | (found != np.roll(found, -1))
        filled.unchecked = np.zeros_like(self.unchecked)
        return filled


def _check(example: Example) -> None:
    reached = 0
    for span in sorted(example.spans):
        if not 0 <= span.start < span.end <= len(example.text):
            fault = _("The span %(span)s is out of range in the ad “%(ad)s”.")
        elif span.start < reached:
            fault = _("The span %(span)s overlaps the one before it in the ad “%(ad)s”.")
        elif not span.attribute:
            fault = _("The span %(span)s names no attribute in the ad “%(ad)s”.")
        else:
            reached = span.end
            continue
        raise CannotTrain(
            fault % {"span": f"({span.start}, {span.end}, {span.label})", "ad": example.text[:40]}
        )
