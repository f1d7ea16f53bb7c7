"""The page of the files of ads. `labelwright.imports` does all that is done to them."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from annotation.sample.loading import load_sample
from annotation.selectors.corpus import get_corpus
from labelwright.files.ads.writing import TAGGED_FORMATS
from labelwright.imports.selectors import files_of
from labelwright.web.requests import Request


@require_GET
def index(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    context = {"project": corpus.project, "corpus": corpus, "has_files": files_of(corpus.project).exists()}
    return render(request, "annotation/ads.html", context | {"formats": TAGGED_FORMATS})


@require_POST
def add_sample(request: Request, project_id: int) -> HttpResponse:
    return redirect(load_sample(get_corpus(request, project_id).project, request.user))
