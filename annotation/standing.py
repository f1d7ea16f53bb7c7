"""What several people's taggings of one ad add up to, and who is to look at it next."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotation.models import DECIDED, Ad, Corpus, Pick, State, Tagging
from annotation.schema import Schema

_ADS_A_QUERY = 500


def live_taggings(corpus: Corpus, ad: Ad) -> list[Tagging]:
    """The oldest first, without those of a file in the bin."""
    taggings = [each for each in ad.taggings.all() if each.batch_id not in corpus.removed_batches]
    return sorted(taggings, key=lambda each: each.saved_at)


def opinions(corpus: Corpus) -> QuerySet[Tagging]:
    """The finished taggings that were made without sight of a colleague's."""
    taggings = Tagging.objects.filter(
        ad__in=corpus.ads.exclude(state=State.NEW), review=False, state__in=DECIDED
    )
    return taggings.exclude(batch__in=corpus.removed_batches)


def view_of(
    ad: Ad, taggings: Sequence[Tagging], user: User, *, overrules: bool
) -> tuple[Tagging | None, int]:
    """The tagging that a person works from, and the revision that their save must start from."""
    if overrules:
        return next((each for each in taggings if each.pk == ad.tagging_id), None), ad.revision
    own = next((each for each in taggings if each.person_id == user.pk and not each.review), None)
    return own, own.revision if own else 0


def resolve(taggings: Sequence[Tagging], schema: Schema) -> tuple[Tagging | None, str]:
    """The tagging that counts, and the ad's state. A review overrules all that came before it."""
    last_review = max((place for place, each in enumerate(taggings) if each.review), default=0)
    standing = taggings[last_review:]
    returned, decided, flagged = (
        [each for each in standing if each.state in states]
        for states in ([State.RETURNED], DECIDED, [State.FLAGGED])
    )
    if returned:
        return returned[0], State.RETURNED
    if decided:
        first, *others = (schema.visible(each.stored_spans()) for each in decided)
        agreed = not flagged and all(other == first for other in others)
        return decided[0], decided[0].state if agreed else State.DISPUTED
    if undecided := flagged or standing:
        return undecided[-1], undecided[-1].state
    return None, State.NEW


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
