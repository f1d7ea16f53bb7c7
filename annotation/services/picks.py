"""Hands ads to the people who tag. The worker chooses them ahead of time; here they are only claimed."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotation.models import Attribute, Corpus, Pick, all_amendments, all_taggings
from annotation.selectors.queue import draw, open_picks, second_opinions_for, waiting
from annotation.services import jobs

#: The ad on the screen and those after it, which the page has ready.
IN_HAND = 4
_ABANDONED_AFTER = timedelta(minutes=30)


def hand(corpus: Corpus, user: User) -> list[Pick]:
    """The person's next ads, in order. They stay theirs, so that they resume where they stopped."""
    own = open_picks(corpus).filter(person=user)
    if own.count() < IN_HAND:
        _claim(corpus, user)
    picks = own.select_related("ad__suggestion").order_by(F("taken_at").asc(nulls_first=True), "pk")
    return list(
        picks.prefetch_related(all_taggings("ad__taggings"), all_amendments("ad__amendments"))[: 2 * IN_HAND]
    )


@transaction.atomic
def seek(corpus: Corpus, user: User, attribute: Attribute | None) -> None:
    """For everyone, since all draw from one queue."""
    corpus.lock()
    corpus.sought = attribute
    corpus.save(update_fields=["sought"])
    jobs.start(corpus, user, jobs.RETRAIN)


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
