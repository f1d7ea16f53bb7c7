"""Gathers an ad's spans into mentions: neighbouring spans of one attribute, such as `2` and `qtos.`."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from annotation.engine.types import Example
from labelwright.files.ads.types import Span

_WITHIN_A_MENTION = re.compile(r"[^,;.!|\r\n]{0,12}|\.\s?")


class Mention(NamedTuple):
    spans: list[Span]
    confidences: list[float]

    def data(self, text: str) -> list[str]:
        return [text[span.start : span.end] for span in self.spans if not span.meta]

    def whole(self, text: str) -> str:
        return text[self.spans[0].start : self.spans[-1].end]


def mentions_by_attribute(
    text: str, spans: Sequence[Span], confidences: Sequence[float] = ()
) -> dict[str, list[Mention]]:
    """With no confidences, the spans are a person's."""
    mentions: dict[str, list[Mention]] = defaultdict(list)
    previous = None
    for span, confidence in sorted(zip(spans, confidences or [1.0] * len(spans), strict=True)):
        if (
            previous
            and previous.attribute == span.attribute
            and _WITHIN_A_MENTION.fullmatch(text, previous.end, span.start)
        ):
            mention = mentions[span.attribute][-1]
            mention.spans.append(span)
            mention.confidences.append(confidence)
        else:
            mentions[span.attribute].append(Mention([span], [confidence]))
        previous = span
    return mentions


def as_listed(words: str) -> str:
    return " ".join(words.lower().split())


def metadata_words(examples: Sequence[Example]) -> dict[str, list[tuple[str, int]]]:
    """For each attribute, the words that announce it and how often, commonest first."""
    words: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for span in example.spans:
            if span.meta:
                words[span.attribute][as_listed(example.text[span.start : span.end])] += 1
    return {attribute: words[attribute].most_common() for attribute in sorted(words)}
