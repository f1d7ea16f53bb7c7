"""Cuts an ad at its spans, for pages that show tags without the tagger."""

from collections.abc import Iterable

from labelwright.files.ads.types import Span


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
