"""The page that answers "can I stop?"."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from annotation.engine.quality.outlook import MORE_ADS
from annotation.engine.types import MIN_ADS
from annotation.models import Report
from annotation.selectors import reports
from annotation.selectors.corpus import get_corpus
from annotation.selectors.schema import Schema
from annotation.services import jobs
from labelwright.web.requests import Request, go_back


@require_GET
def page(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    context: dict[str, Any] = {
        "project": corpus.project,
        "corpus": corpus,
        "job": jobs.latest(corpus, jobs.MEASURE),
        "tagged": corpus.count_decided(),
        "fewest": MIN_ADS,
        "more_ads": MORE_ADS,
        "is_borrowed": corpus.borrowed_model is not None,
    }
    if report := Report.objects.filter(corpus=corpus).first():
        schema = Schema(corpus)
        context |= reports.findings(report, schema)
        context["still_holds"] = reports.still_holds(report.details.get("basis"), corpus, schema)
        context |= {"report": report, "verdict": reports.verdict(report), "chart": reports.chart(report)}
    return render(request, "annotation/quality.html" + ("#report" if request.htmx else ""), context)


@require_POST
def measure(request: Request, project_id: int) -> HttpResponse:
    jobs.measure(get_corpus(request, project_id), request.user)
    return go_back(request)
