"""What several people's taggings of one ad add up to."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotation.models import DECIDED, Ad, Corpus, State, Tagging
from annotation.selectors.schema import Schema


def live_taggings(corpus: Corpus, ad: Ad) -> list[Tagging]:
    """The oldest first, without those of a file in the bin."""
    taggings = [each for each in ad.taggings.all() if each.batch_id not in corpus.removed_batches]
    return sorted(taggings, key=lambda each: each.saved_at)


def independent_taggings(corpus: Corpus) -> QuerySet[Tagging]:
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
    counted = taggings[last_review:]
    returned, decided, flagged = (
        [each for each in counted if each.state in states]
        for states in ([State.RETURNED], DECIDED, [State.FLAGGED])
    )
    if returned:
        return returned[0], State.RETURNED
    if decided:
        first, *others = (schema.visible(each.stored_spans()) for each in decided)
        agreed = not flagged and all(other == first for other in others)
        return decided[0], decided[0].state if agreed else State.DISPUTED
    if undecided := flagged or counted:
        return undecided[-1], undecided[-1].state
    return None, State.NEW
