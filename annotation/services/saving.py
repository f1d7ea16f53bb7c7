"""Saves what a person made of an ad, and undoes it."""

import secrets
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.models import DECIDED, Ad, Corpus, State, TaggedSpan, Tagging
from annotation.selectors.ads import find_ad
from annotation.selectors.schema import Schema, overlap
from annotation.selectors.taggings import live_taggings, view_of
from annotation.services import ad_state, jobs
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
    #: The person saw the tags that count, and not only their own. Only analysts may.
    overrules: bool = False


@transaction.atomic
def save(corpus: Corpus, user: User, ad_id: int, decision: Decision) -> None:
    """Sending one decision twice saves it once. Raises Conflict."""
    corpus.lock()
    ad, schema = find_ad(corpus, ad_id), Schema(corpus)
    taggings = live_taggings(corpus, ad)
    seen, revision = view_of(ad, taggings, user, overrules=decision.overrules)
    if revision == decision.revision:
        return
    _check(decision, ad, schema)
    if revision != decision.base and not (seen and _agrees(decision, seen, schema)):
        raise Conflict(_("Ad %d was saved elsewhere in the meantime.") % ad.number)
    content = {
        "state": decision.state,
        "note": decision.note,
        "random": any(each.random for each in taggings) or corpus.picks.filter(ad=ad, random=True).exists(),
        "batch_id": None,
        "revision": decision.revision,
        "spans": _with_what_was_hidden(decision.spans, seen.stored_spans() if seen else [], schema),
    }
    review = decision.overrules and any(each.person_id != user.pk for each in taggings)
    own = next((t for t in ad.taggings.all() if (t.person_id, t.review) == (user.pk, review)), None)
    summary = _("Reviewed ad %(number)d: %(state)s") if review else _("Ad %(number)d: %(state)s")
    summary %= {"number": ad.number, "state": State(decision.state).label.lower()}
    _change(corpus, user, ad, own or Tagging(ad=ad, person=user, review=review), content, summary, schema)


@transaction.atomic
def send_back(corpus: Corpus, user: User, tagging: Tagging, note: str) -> None:
    """The ad goes to the front of its tagger's queue, and out of training until they save it again."""
    corpus.lock()
    ad = find_ad(corpus, tagging.ad_id)
    if ad.state == State.RETURNED:
        raise LabelwrightError(_("Ad %d has been sent back already.") % ad.number)
    tagging = ad.taggings.select_related("person").get(pk=tagging.pk)
    if tagging.review:
        raise LabelwrightError(_("A review cannot be sent back. Edit the ad instead."))
    if not (tagging.person.is_active and corpus.project.memberships.filter(user=tagging.person).exists()):
        raise LabelwrightError(_("%s no longer works on this project.") % tagging.person.username)
    # Their revision stays, so that a save from a tab that still shows the ad is no conflict.
    content = {"state": State.RETURNED, "note": note, "spans": tagging.stored_spans()}
    summary = _("Sent ad %(number)d back to %(name)s") % {
        "number": ad.number,
        "name": tagging.person.username,
    }
    _change(corpus, user, ad, tagging, content, summary, Schema(corpus))


def undo(entry: HistoryEntry) -> None:
    corpus = Corpus.of(entry.project)
    corpus.lock()
    ad, before, schema = find_ad(corpus, entry.payload["ad"]), entry.payload["before"], Schema(corpus)
    if ad.revision != entry.payload["after"]:
        raise history.CannotUndo(_("Ad %d has been saved again since. Undo that first.") % ad.number)
    tagging = ad.taggings.get(pk=entry.payload["tagging"])
    if before["content"]:
        _write(tagging, before["content"], schema)
    else:
        Ad.objects.filter(pk=ad.pk).update(tagging=None, state=State.NEW)
        tagging.delete()
    ad_state.settle(corpus, ad, schema, before["revision"])
    jobs.relearn(corpus, entry.user)


def new_revision() -> int:
    return secrets.randbelow(2**31 - 2) + 2


def _change(
    corpus: Corpus,
    user: User,
    ad: Ad,
    tagging: Tagging,
    content: dict[str, Any],
    summary: str,
    schema: Schema,
) -> None:
    before = {"revision": ad.revision, "content": _snapshot(tagging) if tagging.pk else None}
    taught = ad.is_decided or content["state"] in DECIDED
    _write(tagging, content | {"saved_at": timezone.now()}, schema)
    ad_state.settle(corpus, ad, schema, content.get("revision") or new_revision())
    if taught:
        jobs.relearn_when_due(corpus, user)
    payload = {"ad": ad.pk, "tagging": tagging.pk, "before": before, "after": ad.revision}
    history.record(corpus.project, user, SAVE, summary, payload)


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


def _check(decision: Decision, ad: Ad, schema: Schema) -> None:
    check_spans(decision.spans, ad.text, schema)
    if decision.state == State.TAGGED and not decision.spans:
        raise LabelwrightError(_("Nothing is tagged. If that is right, choose “Nothing to tag”."))
    if decision.state == State.EMPTY and decision.spans:
        raise LabelwrightError(_("An ad with tags cannot be marked “Nothing to tag”."))


def _agrees(decision: Decision, saved: Tagging, schema: Schema) -> bool:
    there = saved.state, saved.note, schema.visible(saved.stored_spans())
    return there == (decision.state, decision.note, schema.visible(decision.spans))


def _with_what_was_hidden(spans: list[list[Any]], stored: list[list[Any]], schema: Schema) -> list[list[Any]]:
    """Keeps what the person could not see: spans of removed attributes, and what a merged span once was."""
    unmerged = {tuple(seen): span for span in stored for seen in schema.visible([span])}
    hidden = [span for span in stored if not schema.current(span[2])]
    free = [span for span in hidden if not any(overlap(span, other) for other in spans)]
    return sorted([unmerged.get(tuple(span), span) for span in spans] + free)


def _snapshot(tagging: Tagging) -> dict[str, Any]:
    content = {
        field: getattr(tagging, field) for field in ("state", "note", "random", "batch_id", "revision")
    }
    return content | {"spans": tagging.stored_spans(), "saved_at": tagging.saved_at.isoformat()}


def _write(tagging: Tagging, content: dict[str, Any], schema: Schema) -> None:
    for field in content.keys() - {"spans"}:
        setattr(tagging, field, content[field])
    tagging.values = schema.filter_values(tagging.ad.text, content["spans"])
    if tagging.pk:
        tagging.spans.all().delete()
    tagging.save()
    TaggedSpan.objects.bulk_create(span_rows(tagging, content["spans"]))


def span_rows(tagging: Tagging, spans: list[list[Any]]) -> list[TaggedSpan]:
    return [TaggedSpan(tagging=tagging, start=s[0], end=s[1], attribute_id=s[2], meta=s[3]) for s in spans]
