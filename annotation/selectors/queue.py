"""The ads that wait to be tagged."""

import random

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Ad, AdQuerySet, Corpus, Pick, State, Tagging
from annotation.selectors.loading import Most, fitting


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
    return _loaded(_drawn(ads, count))


def draw_within(ads: AdQuerySet, most: Most) -> list[Ad]:
    return _loaded(fitting(_drawn(ads, most.ads), most.characters))


def _drawn(ads: AdQuerySet, count: int) -> list[int]:
    """A random sample that needs no scan: the ads after a random point in the order of digests."""
    point = random.getrandbits(63)
    ids = ads.order_by("digest").values_list("pk", flat=True)
    drawn = list(ids.filter(digest__gte=point)[:count])
    return drawn + list(ids.filter(digest__lt=point)[: count - len(drawn)])


def _loaded(ids: list[int]) -> list[Ad]:
    ads = Ad.objects.only("text", "extras").in_bulk(ids)
    return [ads[pk] for pk in ids if pk in ads]
