"""Saves what a person made of an ad, and undoes it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from annotation import jobs
from annotation.models import DECIDED, Ad, Corpus, Pick, State, TaggedSpan, Tagging
from annotation.schema import Schema, StoredSpan
from labelwright.errors import LabelwrightError
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry

SAVE = "annotation.save"


class Conflict(LabelwrightError):
    """The ad was saved from somewhere else after this person loaded it."""


@dataclass(frozen=True)
class Decision:
    state: str
    spans: list[list[Any]]
    note: str
    #: The revision that the person started from, and the one that this save makes.
    base: int
    revision: int


@transaction.atomic
def save(corpus: Corpus, user: User, ad_id: int, decision: Decision) -> None:
    """Sending one decision twice saves it once. Raises Conflict."""
    corpus.lock()
    ad, schema = find_ad(corpus, ad_id), Schema(corpus)
    if ad.revision == decision.revision:
        return
    _check(decision, ad, schema)
    if ad.revision != decision.base and not _agrees(decision, ad, schema):
        raise Conflict(_("Ad %d was saved elsewhere in the meantime.") % ad.number)
    own = ad.taggings.filter(person=user).first()
    before = {"tagging": ad.tagging_id, "revision": ad.revision, "own": own and _snapshot(own)}
    pick = Pick.objects.filter(ad=ad).first()
    content = {
        "state": decision.state,
        "note": decision.note,
        "random": pick.random if pick else bool(ad.tagging and ad.tagging.random),
        "batch_id": None,
        "spans": _with_what_was_hidden(decision.spans, ad.person_spans(), schema),
    }
    if ad.is_decided or decision.state in DECIDED:
        jobs.relearn(corpus, user)
    _point(ad, _write(own or Tagging(ad=ad, person=user), ad, content, schema), decision.revision)
    if pick:
        pick.delete()
    summary = _("Ad %(number)d: %(state)s") % {
        "number": ad.number,
        "state": State(decision.state).label.lower(),
    }
    history.record(corpus.project, user, SAVE, summary, {"ad": ad.pk, "before": before, "after": ad.revision})


def undo(entry: HistoryEntry) -> None:
    corpus = Corpus.of(entry.project)
    corpus.lock()
    ad, before = find_ad(corpus, entry.payload["ad"]), entry.payload["before"]
    if ad.revision != entry.payload["after"]:
        raise history.CannotUndo(_("Ad %d has been saved again since. Undo that first.") % ad.number)
    own = ad.taggings.get(person=entry.user)
    if before["own"]:
        _write(own, ad, before["own"], Schema(corpus))
    _point(ad, ad.taggings.filter(pk=before["tagging"]).first(), before["revision"])
    if not before["own"]:
        own.delete()
    jobs.relearn(corpus, entry.user)


def find_ad(corpus: Corpus, ad_id: int) -> Ad:
    ad = corpus.ads.with_spans().filter(pk=ad_id).first()
    if ad is None:
        raise LabelwrightError(_("That ad is no longer in this project."))
    return ad


def check_spans(spans: list[list[Any]], text: str, schema: Schema) -> None:
    """`spans` are sorted."""
    for start, end, attribute_id, _meta in spans:
        if not 0 <= start < end <= len(text):
            message = _("The span (%(start)d, %(end)d) lies outside the ad, which has %(length)d characters.")
            raise LabelwrightError(message % {"start": start, "end": end, "length": len(text)})
        if attribute_id not in schema.known:
            raise LabelwrightError(_("A span has an attribute that this project does not."))
    if any(overlap(one, other) for one, other in pairwise(spans)):
        raise LabelwrightError(_("Two spans overlap. A word can have only one tag."))


def overlap(one: StoredSpan, other: StoredSpan) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _check(decision: Decision, ad: Ad, schema: Schema) -> None:
    check_spans(decision.spans, ad.text, schema)
    if decision.state == State.TAGGED and not decision.spans:
        raise LabelwrightError(_("Nothing is tagged. If that is right, choose “Nothing to tag”."))
    if decision.state == State.EMPTY and decision.spans:
        raise LabelwrightError(_("An ad with tags cannot be marked “Nothing to tag”."))


def _agrees(decision: Decision, ad: Ad, schema: Schema) -> bool:
    saved = ad.state, ad.tagging.note if ad.tagging else "", schema.visible(ad.person_spans())
    return saved == (decision.state, decision.note, schema.visible(decision.spans))


def _with_what_was_hidden(spans: list[list[Any]], stored: list[list[Any]], schema: Schema) -> list[list[Any]]:
    """Keeps what the person could not see: spans of removed attributes, and what a merged span once was."""
    origins = {tuple(seen): span for span in stored for seen in schema.visible([span])}
    hidden = [span for span in stored if not schema.current(span[2])]
    free = [span for span in hidden if not any(overlap(span, other) for other in spans)]
    return sorted([origins.get(tuple(span), span) for span in spans] + free)


def _snapshot(tagging: Tagging) -> dict[str, Any]:
    content = {field: getattr(tagging, field) for field in ("state", "note", "random", "batch_id")}
    return content | {"spans": [span.as_list() for span in tagging.spans.all()]}


def _write(tagging: Tagging, ad: Ad, content: dict[str, Any], schema: Schema) -> Tagging:
    for field in content.keys() - {"spans"}:
        setattr(tagging, field, content[field])
    tagging.values = schema.filter_values(ad.text, content["spans"])
    if tagging.pk:
        tagging.spans.all().delete()
    tagging.save()
    TaggedSpan.objects.bulk_create(span_rows(tagging, content["spans"]))
    return tagging


def span_rows(tagging: Tagging, spans: list[list[Any]]) -> list[TaggedSpan]:
    return [TaggedSpan(tagging=tagging, start=s[0], end=s[1], attribute_id=s[2], meta=s[3]) for s in spans]


def _point(ad: Ad, tagging: Tagging | None, revision: int) -> None:
    ad.tagging, ad.state, ad.revision = tagging, tagging.state if tagging else State.NEW, revision
    ad.save(update_fields=["tagging", "state", "revision"])
