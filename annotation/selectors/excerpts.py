"""An ad's text and other fields, in pieces that a page can show."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from labelwright.files.ads.types import Span, flattened

_CONTEXT, _SPACES = 70, re.compile(r"\s+")


class Piece(NamedTuple):
    words: str
    #: Empty for words with no tag.
    label: str = ""
    colour: str = "teal"
    meta: bool = False
    #: Another person's tags lack it.
    differs: bool = False
    suggested: bool = False


def pieces(text: str, spans: Iterable[Span], most: int | None = None) -> list[tuple[str, Span | None]]:
    """The text, or its first `most` characters, piece by piece. Of spans that overlap, the first shows."""
    end = len(text) if most is None else most
    found: list[tuple[str, Span | None]] = []
    at = 0
    for span in spans:
        if at <= span.start and span.end <= end:
            found += [(text[at : span.start], None), (text[span.start : span.end], span)]
            at = span.end
    return [*found, (text[at:end] + "…" * (len(text) > end), None)]


def field_lines(own_id: str | int | None, fields: Mapping[str, Any]) -> list[str]:
    """Such as "id: 7" and "price: 950"."""
    pairs = [*([] if own_id is None else [("id", own_id)]), *flattened(fields).items()]
    return [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in pairs
    ]


def around(text: str, start: int, end: int) -> tuple[str, str, str]:
    """What comes before the words, the words, and what comes after, on one line."""
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    before, after = "…" * (start > _CONTEXT) + before, after + "…" * (end + _CONTEXT < len(text))
    return _SPACES.sub(" ", before), _SPACES.sub(" ", text[start:end]), _SPACES.sub(" ", after)
