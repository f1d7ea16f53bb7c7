"""Hands ads to the people who tag. The worker chooses them ahead of time; here they are only claimed."""

import random
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.models import Ad, AdQuerySet, Corpus, Pick, State, Tagging

#: The ad on the screen and those after it, which the page has ready.
IN_HAND = 4
_ABANDONED_AFTER = timedelta(minutes=30)


def hand(corpus: Corpus, user: User) -> list[Pick]:
    """The person's next ads, in order. They stay theirs, so that they resume where they stopped."""
    own = open_picks(corpus).filter(person=user)
    if own.count() < IN_HAND:
        _claim(corpus, user)
    picks = (
        own.select_related("ad__prediction")
        .defer("ad__folded_text")
        .order_by(F("taken_at").asc(nulls_first=True), "pk")
    )
    return list(picks.prefetch_related("ad__taggings__spans", "ad__taggings__person")[: 2 * IN_HAND])


def open_picks(corpus: Corpus) -> QuerySet[Pick]:
    return corpus.picks.exclude(ad__batch__in=corpus.removed_batches)


def second_opinions_for(corpus: Corpus, user: User) -> QuerySet[Pick]:
    seen = Tagging.objects.filter(ad=OuterRef("ad"), person=user)
    return open_picks(corpus).filter(~Exists(seen), kind=Pick.Kind.SECOND)


def waiting(corpus: Corpus) -> AdQuerySet:
    """The ads that are still to be tagged and that nobody holds."""
    held = corpus.picks.exclude(person=None).values("ad")
    return corpus.ads.filter(state=State.NEW, duplicate=False).exclude(pk__in=held)


def draw(ads: AdQuerySet, count: int) -> list[Ad]:
    """A random sample that needs no scan: the ads after a random point in the order of digests."""
    point = random.getrandbits(63)
    ads = ads.order_by("digest").only("text")
    drawn = list(ads.filter(digest__gte=point)[:count])
    return drawn + list(ads.filter(digest__lt=point)[: count - len(drawn)])


@transaction.atomic
def _claim(corpus: Corpus, user: User) -> None:
    corpus.lock()
    now, own = timezone.now(), open_picks(corpus).filter(person=user)
    wanted = IN_HAND - own.update(held_since=now)
    firsts, seconds = open_picks(corpus).filter(kind=Pick.Kind.FIRST), second_opinions_for(corpus, user)
    abandoned = Q(held_since__lt=now - _ABANDONED_AFTER)

    def take(free: QuerySet[Pick]) -> int:
        chosen = list(free.order_by("pk").values_list("pk", flat=True)[: max(wanted, 0)])
        return Pick.objects.filter(pk__in=chosen).update(person=user, held_since=now, taken_at=now)

    wanted -= take(seconds.filter(Q(person=None) | abandoned))
    wanted -= take(firsts.filter(person=None))
    if wanted > 0:  # The worker is behind, or there is none.
        held = {"person": user, "held_since": now, "taken_at": now}
        drawn = [Pick(corpus=corpus, ad=ad, random=True, **held) for ad in draw(waiting(corpus), wanted)]
        wanted -= len(Pick.objects.bulk_create(drawn))
        take(firsts.filter(abandoned))
