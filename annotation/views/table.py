"""The table of all ads, its extraction, and the export of tagged ads."""

from typing import Any

from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotation.models import Ad
from annotation.relation import file_ads
from annotation.selectors import search
from annotation.selectors.corpus import get_corpus
from annotation.selectors.schema import Schema, shown
from annotation.services import jobs
from labelwright.errors import LabelwrightError
from labelwright.files.ads.writing import TAGGED_FORMATS, write_ads
from labelwright.learning.tokens import tokenize
from labelwright.web.downloads import file_download
from labelwright.web.requests import Request, page_of

_ROWS_A_PAGE = 50


@require_GET
def page(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    job = jobs.latest(corpus, jobs.EXTRACT)
    schema = Schema(corpus)
    try:
        ads, error = search.matching(corpus, schema, request.GET), ""
    except LabelwrightError as refusal:  # Most likely a filter that is half typed.
        ads, error = corpus.ads.none(), str(refusal)
    page = page_of(request, ads.values_list("pk", flat=True), _ROWS_A_PAGE)
    found = Ad.objects.with_spans().in_bulk(list(page))
    names = [(attribute, search.filter_name(attribute)) for attribute in schema.attributes]
    context = {
        "project": corpus.project,
        "corpus": corpus,
        "job": job,
        "refilter": jobs.latest(corpus, jobs.REFILTER),
        "can_extract": corpus.can_extract,
        "columns": [(attribute, name, request.GET.get(name, "")) for attribute, name in names],
        "shown": {key: title for key, (title, _condition) in search.SHOWN.items()},
        "formats": TAGGED_FORMATS,
        "page": page,
        "rows": [_row(found[pk], schema) for pk in page],
        "error": error,
    }
    return render(request, "annotation/table.html", context)


@require_POST
def extract(request: Request, project_id: int) -> HttpResponse:
    jobs.extract(get_corpus(request, project_id), request.user)
    return redirect("annotation:table", project_id)


@require_GET
def export(request: Request, project_id: int, file_format: str) -> FileResponse:
    corpus = get_corpus(request, project_id)
    if file_format not in TAGGED_FORMATS:
        raise Http404
    everything = "all" in request.GET
    if not everything and not corpus.count_decided():
        raise LabelwrightError(_("No ad is tagged yet, so there is nothing to export."))
    ads = file_ads(corpus, everything=everything)
    chunks = write_ads(ads, file_format, lambda text: [(token.start, token.end) for token in tokenize(text)])
    title, extension, media_type = TAGGED_FORMATS[file_format]
    name = f"{corpus.project.name} ({title})"
    return file_download(name, extension, media_type, lambda out: out.writelines(map(str.encode, chunks)))


def _row(ad: Ad, schema: Schema) -> dict[str, Any]:
    cells = schema.cells(ad.text, ad.row_spans())
    return {
        "ad": ad,
        "cells": [(attribute, cell, cell and shown(cell)) for attribute, cell in cells],
    }
