"""What several people's taggings of one ad add up to."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Max, Q

from annotation.engine.types import Example
from annotation.models import DECIDED, Ad, Corpus, State, Tagging
from annotation.selectors.loading import Most, fitting
from annotation.selectors.schema import Schema

MOST_COMPARED = Most(300, 300_000)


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


def first_answers(corpus: Corpus, schema: Schema, most: Most) -> dict[str, dict[str, Example]]:
    """For each text that several people finished, what each said before any correction."""
    finished = Tagging.objects.filter(
        Q(state__in=DECIDED) | Q(first_answer__isnull=False),
        ad__in=corpus.ads.exclude(state=State.NEW),
        review=False,
    )
    people = finished.values("ad").annotate(count=Count("person", distinct=True), last=Max("saved_at"))
    ids = [each["ad"] for each in people.filter(count__gt=1).order_by("-last")[: most.ads]]
    found: dict[str, dict[str, Example]] = {}
    for ad in Ad.objects.with_taggings().filter(pk__in=fitting(ids, most.characters)).order_by("pk"):
        answers = {
            str(each.person_id): schema.example(ad.text, **(each.first_answer or answer_of(each)))
            for each in live_taggings(corpus, ad)
            if not each.review and (each.first_answer or each.state in DECIDED)
        }
        if len(answers) > 1:
            found[ad.text] = found.get(ad.text, {}) | answers
    return found


def answer_of(tagging: Tagging) -> dict[str, Any]:
    return {"spans": tagging.own_spans, "checklist_id": tagging.checklist_id}


def state_of(tagging: Tagging, taggings: Sequence[Tagging]) -> str:
    """An ad that was sent back no longer waits for its tagger once an analyst has settled it."""
    if tagging.state == State.RETURNED and any(t.review and t.saved_at > tagging.saved_at for t in taggings):
        return State.TAGGED if tagging.own_spans else State.EMPTY
    return tagging.state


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


def resolve(ad: Ad, taggings: Sequence[Tagging], schema: Schema) -> tuple[Tagging | None, str]:
    """The tagging that gives the row, and the ad's state. A review overrules all that came before it."""
    last_review = max((place for place, each in enumerate(taggings) if each.review), default=0)
    counted = taggings[last_review:]
    if not counted:
        return None, State.NEW
    states = {each.state for each in counted}
    decided = [each for each in counted if each.state in DECIDED]
    # So that one person's flag or skip never takes another's tags out of the row.
    chosen = max(reversed(counted), key=_weight)
    if decided:
        chosen = (
            min(decided, key=lambda each: len(schema.unchecked(each.checklist_id)))
            if decided[1:]
            else decided[0]
        )
    if State.RETURNED in states:
        return chosen, State.RETURNED
    if not decided:
        return chosen, State.FLAGGED if State.FLAGGED in states else State.SKIPPED
    agreed = all(_agree(ad, each, chosen, schema) for each in decided if each != chosen)
    return chosen, chosen.state if agreed and State.FLAGGED not in states else State.DISPUTED


def _agree(ad: Ad, one: Tagging, other: Tagging, schema: Schema) -> bool:
    """On the attributes that both looked for."""
    unchecked = {each.pk for tagging in (one, other) for each in schema.unchecked(tagging.checklist_id)}
    ours, theirs = (
        [s for s in schema.visible(ad.amended(each)) if s[2] not in unchecked] for each in (one, other)
    )
    return ours == theirs


def _weight(tagging: Tagging) -> tuple[bool, bool]:
    return tagging.has_tags, tagging.state != State.SKIPPED
