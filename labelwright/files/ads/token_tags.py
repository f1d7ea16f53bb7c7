"""Tokens with a tag each, as CoNLL, Hugging Face and spaCy keep them, and a text's tokens for writing."""

import re
from collections.abc import Callable, Iterable, Sequence

from labelwright.files.ads.types import Ad, Span
from labelwright.translation import gettext as _

#: The start and end of each token of a text.
Tokenizer = Callable[[str], Iterable[tuple[int, int]]]

TAG = re.compile(r"O|([BIESLU])-(\S.*)")
#: Stands for a space in a tag, since other tools cut a line at any white space.
SPACE_IN_TAG = "\N{OPEN BOX}"
#: Thai, Lao, Myanmar, Khmer, Japanese and Chinese, with their punctuation.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f]")
_NUMBER = re.compile(r"\d+(?:[.,:/'’-]\d+)+")


def joined(tokens: Sequence[str]) -> str:
    """With a space between two tokens, except in a script that is written without."""
    unspaced = [bool(UNSPACED.search(token)) for token in tokens]
    # There, each digit or Latin letter may be a token too.
    by_character = any(unspaced) and all(len(token) == 1 for token in tokens)
    pieces = list(tokens[:1])
    for at in range(1, len(tokens)):
        pieces += ["" if by_character or unspaced[at - 1] or unspaced[at] else " ", tokens[at]]
    return "".join(pieces)


def places_in(text: str, tokens: Iterable[str]) -> list[tuple[int, int]]:
    """Where each token stands, as far as they follow one another in the text."""
    places, end = [], 0
    for token in tokens:
        if (start := text.find(token, end)) < 0 or text[end:start].strip():
            break
        end = start + len(token)
        places.append((start, end))
    return places


def spans_of(places: Iterable[tuple[int, int]], tags: Iterable[str]) -> tuple[list[Span], str]:
    """From IOB1, IOB2, IOBES, BILOU or bare names. Also why the spans cannot be trusted, if so."""
    spans: list[Span] = []
    open_label = ""
    for (start, end), tag in zip(places, tags, strict=False):
        found = TAG.fullmatch(tag)
        prefix, label = (found[1] or "O", found[2] or "") if found else ("I", tag)
        if label and prefix in "IEL" and label == open_label:
            spans[-1] = spans[-1]._replace(end=end)
        elif label:
            spans.append(Span.labelled(start, end, label.replace(SPACE_IN_TAG, " ")))
        open_label = label if prefix in "BI" else ""
    named = [span for span in spans if span.attribute]
    return named, "" if len(named) == len(spans) else _("A tag names no attribute.")


def token_edges(ad: Ad, tokenize: Tokenizer) -> set[int]:
    """Where to cut the text for another tool: never inside a number, and always at the edges of a span."""
    edges = {edge for token in tokenize(ad.text) for edge in token}
    for number in _NUMBER.finditer(ad.text):
        edges.difference_update(range(number.start() + 1, number.end()))
    return edges | {0, len(ad.text), *(edge for span in ad.spans for edge in span[:2])}
