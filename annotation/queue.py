"""Hands ads to the people who tag. The worker chooses them ahead of time; here they are only claimed."""

import random
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.models import Ad, AdQuerySet, Corpus, Pick, State

#: The ad on the screen and those after it, which the page has ready.
IN_HAND = 4
_ABANDONED_AFTER = timedelta(minutes=30)


def hand(corpus: Corpus, user: User) -> list[Pick]:
    """The person's next ads, in order. They stay theirs, so that they resume where they stopped."""
    own = open_picks(corpus).filter(person=user).order_by("pk")
    if own.count() < IN_HAND:
        _claim(corpus, user)
    return list(own.select_related("ad__prediction").defer("ad__folded_text"))


def open_picks(corpus: Corpus) -> QuerySet[Pick]:
    return corpus.picks.filter(ad__tagging=None, ad__number__lte=corpus.size)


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
    picks, now = open_picks(corpus).order_by("pk"), timezone.now()
    wanted = IN_HAND - corpus.picks.filter(person=user).update(held_since=now)

    def take(free: QuerySet[Pick]) -> int:
        chosen = list(free.values_list("pk", flat=True)[: max(wanted, 0)])
        return Pick.objects.filter(pk__in=chosen).update(person=user, held_since=now)

    wanted -= take(picks.filter(person=None))
    if wanted > 0:  # The worker is behind, or there is none.
        drawn = draw(waiting(corpus), wanted)
        fresh = [Pick(corpus=corpus, ad=ad, random=True, person=user, held_since=now) for ad in drawn]
        wanted -= len(Pick.objects.bulk_create(fresh))
        take(picks.filter(held_since__lt=now - _ABANDONED_AFTER))
