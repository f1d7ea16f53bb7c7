"""What the review page shows of an ad."""

import hashlib
from typing import Any

from annotation.engine.types import StoredSpan
from annotation.models import DECIDED, TO_REVIEW, Ad, Corpus, State, Tagging
from annotation.selectors.excerpts import Piece, pieces
from annotation.selectors.schema import Schema
from annotation.selectors.taggings import live_taggings, state_of


def next_to_review(corpus: Corpus, after: Ad) -> Ad | None:
    waiting = corpus.ads.filter(state__in=TO_REVIEW).exclude(pk=after.pk).order_by("number")
    return waiting.filter(number__gt=after.number).first() or waiting.first()


def shown_of(ad: Ad, tagging: Tagging, schema: Schema) -> list[StoredSpan]:
    """Without the model's guess at unchecked attributes, which using these tags must not approve."""
    return schema.spans_of(ad, tagging, None if tagging.suggestions is None else [])


def version_of(corpus: Corpus, ad: Ad, schema: Schema) -> str:
    """Of all that the page shows. An extraction or a merge changes that too, with no save of the ad."""
    shown = [(each.pk, schema.visible(shown_of(ad, each, schema))) for each in live_taggings(corpus, ad)]
    return hashlib.sha256(repr((ad.revision, shown)).encode()).hexdigest()[:16]


def sides(corpus: Corpus, ad: Ad, schema: Schema) -> list[dict[str, Any]]:
    """Each person's tags, piece by piece, with whether a span is a suggestion and whether others lack it."""
    spans = {each: schema.engine_spans(shown_of(ad, each, schema)) for each in live_taggings(corpus, ad)}
    finished = [set(shown) for each, shown in spans.items() if each.state in DECIDED]
    found = []
    for tagging, shown in spans.items():
        own = schema.engine_spans(ad.amended(tagging))
        parts = []
        for words, span in pieces(ad.text, shown):
            if span is None:
                parts.append(Piece(words))
            else:
                of, differs = schema.known[int(span.attribute)], any(span not in other for other in finished)
                parts.append(Piece(words, of.name, of.colour, span.meta, differs, suggested=span not in own))
        found.append(
            {
                "tagging": tagging,
                "state": State(state_of(tagging, list(spans))),
                "pieces": parts,
                "differences": [part for part in parts if part.differs],
                "has_suggestions": shown != own,
                "can_be_used": bool(shown) or tagging.state == State.EMPTY,
            }
        )
    return found
