"""The ads that wait to be tagged."""

import random

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Ad, AdQuerySet, Corpus, Pick, State, Tagging


def open_picks(corpus: Corpus) -> QuerySet[Pick]:
    return corpus.picks.filter(corpus.present("ad__number"))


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
    ads = ads.order_by("digest").only("text", "extras")
    drawn = list(ads.filter(digest__gte=point)[:count])
    return drawn + list(ads.filter(digest__lt=point)[: count - len(drawn)])
