"""Saves what a person made of an ad, and undoes it."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.dateparse import parse_datetime
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.engine.types import StoredSpan, overlap, with_suggestions
from annotation.models import DECIDED, Ad, Corpus, State, TaggedSpan, Tagging
from annotation.selectors.ads import find_ad
from annotation.selectors.schema import Schema
from annotation.selectors.taggings import answer_of, is_blind, live_taggings, view_of
from annotation.services import ad_state, jobs
from annotation.services.checklists import checklist_id
from labelwright.errors import LabelwrightError
from labelwright.projects import history, kinds
from labelwright.projects.models import HistoryEntry

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

_FIELDS = (
    "state",
    "note",
    "random",
    "revision",
    "suggestions",
    "checklist_id",
    "amendments_seen",
    "first_answer",
)


class Conflict(LabelwrightError):
    """The ad was saved from somewhere else after this person loaded it."""


@dataclass(frozen=True)
class Decision:
    state: str
    #: The person's own. None, with a flag or a skip, leaves them as they are.
    spans: list[StoredSpan] | None
    note: str
    #: The revision that the person started from, and the one that this save makes.
    base: int
    revision: int
    #: The person saw the tags that count, and not only their own. Only analysts may.
    overrules: bool = False
    #: With a flag or a skip, the suggestions that were left on the screen. None leaves them as they are.
    suggestions: list[StoredSpan] | None = None
    #: The ids of the attributes that the person looked for. None is all that there are.
    checked: list[int] | None = None
    #: The last of the ad's amendments that the person had before them. None is the last that there is.
    amendments: int | None = None


@transaction.atomic
def save(corpus: Corpus, user: User, ad_id: int, decision: Decision) -> None:
    """Sending one decision twice saves it once. Raises Conflict."""
    corpus.lock()
    _save(corpus, user, find_ad(corpus, ad_id), decision, Schema(corpus))


def _save(corpus: Corpus, user: User, ad: Ad, decision: Decision, schema: Schema) -> None:
    taggings = live_taggings(corpus, ad)
    seen, revision = view_of(ad, taggings, user, overrules=decision.overrules)
    if revision == decision.revision:
        return
    _check(decision, ad, schema)
    blind = not decision.overrules and is_blind(taggings, user)
    content = _content(decision, seen, [] if blind else ad.model_spans(), schema)
    if revision != decision.base and not (seen and content.items() <= snapshot(seen).items()):
        raise Conflict(_("Ad %d was saved elsewhere in the meantime.") % ad.number)
    content["random"] = any(each.random for each in taggings) or (hasattr(ad, "pick") and ad.pick.random)
    content["revision"] = decision.revision
    if decision.spans is not None or decision.state in DECIDED:
        content["checklist_id"] = checklist_id(corpus, _checked(corpus, decision, seen, schema))
        in_view = (
            ad.last_amendment if decision.amendments is None else min(decision.amendments, ad.last_amendment)
        )
        content["amendments_seen"] = 0 if blind else in_view
    elif seen:
        content |= {"checklist_id": seen.checklist_id, "amendments_seen": seen.amendments_seen}
    review = decision.overrules and any(each.person_id != user.pk for each in taggings)
    mine = (each for each in ad.all_taggings if each.person_id == user.pk and not each.file_id)
    tagging = next((each for each in mine if each.review == review), None)
    tagging = tagging or Tagging(ad=ad, person=user, review=review)
    if seen and seen.file_id and not review:
        content["first_answer"] = seen.first_answer
    values = {"number": ad.number, "state": decision.state}
    change(corpus, user, ad, tagging, content, schema, REVIEW if review else SAVE, values)


def change(
    corpus: Corpus,
    user: User,
    ad: Ad,
    tagging: Tagging,
    content: dict[str, Any],
    schema: Schema,
    kind: kinds.Kind,
    values: dict[str, Any],
) -> None:
    """Every change by a person to a tagging goes through here. `corpus` is locked."""
    before = {"revision": ad.revision, "content": snapshot(tagging) if tagging.pk else None}
    was_decided = ad.is_decided
    if tagging.pk and tagging.state in DECIDED and not tagging.review and tagging.first_answer is None:
        others = is_blind([each for each in ad.all_taggings if not each.review], tagging.person)
        if others or content["state"] == State.RETURNED:
            tagging.first_answer = answer_of(tagging)
    tagging.saved_at = timezone.now()
    _write(ad, tagging, content)
    ad_state.update(corpus, ad, schema, content.get("revision") or new_revision())
    if was_decided or content["state"] in DECIDED:
        jobs.relearn_when_due(corpus, user)
    payload = {"ad": ad.pk, "tagging": tagging.pk, "before": before}
    needs = [schema.known[span[2]].thing for span in tagging.own_spans]
    history.record(corpus.project, user, kind, values, payload, changed=[f"ad/{ad.pk}"], needs=needs)


def undo(entry: HistoryEntry) -> None:
    corpus = Corpus.of(entry.project)
    corpus.lock()
    ad = Ad.objects.with_taggings().get(corpus=corpus, pk=entry.payload["ad"])
    before, schema = entry.payload["before"], Schema(corpus)
    tagging = next((each for each in ad.all_taggings if each.pk == entry.payload["tagging"]), None)
    if tagging is None:  # Release 0.1.0 deleted the tags of a file in the bin if another file brought some.
        raise history.CannotUndo(_("This change cannot be undone."))
    if content := before["content"]:
        _write(
            ad, tagging, {"first_answer": None} | content | {"saved_at": parse_datetime(content["saved_at"])}
        )
    else:
        ad.all_taggings.remove(tagging)
    ad_state.update(corpus, ad, schema, before["revision"])
    if not content:
        tagging.delete()
    jobs.relearn(corpus, entry.user)


def _words(text: "StrOrPromise") -> Callable[[dict[str, Any]], str]:
    return lambda values: str(text) % (values | {"state": State(values["state"]).label.lower()})


SAVE = kinds.register(
    kinds.Kind(
        "annotation.save", gettext_lazy("Tags"), _words(gettext_lazy("Ad %(number)d: %(state)s")), undo
    )
)
REVIEW = kinds.register(
    kinds.Kind(
        "annotation.review",
        gettext_lazy("Review"),
        _words(gettext_lazy("Reviewed ad %(number)d: %(state)s")),
        undo,
    )
)


def new_revision() -> int:
    return secrets.randbelow(2**31 - 2) + 2


def snapshot(tagging: Tagging) -> dict[str, Any]:
    content = {field: getattr(tagging, field) for field in _FIELDS}
    return content | {"spans": tagging.own_spans, "saved_at": tagging.saved_at.isoformat()}


def check_spans(spans: list[StoredSpan], text: str, schema: Schema) -> None:
    for start, end, attribute_id, *_rest in spans:
        if not 0 <= start < end <= len(text):
            message = _("The span (%(start)d, %(end)d) lies outside the ad, which has %(length)d characters.")
            raise LabelwrightError(message % {"start": start, "end": end, "length": len(text)})
        if attribute_id not in schema.known:
            raise LabelwrightError(_("A span has an attribute that this project does not."))
    if any(overlap(one, other) for one, other in pairwise(sorted(span[:2] for span in spans))):
        raise LabelwrightError(_("Two spans overlap. A word can have only one tag."))


def _check(decision: Decision, ad: Ad, schema: Schema) -> None:
    check_spans([*(decision.spans or []), *(decision.suggestions or [])], ad.text, schema)
    if decision.state == State.TAGGED and not decision.spans:
        raise LabelwrightError(_("Nothing is tagged. If that is right, choose “Nothing to tag”."))
    if decision.state == State.EMPTY and decision.spans:
        raise LabelwrightError(_("An ad with tags cannot be marked “Nothing to tag”."))


def _checked(corpus: Corpus, decision: Decision, seen: Tagging | None, schema: Schema) -> list[int]:
    """With the removed attributes that were looked for before, whose spans a save keeps too."""
    in_use = [each.pk for each in schema.attributes]
    checked = in_use if decision.checked is None else [pk for pk in decision.checked if pk in schema.known]
    if not seen or not seen.checklist_id or len(in_use) == len(schema.known):
        return checked
    earlier = corpus.checklists.get(pk=seen.checklist_id).attribute_ids
    return [*checked, *(pk for pk in earlier if pk not in in_use)]


def _content(
    decision: Decision, seen: Tagging | None, of_model: list[StoredSpan], schema: Schema
) -> dict[str, Any]:
    spans, suggestions = (seen.own_spans, seen.suggestions) if seen else ([], None)
    if decision.spans is not None or decision.state in DECIDED:
        spans = _with_what_was_hidden(decision.spans or [], spans, schema)
    if decision.state in DECIDED:
        suggestions = []
    elif decision.suggestions is not None:
        # If the model's own are just what was left, the next extraction may still improve on them.
        left = with_suggestions(spans, decision.suggestions)
        if suggestions is not None or schema.visible(left) != schema.visible(
            with_suggestions(spans, of_model)
        ):
            suggestions = decision.suggestions
    note = decision.note
    # A flag's note outlasts the flag. That of an ad that was sent back is answered by the save.
    if not note and seen and seen.state != State.RETURNED and decision.state != State.FLAGGED:
        note = seen.note
    return {"state": decision.state, "note": note, "spans": spans, "suggestions": suggestions}


def _with_what_was_hidden(
    spans: list[StoredSpan], stored: list[StoredSpan], schema: Schema
) -> list[StoredSpan]:
    """Keeps what the person could not see: spans of removed attributes, and what a merged span once was."""
    unmerged = {tuple(seen): span for span in stored for seen in schema.visible([span])}
    hidden = [span for span in stored if not schema.current(span[2])]
    free = [span for span in hidden if not any(overlap(span, other) for other in spans)]
    return sorted([unmerged.get(tuple(span), span) for span in spans] + free)


def _write(ad: Ad, tagging: Tagging, content: dict[str, Any]) -> None:
    before = tagging.own_spans if tagging.pk else []
    for field in content.keys() - {"spans"}:
        setattr(tagging, field, content[field])
    tagging.own_spans = content.get("spans", before)
    if not tagging.pk:
        ad.all_taggings.append(tagging)
    tagging.save()
    if tagging.own_spans != before:
        if before:
            TaggedSpan.objects.filter(tagging=tagging).delete()
        TaggedSpan.objects.bulk_create(tagging.span_rows())
