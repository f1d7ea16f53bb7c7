"""The tagger's page, and the JSON requests of its script."""

from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.forms import NewAttributeForm
from annotation.models import RELATION, Attribute, Corpus
from annotation.selectors import payloads
from annotation.selectors.ads import find_ad
from annotation.selectors.corpus import get_corpus
from annotation.selectors.schema import Schema
from annotation.services import attributes, picks, saving
from annotation.views import tagger_news
from annotation.views.tagger_requests import AdForm, AttributeIdForm, SaveForm, SpansForm, posted_json
from labelwright.imports.jobs import IMPORT
from labelwright.jobs import queue
from labelwright.jobs.access import as_seen_by
from labelwright.projects.models import Role
from labelwright.web.requests import Request

_REQUESTS = ("news", "ad", "row", "save", "attribute", "seek")


@require_GET
@ensure_csrf_cookie
def page(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id, Role.ANNOTATOR)
    if request.htmx:  # The import that the empty page was waiting for has ended.
        return HttpResponseClientRefresh()
    if not corpus.size:
        return _without_ads(request, corpus)
    quick_pass = _quick_pass(request, corpus)
    context = {"project": corpus.project, "corpus": corpus, "quick_pass": quick_pass}
    return render(request, "annotation/tagger.html", context | {"start": _start(request, corpus, quick_pass)})


@require_POST
def news(request: Request, project_id: int) -> HttpResponse:
    return JsonResponse(_news(request, get_corpus(request, project_id, Role.ANNOTATOR)))


@require_POST
def seek(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    picks.seek(
        corpus, request.user, Schema(corpus).current(posted_json(request, AttributeIdForm)["attribute"])
    )
    return JsonResponse(_news(request, corpus))


@require_POST
def ad(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id, Role.ANNOTATOR)
    return JsonResponse(payloads.one_ad(corpus, request.user, posted_json(request, AdForm)["ad"]))


@require_POST
def row(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id, Role.ANNOTATOR)
    posted, schema = posted_json(request, SpansForm), Schema(corpus)
    text = find_ad(corpus, posted["ad"]).text
    saving.check_spans(posted["spans"], text, schema)
    return JsonResponse({"row": payloads.row_payload(text, posted["spans"], schema)})


@require_POST
def save(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id, Role.ANNOTATOR)
    posted = posted_json(request, SaveForm)
    ad_id = posted.pop("ad")
    posted["overrules"] &= corpus.project.role != Role.ANNOTATOR
    try:
        saving.save(corpus, request.user, ad_id, saving.Decision(**posted))
    except saving.Conflict:
        return JsonResponse(
            {"theirs": payloads.one_ad(corpus, request.user, ad_id, overrules=posted["overrules"])},
            status=409,
        )
    return JsonResponse(_news(request, corpus))


@require_POST
def attribute(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    posted = posted_json(request, NewAttributeForm)
    # A colleague may have just added it.
    found = Schema(corpus).named(posted["name"])
    if not found or found.name.casefold() != posted["name"].casefold():
        found = attributes.add(corpus, request.user, **posted)
    return JsonResponse({"id": found.pk, **payloads.attributes_payload(Schema(corpus))})


def _news(request: Request, corpus: Corpus) -> dict[str, Any]:
    return tagger_news.news(corpus, request.user, _quick_pass(request, corpus))


def _quick_pass(request: Request, corpus: Corpus) -> Attribute | None:
    """The attribute that the address names. It shows other people's tags, so it is not for annotators."""
    asked = AttributeIdForm({"attribute": request.GET.get("pass")})
    if corpus.project.role == Role.ANNOTATOR or not asked.is_valid() or not asked.cleaned_data["attribute"]:
        return None
    return Schema(corpus).current(asked.cleaned_data["attribute"])


def _without_ads(request: Request, corpus: Corpus) -> HttpResponse:
    job = queue.latest(corpus.project, IMPORT.key)
    if Corpus.of(corpus.project).size:
        return redirect(request.get_full_path())
    if not (job and job.is_active) and corpus.project.role != Role.ANNOTATOR:
        return redirect("annotation:ads", corpus.project_id)
    context = {"project": corpus.project, "job": job and as_seen_by(corpus.project.role, job)}
    return render(request, "annotation/no_ads.html", context)


def _start(request: Request, corpus: Corpus, quick_pass: Attribute | None) -> dict[str, Any]:
    project, asked = corpus.project, AdForm(request.GET)
    ad_id = asked.cleaned_data["ad"] if asked.is_valid() else 0
    is_there = ad_id and not quick_pass and corpus.ads.filter(pk=ad_id).exists()
    back, _mark, query = request.GET.get("from", "").partition("?")
    pages = {
        name: reverse(f"annotation:{name}", args=[project.pk])
        for name in ("quality", "review", "suspects", "across")
    }
    pages["table"] = reverse("relations:table", args=[project.pk, RELATION])
    if back.isdecimal() and len(back) < 10:
        pages[back] = reverse("annotation:attribute_tags", args=[project.pk, back])
    return_to = f"{pages[back]}?{query}" if back in pages else ""
    then = request.GET.get("then") if return_to else ""
    # An ad that is opened from its row shows the tags that made the row, even if it is in the person's queue.
    overrules = True if return_to and project.role != Role.ANNOTATOR else None
    mode = f"?pass={quick_pass.pk}" if quick_pass else ""
    return {
        "news": tagger_news.news(corpus, request.user, quick_pass),
        "quick_pass": quick_pass and quick_pass.pk,
        "ad": payloads.one_ad(corpus, request.user, ad_id, overrules=overrules) if is_there else None,
        "may_add_attributes": project.role != Role.ANNOTATOR,
        "trail": [] if quick_pass else tagger_news.trail(corpus, request.user),
        "return_to": return_to,
        "next_match": then and f"{reverse('relations:open', args=[project.pk, RELATION])}?{then}",
        "urls": {name: reverse(f"annotation:tag_{name}", args=[project.pk]) + mode for name in _REQUESTS},
    }
