"""Keeps an ad's state, and its place in the queue, in line with its taggings."""

from collections.abc import Sequence

from annotation.models import Ad, Corpus, Pick, State, Tagging
from annotation.selectors.schema import Schema
from annotation.selectors.taggings import live_taggings, resolve

_ADS_A_QUERY = 500


def settle(corpus: Corpus, ad: Ad, schema: Schema, revision: int) -> None:
    """Brings an ad, and its place in the queue, in line with its taggings."""
    ad.refresh_from_db(fields=["taggings"])
    taggings = live_taggings(corpus, ad)
    (ad.tagging, ad.state), ad.revision = resolve(taggings, schema), revision
    ad.save(update_fields=["tagging", "state", "revision"])
    picks = Pick.objects.filter(ad=ad)
    if ad.tagging and ad.state == State.RETURNED:
        picks.delete()
        Pick.objects.create(corpus=corpus, ad=ad, kind=Pick.Kind.RETURNED, person_id=ad.tagging.person_id)
    elif _wants_second_opinion(corpus, ad, taggings):
        picks.exclude(kind=Pick.Kind.SECOND).delete()
        picks.filter(person__in=[each.person_id for each in taggings]).delete()
        Pick.objects.get_or_create(corpus=corpus, ad=ad, kind=Pick.Kind.SECOND)
    else:
        picks.delete()


def resolve_ads_tagged_by(corpus: Corpus, batch_id: int) -> None:
    """The other files' ads to which this one gave tags, after it went to the bin or came back."""
    schema = Schema(corpus)
    ids = list(
        Tagging.objects.filter(batch=batch_id).exclude(ad__batch=batch_id).values_list("ad", flat=True)
    )
    for start in range(0, len(ids), _ADS_A_QUERY):
        some = Ad.objects.filter(pk__in=ids[start : start + _ADS_A_QUERY])
        ads = list(some.only("pk").prefetch_related("taggings__spans"))
        for ad in ads:
            ad.tagging, ad.state = resolve(live_taggings(corpus, ad), schema)
        Ad.objects.bulk_update(ads, ["tagging", "state"])
        Pick.objects.filter(ad__in=ads).delete()


def _wants_second_opinion(corpus: Corpus, ad: Ad, taggings: Sequence[Tagging]) -> bool:
    """The text's hash decides which ads are tagged twice, so that nobody can tell beforehand."""
    answers = [each for each in taggings if each.state != State.SKIPPED]
    tagged_once_here = len(answers) == 1 and not answers[0].review and answers[0].batch_id is None
    return ad.is_decided and tagged_once_here and ad.digest % 100 < corpus.double_percent
