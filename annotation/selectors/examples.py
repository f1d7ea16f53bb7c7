"""The tagged ads, as the engine learns from them."""

from annotation.engine.types import Example, learnt_from
from annotation.models import DECIDED, Ad, AdQuerySet, Amendment, Corpus, State
from annotation.selectors.schema import Schema

_AMENDED_ADS_READ, _MOST_AMENDED_ADS = 1000, 60


def tagged_examples(corpus: Corpus, schema: Schema, most: int) -> list[tuple[Ad, Example]]:
    """The `most` that were saved last, so that a correction always counts, in the order of first tagging.

    Of ads with the same text, the one saved last stands for all.
    """
    newest = corpus.ads.filter(state__in=DECIDED).order_by("-tagging__saved_at", "-pk")
    ids = list(newest.values_list("pk", flat=True)[:most])
    ads = Ad.objects.with_spans().in_bulk(ids)
    distinct = {ads[pk].text: ads[pk] for pk in reversed(ids) if pk in ads}
    return [
        (ad, schema.example(ad.text, ad.person_spans(), ad.tagging.checklist_id, random=ad.tagging.random))
        for ad in sorted(distinct.values(), key=lambda ad: ad.tagging_id or 0)
        if ad.tagging and ad.is_decided
    ]


def training_examples(corpus: Corpus, schema: Schema, most: int) -> list[Example]:
    """With some of the ads that were only tagged across ads."""
    tagged = [example for _ad, example in tagged_examples(corpus, schema, most)]
    ads = partly_tagged(corpus).with_spans().order_by("digest")[:_AMENDED_ADS_READ]
    partial = [schema.example(ad.text, ad.amended(None), None) for ad in ads]
    return tagged + learnt_from([each for each in partial if each.spans])[:_MOST_AMENDED_ADS]


def partly_tagged(corpus: Corpus) -> AdQuerySet:
    return corpus.ads.filter(
        pk__in=Amendment.objects.tags().values("ad"), state__in=[State.NEW, State.SKIPPED]
    )
