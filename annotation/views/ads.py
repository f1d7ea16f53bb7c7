"""The files of ads: upload, preview, and what each brought."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotation.forms import ReadingForm
from annotation.models import Batch, Corpus
from annotation.sample.loading import load_sample
from annotation.selectors.corpus import get_corpus
from annotation.selectors.excerpts import field_lines, pieces
from annotation.services import batches, jobs
from labelwright.files.ads.types import Options
from labelwright.web.requests import Request
from labelwright.web.uploading import take_files

_ADS_SHOWN = 6
_CHARACTERS_SHOWN = 400


@require_GET
def index(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    job = jobs.latest(corpus, jobs.IMPORT)
    corpus = Corpus.of(corpus.project)  # After the job, so that one that has just ended has left its ads.
    files = corpus.batches.exclude(state=Batch.State.DISCARDED).select_related("upload").order_by("-pk")
    context = {"project": corpus.project, "corpus": corpus, "job": job, "batches": files}
    return render(request, "annotation/ads.html" + ("#files" if request.htmx else ""), context)


@require_POST
def upload(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    take_files(request, partial(batches.add, corpus, request.user), _("Pasted ads"))
    return redirect("annotation:preview", project_id)


@require_POST
def add_sample(request: Request, project_id: int) -> HttpResponse:
    return redirect(load_sample(get_corpus(request, project_id).project, request.user))


@require_GET
def preview(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    previews = [_preview_context(batch) for batch in _in_preview(corpus)]
    if not previews:
        return redirect("annotation:ads", project_id)
    return render(request, "annotation/preview.html", {"project": corpus.project, "previews": previews})


@require_POST
def set_options(request: Request, project_id: int, batch_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    batch, form = get_object_or_404(corpus.batches, pk=batch_id), ReadingForm(request.POST)
    batches.set_options(batch, form.reading_options(), random=form.cleaned_data["random"])
    context = {"project": corpus.project, "item": _preview_context(batch)}
    return render(request, "annotation/preview.html#file", context)


@require_POST
def accept(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    goes_to = "annotation:preview"
    for batch in _in_preview(corpus):
        if error := batches.preview(batch).error:
            messages.error(request, f"{batch.upload.name}: {error}")
        else:
            batches.confirm(corpus, request.user, batch)
            goes_to = "annotation:ads"
    return redirect(goes_to, project_id)


@require_POST
def preview_again(request: Request, project_id: int, batch_id: int) -> HttpResponse:
    batches.preview_again(get_object_or_404(get_corpus(request, project_id).batches, pk=batch_id))
    return redirect("annotation:preview", project_id)


@require_POST
def discard(request: Request, project_id: int, batch_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    batches.discard(corpus, get_object_or_404(corpus.batches, pk=batch_id))
    return redirect("annotation:preview", project_id)


@require_POST
def remove(request: Request, project_id: int, batch_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    batches.remove(corpus, request.user, get_object_or_404(corpus.batches, pk=batch_id))
    return redirect("annotation:ads", project_id)


@require_POST
def restore(request: Request, project_id: int, batch_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    batches.restore(corpus, request.user, get_object_or_404(corpus.batches, pk=batch_id))
    return redirect("annotation:ads", project_id)


def _in_preview(corpus: Corpus) -> list[Batch]:
    return list(corpus.batches.filter(state=Batch.State.PREVIEW).select_related("upload").order_by("pk"))


def _preview_context(batch: Batch) -> dict[str, Any]:
    preview = batches.preview(batch)
    form = ReadingForm(source=preview.source, chosen=Options(**batch.options), auto_id=f"file-{batch.pk}-%s")
    form.initial["random"] = batch.random
    if not any(ad.tagged for ad in preview.ads):
        del form.fields["random"]
    ads = [
        (ad, pieces(ad.text, ad.spans, _CHARACTERS_SHOWN), field_lines(ad.id, ad.fields))
        for ad in preview.ads[:_ADS_SHOWN]
    ]
    return {"batch": batch, "preview": preview, "form": form, "ads": ads}
