"""Decisions on single spans: tagging across ads, and taking or dismissing a suspect."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from annotation.engine.types import overlap
from annotation.models import RELATION, Ad, Amendment, Attribute, Corpus
from annotation.selectors import suspects
from annotation.selectors.schema import Schema
from annotation.services import jobs
from annotation.services.saving import check_spans
from labelwright.errors import OutOfDate
from labelwright.projects import history, kinds
from labelwright.projects.models import HistoryEntry
from labelwright.relations import changes

#: The pages whose undo key takes these back.
ACROSS, SUSPECTS = "across", "suspects"


@transaction.atomic
def tag_across(
    corpus: Corpus, user: User, attribute: Attribute, meta: bool, places: Iterable[tuple[int, int, int]]
) -> int:
    """Each place is an ad's id, a start and an end. Returns how many were still untagged."""
    corpus.lock()
    schema, wanted = Schema(corpus), sorted(set(places))
    if not schema.current(attribute.pk):
        raise OutOfDate(_("“%s” has been removed meanwhile.") % attribute.name)
    ads = corpus.ads.with_spans().in_bulk({pk for pk, _start, _end in wanted})
    taken, made = {pk: list(ad.person_spans()) for pk, ad in ads.items()}, []
    for pk, start, end in (place for place in wanted if place[0] in ads):
        span = [start, end, attribute.pk, meta]
        check_spans([span], ads[pk].text, schema)
        there = [each for each in taken[pk] if overlap(each, span)]
        if not schema.visible(there):
            taken[pk].append(span)
            made += [_amendment(ads[pk], Amendment.Kind.CLEAR, hidden[:2]) for hidden in there]
            made.append(_amendment(ads[pk], Amendment.Kind.TAG, span))
    if tags := [each for each in made if each.kind == Amendment.Kind.TAG]:
        words = tags[0].ad.text[tags[0].start : tags[0].end][:60]
        values = {"count": len(tags), "words": words, "name": attribute.name}
        _record(corpus, user, made, TAG_ACROSS, values, ACROSS, needs=[attribute.thing])
    return len(tags)


@transaction.atomic
def settle(corpus: Corpus, user: User, ad_id: int, start: int, *, take: bool) -> None:
    """Takes the model's proposal, or keeps the tags for good. A suspect that is gone is left alone."""
    corpus.lock()
    schema = Schema(corpus)
    suspect = next(
        (s for s in suspects.standing(corpus, schema) if (s.ad.pk, s.start) == (ad_id, start)), None
    )
    if suspect is None:
        return
    ad, place = suspect.ad, [suspect.start, suspect.end]
    # Taking it is a ruling too, which another model must not reopen.
    made = [_amendment(ad, Amendment.Kind.KEEP, place)]
    if take:
        made += [_amendment(ad, Amendment.Kind.CLEAR, s[:2]) for s in ad.person_spans() if overlap(s, place)]
        made += [_amendment(ad, Amendment.Kind.TAG, suspect.proposed)] if suspect.proposed else []
    values = {"number": ad.number, "words": ad.text[suspect.start : suspect.end][:60]}
    needs = [Attribute(pk=each.attribute_id).thing for each in made if each.attribute_id]
    _record(
        corpus, user, made, TAKE if take else KEEP, values, SUSPECTS, changed=[f"ad/{ad.pk}"], needs=needs
    )


def _amendment(ad: Ad, kind: str, span: list[Any]) -> Amendment:
    return Amendment(
        ad=ad, kind=kind, **dict(zip(("start", "end", "attribute_id", "meta"), span, strict=False))
    )


def _record(
    corpus: Corpus,
    user: User,
    made: list[Amendment],
    kind: kinds.Kind,
    values: dict[str, Any],
    subject: str,
    **things: list[str],
) -> None:
    for each in made:
        each.person = user
    ids = [each.pk for each in Amendment.objects.bulk_create(made)]
    history.record(corpus.project, user, kind, values, {"amendments": ids}, subject, **things)
    changes.mark(corpus.project, RELATION, sorted({each.ad.row_id for each in made}))
    if kind != KEEP:
        jobs.relearn(corpus, user)


def _undo(entry: HistoryEntry) -> None:
    corpus = Corpus.of(entry.project)
    corpus.lock()
    made = Amendment.objects.filter(pk__in=entry.payload["amendments"])
    changes.mark(
        corpus.project,
        RELATION,
        sorted(set(made.values_list(Coalesce("ad__first_number", "ad__number"), flat=True))),
    )
    made.delete()
    if entry.kind != KEEP.key:
        jobs.relearn(corpus, entry.user)


def _words(values: dict[str, Any]) -> str:
    return (
        ngettext(
            "Tagged “%(words)s” as “%(name)s” in %(count)d place",
            "Tagged “%(words)s” as “%(name)s” in %(count)d places",
            values["count"],
        )
        % values
    )


TAG_ACROSS = kinds.register(kinds.Kind("annotation.across", gettext_lazy("Tags"), _words, _undo))
TAKE = kinds.register(
    kinds.Kind(
        "annotation.take",
        gettext_lazy("Suspects"),
        gettext_lazy("Ad %(number)d: took the model’s word on “%(words)s”"),
        _undo,
    )
)
KEEP = kinds.register(
    kinds.Kind(
        "annotation.keep",
        gettext_lazy("Suspects"),
        gettext_lazy("Ad %(number)d: “%(words)s” is right as it is"),
        _undo,
    )
)
