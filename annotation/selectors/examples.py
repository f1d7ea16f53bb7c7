"""The tagged ads, as the engine learns from them."""

from annotation.engine.types import Example, learnt_from
from annotation.models import DECIDED, Ad, AdQuerySet, Amendment, Corpus, State
from annotation.selectors.loading import Most, first_ids, with_own_spans
from annotation.selectors.schema import Schema

_AMENDED_READ, _MOST_AMENDED_ADS = Most(1000, 1_000_000), 60


def newest_tagged(corpus: Corpus, most: Most) -> list[int]:
    return first_ids(corpus.ads.filter(state__in=DECIDED).order_by("-tagging__saved_at", "-pk"), most)


def tagged_examples(corpus: Corpus, schema: Schema, most: Most) -> list[tuple[Ad, Example]]:
    """The `most` that were saved last, so that a correction always counts, in the order of first tagging.

    Of ads with the same text, the one saved last stands for all.
    """
    distinct = {ad.text: ad for ad in reversed(with_own_spans(newest_tagged(corpus, most)).values())}
    return [
        (ad, schema.example(ad.text, ad.person_spans(), ad.tagging.checklist_id, random=ad.tagging.random))
        for ad in sorted(distinct.values(), key=lambda ad: ad.tagging_id or 0)
        if ad.tagging and ad.is_decided
    ]


def training_examples(corpus: Corpus, schema: Schema, most: Most) -> list[Example]:
    """With some of the ads that were only tagged across ads."""
    tagged = [example for _ad, example in tagged_examples(corpus, schema, most)]
    ads = with_own_spans(first_ids(partly_tagged(corpus).order_by("digest"), _AMENDED_READ)).values()
    partial = [schema.example(ad.text, ad.amended(None), None) for ad in ads]
    return tagged + learnt_from([each for each in partial if each.spans])[:_MOST_AMENDED_ADS]


def partly_tagged(corpus: Corpus) -> AdQuerySet:
    return corpus.ads.filter(
        pk__in=Amendment.objects.tags().values("ad"), state__in=[State.NEW, State.SKIPPED]
    )
