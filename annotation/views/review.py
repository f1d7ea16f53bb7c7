"""Agreement, each person's progress, and the ads that wait for an analyst."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotation.forms import SendBackForm
from annotation.models import TO_REVIEW, Ad, Agreement, Corpus, State, Tagging
from annotation.selectors import overview, review
from annotation.selectors.corpus import get_corpus
from annotation.selectors.schema import Schema
from annotation.services import jobs, reviewing
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, page_of

_ADS_A_PAGE = 25


@require_GET
def index(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    if request.htmx:
        return render(request, "annotation/review.html#agreement", _agreement(corpus))
    ads = corpus.ads.filter(state__in=[*TO_REVIEW, State.RETURNED]).order_by("state", "number")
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
    found = get_object_or_404(corpus.ads.with_taggings(), pk=ad_id)
    schema = Schema(corpus)
    context = {
        "project": corpus.project,
        "ad": found,
        "sides": review.sides(corpus, found, schema),
        "version": review.version_of(corpus, found, schema),
        "next": review.next_to_review(corpus, found),
    }
    return render(request, "annotation/review_ad.html", context)


@require_POST
def use(request: Request, project_id: int, ad_id: int, tagging_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    tagging = _tagging(corpus, ad_id, tagging_id)
    reviewing.use_tags(corpus, request.user, ad_id, tagging_id, request.POST.get("version", ""))
    names = {"number": tagging.ad.number, "name": tagging.person.username}
    messages.success(request, _("Ad %(number)d now has the tags of %(name)s. History can undo that.") % names)
    return _go_on(corpus, tagging.ad)


@require_POST
def send_back(request: Request, project_id: int, ad_id: int, tagging_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    tagging = _tagging(corpus, ad_id, tagging_id)
    note = cleaned(SendBackForm(request.POST))["note"]
    reviewing.send_back(corpus, request.user, ad_id, tagging_id, request.POST.get("version", ""), note)
    messages.success(request, _("It is now first in the queue of %s.") % tagging.person.username)
    return _go_on(corpus, tagging.ad)


def _tagging(corpus: Corpus, ad_id: int, tagging_id: int) -> Tagging:
    return get_object_or_404(get_object_or_404(corpus.ads, pk=ad_id).taggings, pk=tagging_id)


def _go_on(corpus: Corpus, after: Ad) -> HttpResponse:
    if following := review.next_to_review(corpus, after):
        return redirect("annotation:review_ad", corpus.project_id, following.pk)
    return redirect("annotation:review", corpus.project_id)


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
