"""Tagging across ads: a search's hits, and an attribute's tags in their context."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST

from annotation.forms import AcrossForm, SearchForm
from annotation.selectors import hits
from annotation.selectors.corpus import get_corpus
from annotation.selectors.examples import newest_tagged
from annotation.selectors.schema import Schema
from annotation.services import amending
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, go_back, page_of

_TAGS_A_PAGE, _WORDS_LISTED = 200, 30


@require_GET
def search(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    asked, schema = cleaned(SearchForm(request.GET)), Schema(corpus)
    found, go_on_after = (
        hits.search(corpus, schema, asked["words"], asked["after"] or 0) if asked["words"] else ([], 0)
    )
    context = {
        "project": corpus.project,
        "words": asked["words"],
        "attributes": schema.attributes,
        "hits": found,
        "untagged": sum(hit.attribute is None for hit in found),
        "go_on_after": go_on_after,
    }
    return render(request, "annotation/across.html", context)


@require_POST
def tag(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    chosen = cleaned(AcrossForm(request.POST, corpus))
    count = amending.tag_across(corpus, request.user, chosen["attribute"], chosen["meta"], chosen["hits"])
    text = ngettext("Tagged %(count)d place as “%(name)s”.", "Tagged %(count)d places as “%(name)s”.", count)
    messages.success(request, text % {"count": count, "name": chosen["attribute"].name})
    return go_back(request)


@require_GET
def tags(request: Request, project_id: int, attribute_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    attribute = get_object_or_404(corpus.attributes, pk=attribute_id, active=True)
    found, uneven = hits.tags_of(corpus, Schema(corpus), attribute)
    listed = len(newest_tagged(corpus, hits.LISTED))
    context = {
        "project": corpus.project,
        "attribute": attribute,
        "page": page_of(request, found, _TAGS_A_PAGE),
        "uneven": uneven[:_WORDS_LISTED],
        "most": listed if corpus.count_decided() > listed else 0,
    }
    return render(request, "annotation/attribute_tags.html", context)
