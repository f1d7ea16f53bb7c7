"""Agreement, each person's progress, and the ads that wait for an analyst."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotation.forms import SendBackForm
from annotation.models import DECIDED, Ad, Agreement, Corpus, State, Tagging
from annotation.selectors import overview
from annotation.selectors.corpus import get_corpus
from annotation.selectors.excerpts import pieces
from annotation.selectors.schema import Schema
from annotation.selectors.taggings import live_taggings
from annotation.services import jobs, saving
from labelwright.errors import LabelwrightError
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, page_of

_ADS_A_PAGE = 25


@require_GET
def index(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    if request.htmx:
        return render(request, "annotation/review.html#agreement", _agreement(corpus))
    ads = corpus.ads.filter(state__in=[*overview.TO_REVIEW, State.RETURNED]).order_by("state", "number")
    page = page_of(request, ads.prefetch_related("taggings__person"), _ADS_A_PAGE)
    context = {"page": page, "people": overview.progress_by_person(corpus)}
    return render(request, "annotation/review.html", context | _agreement(corpus))


@require_POST
def compare(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    jobs.start(corpus, request.user, jobs.COMPARE)
    return render(request, "annotation/review.html#job", _agreement(corpus))


@require_GET
def ad(request: Request, project_id: int, ad_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    found = get_object_or_404(corpus.ads.prefetch_related("taggings__spans", "taggings__person"), pk=ad_id)
    context = {
        "project": corpus.project,
        "ad": found,
        "sides": _sides(corpus, found),
        "next": _next(corpus, found),
    }
    return render(request, "annotation/review_ad.html", context)


@require_POST
def use(request: Request, project_id: int, ad_id: int, tagging_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    tagging = _tagging(corpus, ad_id, tagging_id)
    if request.POST.get("revision") != str(tagging.ad.revision):
        raise LabelwrightError(_("The ad was saved again meanwhile. Here it is as it stands."))
    spans = Schema(corpus).visible(tagging.stored_spans())
    state = State.TAGGED if spans else State.EMPTY
    decision = saving.Decision(state, spans, "", tagging.ad.revision, saving.new_revision(), overrules=True)
    saving.save(corpus, request.user, ad_id, decision)
    names = {"number": tagging.ad.number, "name": tagging.person.username}
    messages.success(request, _("Ad %(number)d now has the tags of %(name)s. History can undo that.") % names)
    return _go_on(corpus, tagging.ad)


@require_POST
def send_back(request: Request, project_id: int, ad_id: int, tagging_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    tagging = _tagging(corpus, ad_id, tagging_id)
    saving.send_back(corpus, request.user, tagging, cleaned(SendBackForm(request.POST))["note"])
    messages.success(request, _("It is now first in the queue of %s.") % tagging.person.username)
    return _go_on(corpus, tagging.ad)


def _tagging(corpus: Corpus, ad_id: int, tagging_id: int) -> Tagging:
    return get_object_or_404(get_object_or_404(corpus.ads, pk=ad_id).taggings, pk=tagging_id)


def _next(corpus: Corpus, after: Ad) -> Ad | None:
    waiting = corpus.ads.filter(state__in=overview.TO_REVIEW).exclude(pk=after.pk).order_by("number")
    return waiting.filter(number__gt=after.number).first() or waiting.first()


def _go_on(corpus: Corpus, after: Ad) -> HttpResponse:
    if following := _next(corpus, after):
        return redirect("annotation:review_ad", corpus.project_id, following.pk)
    return redirect("annotation:review", corpus.project_id)


def _sides(corpus: Corpus, ad: Ad) -> list[dict[str, Any]]:
    """Each person's version: its pieces, with their attribute and whether the others lack that span."""
    schema = Schema(corpus)
    spans = {each: schema.engine_spans(each.stored_spans()) for each in live_taggings(corpus, ad)}
    finished = [set(own) for each, own in spans.items() if each.state in DECIDED]
    sides = []
    for tagging, own in spans.items():
        parts = [
            (words, span, span and schema.known[int(span.attribute)], any(span not in s for s in finished))
            for words, span in pieces(ad.text, own)
        ]
        differences = [part for part in parts if part[1] and part[3]]
        sides.append({"tagging": tagging, "pieces": parts, "differences": differences})
    return sides


def _agreement(corpus: Corpus) -> dict[str, Any]:
    found, job = Agreement.objects.filter(corpus=corpus).first(), jobs.latest(corpus, jobs.COMPARE)
    known = Schema(corpus).known
    scores = [(known[int(each["name"])], each) for each in found.details["attributes"]] if found else []
    return {
        "project": corpus.project,
        "corpus": corpus,
        "job": job,
        "agreement": found and found.details,
        "scores": sorted(scores, key=lambda pair: pair[1]["f1"]),
        "is_stale": not (found and found.at_change == corpus.changes) and not (job and job.is_active),
    }
