"""The page that answers "can I stop?"."""

from typing import Any

from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotation.engine.types import MIN_ADS
from annotation.models import Report
from annotation.selectors import reports
from annotation.selectors.corpus import get_corpus
from annotation.selectors.schema import Schema
from annotation.services import jobs
from labelwright.files.writers import WRITERS, Column
from labelwright.values.types import ColumnType
from labelwright.web.downloads import file_download
from labelwright.web.requests import Request


@require_GET
def page(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    context: dict[str, Any] = {
        "project": corpus.project,
        "corpus": corpus,
        "job": jobs.latest(corpus, jobs.MEASURE),
        "tagged": corpus.count_decided(),
        "fewest": MIN_ADS,
        "is_borrowed": corpus.borrowed_model is not None,
    }
    if report := Report.objects.filter(corpus=corpus).first():
        schema = Schema(corpus)
        context |= reports.findings(report, corpus, schema)
        context |= {"report": report, "verdict": reports.verdict(report), "chart": reports.chart(report)}
    return render(request, "annotation/quality.html" + ("#report" if request.htmx else ""), context)


@require_POST
def measure(request: Request, project_id: int) -> HttpResponse:
    jobs.measure(get_corpus(request, project_id), request.user)
    return redirect("annotation:quality", project_id)


@require_GET
def words(request: Request, project_id: int) -> FileResponse:
    corpus = get_corpus(request, project_id)
    learnt = reports.learnt_words(corpus, Schema(corpus))
    rows = [(attribute.name, *pair) for attribute, pairs in learnt for pair in pairs]
    columns = [Column("attribute"), Column("words"), Column("count", ColumnType.INTEGER)]
    writer = WRITERS["safe-csv"]
    name = _("%s, metadata words") % corpus.project.name
    return file_download(
        name, writer.extension, writer.media_type, lambda out: writer.write(out, columns, rows)
    )
