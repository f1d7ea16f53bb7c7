"""The one place that sets an ad's state, the tagging that gives its row, and its place in the queue."""

from collections.abc import Sequence

from annotation.models import RELATION, Ad, Corpus, Pick, State, Tagging
from annotation.selectors.loading import in_slices
from annotation.selectors.schema import Schema
from annotation.selectors.taggings import live_taggings, resolve
from labelwright.relations import changes


def update(corpus: Corpus, ad: Ad, schema: Schema, revision: int) -> None:
    """After a change to `ad.all_taggings`. `corpus` is locked, and the ad was read `with_taggings`."""
    taggings = live_taggings(corpus, ad)
    (ad.tagging, ad.state), ad.revision = resolve(ad, taggings, schema), revision
    ad.save(update_fields=["tagging", "state", "revision"])
    changes.mark(corpus.project, RELATION, [ad.row_id])
    _update_pick(corpus, ad, taggings)


def update_many(corpus: Corpus, ad_ids: Sequence[int]) -> None:
    """After a file that gave these ads tags came or went."""
    schema = Schema(corpus)
    for some in in_slices(ad_ids):
        changed = []
        for ad in Ad.objects.with_taggings().filter(pk__in=some):
            taggings, before = live_taggings(corpus, ad), (ad.tagging_id, ad.state)
            ad.tagging, ad.state = resolve(ad, taggings, schema)
            if (ad.tagging_id, ad.state) != before:
                # So that a save from a tab that shows the ad as it was is a conflict.
                ad.revision = (ad.revision + 1) % 2**31
                changed.append(ad)
                _update_pick(corpus, ad, taggings)
        Ad.objects.bulk_update(changed, ["tagging", "state", "revision"], batch_size=100)
        changes.mark(corpus.project, RELATION, [ad.row_id for ad in changed])


def _update_pick(corpus: Corpus, ad: Ad, taggings: Sequence[Tagging]) -> None:
    pick = getattr(ad, "pick", None)
    wanted = None
    if ad.state == State.RETURNED:
        person = next(each.person_id for each in reversed(taggings) if each.state == State.RETURNED)
        wanted = Pick(corpus=corpus, ad=ad, kind=Pick.Kind.RETURNED, person_id=person)
    elif _wants_second_opinion(corpus, ad, taggings):
        if pick and pick.kind == Pick.Kind.SECOND and all(t.person_id != pick.person_id for t in taggings):
            return
        wanted = Pick(corpus=corpus, ad=ad, kind=Pick.Kind.SECOND)
    if pick:
        pick.delete()
    if wanted:
        wanted.save()


def _wants_second_opinion(corpus: Corpus, ad: Ad, taggings: Sequence[Tagging]) -> bool:
    """The text's hash decides which ads are tagged twice, so that nobody can tell beforehand."""
    answers = [each for each in taggings if each.state != State.SKIPPED]
    tagged_once_here = len(answers) == 1 and not answers[0].review and answers[0].file_id is None
    return ad.is_decided and tagged_once_here and ad.digest % 100 < corpus.double_percent
