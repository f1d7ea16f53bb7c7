"""The tagged ads, as the engine learns from them."""

from annotation.engine.types import Example
from annotation.models import DECIDED, Ad, Corpus
from annotation.selectors.schema import Schema


def tagged_examples(corpus: Corpus, schema: Schema, most: int) -> list[tuple[Ad, Example]]:
    """The `most` that were saved last, so that a correction always counts, in the order of first tagging.

    Of ads with the same text, the one saved last stands for all.
    """
    newest = corpus.ads.filter(state__in=DECIDED).order_by("-tagging__saved_at", "-pk")
    ids = list(newest.values_list("pk", flat=True)[:most])
    ads = Ad.objects.with_spans().in_bulk(ids)
    distinct = {ads[pk].text: ads[pk] for pk in reversed(ids) if pk in ads}
    return [
        (ad, Example(ad.text, schema.engine_spans(ad.person_spans()), ad.tagging.random))
        for ad in sorted(distinct.values(), key=lambda ad: ad.tagging_id or 0)
        if ad.tagging and ad.is_decided
    ]
