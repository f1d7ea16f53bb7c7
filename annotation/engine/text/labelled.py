"""Tagged ads as a label for each token."""

from collections.abc import Sequence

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
