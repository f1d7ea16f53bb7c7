"""Finds words and phrases in ads: whole tokens, whatever their letter case, accents and spacing."""

from collections.abc import Collection, Iterator
from functools import lru_cache

import numpy as np

from annotation.engine.text.words import Texts
from labelwright.learning.tokens import tokenize_all
from labelwright.values.text import fold

#: Its folded tokens.
Phrase = tuple[str, ...]


@lru_cache(maxsize=1 << 16)
def phrase_of(text: str) -> Phrase:
    tokens = tokenize_all([text])
    return tuple(fold(tokens.words[word]) for word in tokens.word_ids)


def find(texts: Texts, phrases: Collection[Phrase]) -> Iterator[tuple[int, int, Phrase]]:
    """Each hit's first token and the token after its last, in order. At one place, the longest first."""
    folded, wanted = texts.traits["folded"], set(phrases) - {()}
    openings, lengths = {phrase[0] for phrase in wanted}, sorted(set(map(len, wanted)), reverse=True)
    firsts = np.flatnonzero(np.array([word in openings for word in folded], bool)[texts.word_ids])
    limits = texts.bounds[texts.bounds.searchsorted(firsts, "right")]
    for first, limit in zip(firsts.tolist(), limits.tolist(), strict=True):
        words = tuple(folded[word] for word in texts.word_ids[first : min(first + lengths[0], limit)])
        for length in lengths:
            if length <= len(words) and words[:length] in wanted:
                yield first, first + length, words[:length]


def places(texts: Texts, phrases: Collection[Phrase]) -> Iterator[tuple[int, int, int, Phrase]]:
    """Each hit's text, start and end. None overlaps another."""
    reached = 0
    for first, end, phrase in find(texts, phrases):
        if first >= reached:
            reached = end
            text = int(texts.bounds.searchsorted(first, "right")) - 1
            yield text, int(texts.tokens.starts[first]), int(texts.tokens.ends[end - 1]), phrase
