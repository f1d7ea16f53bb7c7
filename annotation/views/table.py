"""Extracting the rest, and the exports of tagged ads."""

from collections.abc import Iterable
from itertools import chain

from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotation.models import DECIDED, RELATION, Corpus
from annotation.relation import AdRelation
from annotation.selectors import training_set
from annotation.selectors.corpus import get_corpus
from annotation.selectors.tagged_ads import tagged_ads
from annotation.services import jobs
from labelwright.errors import LabelwrightError
from labelwright.files.ads.writing import TAGGED_FORMATS, write_ads
from labelwright.learning.tokens import tokenize
from labelwright.relations.address import Address
from labelwright.relations.selected import SelectedRows
from labelwright.web.downloads import file_download
from labelwright.web.requests import Request


@require_POST
def extract(request: Request, project_id: int) -> HttpResponse:
    jobs.extract(get_corpus(request, project_id), request.user)
    return redirect("relations:table", project_id, RELATION)


@require_GET
def export(request: Request, project_id: int, file_format: str) -> FileResponse:
    corpus = get_corpus(request, project_id)
    if file_format not in TAGGED_FORMATS:
        raise Http404
    ads = tagged_ads(corpus, _numbers(request, corpus))
    chunks = write_ads(ads, file_format, lambda text: [(token.start, token.end) for token in tokenize(text)])
    title, extension, media_type = TAGGED_FORMATS[file_format]
    name = f"{corpus.project.name} ({title})"
    return file_download(name, extension, media_type, lambda out: out.writelines(map(str.encode, chunks)))


@require_GET
def download_training_set(request: Request, project_id: int) -> FileResponse:
    corpus = get_corpus(request, project_id)
    name = _("%s, training set") % corpus.project.name
    return file_download(name, "zip", "application/zip", lambda out: training_set.write(corpus, out))


def _numbers(request: Request, corpus: Corpus) -> Iterable[int]:
    """Of all the ads, of those that the table page shows, or else of those that people tagged."""
    if corpus.source and "all" in request.GET:
        return chain.from_iterable(corpus.source.ranges())
    if corpus.size and "shown" in request.GET:
        relation = AdRelation(corpus)
        versions = dict(corpus.ads.exclude(first_number=None).values_list("first_number", "number"))
        ids = SelectedRows.of(relation, Address.read(relation, request.GET).selection).ids()
        return (versions.get(row, row) for row in ids)
    if numbers := corpus.ads.filter(state__in=DECIDED).order_by("number").values_list("number", flat=True):
        return numbers
    raise LabelwrightError(_("No ad is tagged yet, so there is nothing to export."))
