"""What several people's taggings of one ad add up to."""

from collections.abc import Iterator, Sequence

from django.contrib.auth.models import User
from django.db.models import Count, Max

from annotation.models import DECIDED, Ad, Corpus, State, Tagging
from annotation.selectors.schema import Schema


def live_taggings(corpus: Corpus, ad: Ad) -> list[Tagging]:
    """Those that have a say, the oldest first.

    Of the files that are present only the first gives its tags, and only until the person who added it tags
    the ad themselves. It gives none to an ad that someone had worked on before.
    """
    by_hand = [each for each in ad.all_taggings if not each.file_id]
    of_files = [each for each in ad.all_taggings if each.file_id and each.file_id in corpus.file_ids]
    first = min(of_files, key=lambda each: each.pk, default=None)
    if first and not any(_takes_the_place_of(each, first) for each in by_hand):
        by_hand.append(first)
    return sorted(by_hand, key=lambda each: each.saved_at)


def _takes_the_place_of(by_hand: Tagging, of_file: Tagging) -> bool:
    if by_hand.pk < of_file.pk:
        return by_hand.state != State.SKIPPED
    return by_hand.person_id == of_file.person_id and not by_hand.review


def independent_taggings(corpus: Corpus, most: int) -> Iterator[tuple[Ad, list[Tagging]]]:
    """The ads that several people finished without sight of each other's tags, those saved last first."""
    finished = Tagging.objects.filter(
        ad__in=corpus.ads.exclude(state=State.NEW), review=False, state__in=DECIDED
    )
    people = finished.values("ad").annotate(count=Count("person", distinct=True), last=Max("saved_at"))
    ids = [each["ad"] for each in people.filter(count__gt=1).order_by("-last")[:most]]
    for ad in Ad.objects.with_taggings().filter(pk__in=ids).order_by("pk"):
        taggings = [each for each in live_taggings(corpus, ad) if not each.review and each.state in DECIDED]
        if len(taggings) > 1:
            yield ad, taggings


def view_of(
    ad: Ad, taggings: Sequence[Tagging], user: User, *, overrules: bool
) -> tuple[Tagging | None, int]:
    """The tagging that a person works from, and the revision that their save must start from."""
    if overrules:
        return next((each for each in taggings if each.pk == ad.tagging_id), None), ad.revision
    own = next((each for each in reversed(taggings) if each.person_id == user.pk and not each.review), None)
    return own, own.revision if own else 0


def is_blind(taggings: Sequence[Tagging], user: User) -> bool:
    """A model that has learnt from a colleague's tags on this very ad would give them away."""
    return any(each.person_id != user.pk and each.state != State.SKIPPED for each in taggings)


def resolve(taggings: Sequence[Tagging], schema: Schema) -> tuple[Tagging | None, str]:
    """The tagging that gives the row, and the ad's state. A review overrules all that came before it."""
    last_review = max((place for place, each in enumerate(taggings) if each.review), default=0)
    counted = taggings[last_review:]
    if not counted:
        return None, State.NEW
    states = {each.state for each in counted}
    decided = [each for each in counted if each.state in DECIDED]
    # So that one person's flag or skip never takes another's tags out of the row.
    chosen = decided[0] if decided else max(reversed(counted), key=_weight)
    if State.RETURNED in states:
        return chosen, State.RETURNED
    if not decided:
        return chosen, State.FLAGGED if State.FLAGGED in states else State.SKIPPED
    agreed = all(schema.visible(each.own_spans) == schema.visible(chosen.own_spans) for each in decided)
    return chosen, chosen.state if agreed and State.FLAGGED not in states else State.DISPUTED


def _weight(tagging: Tagging) -> tuple[bool, bool]:
    return tagging.has_tags, tagging.state != State.SKIPPED
