"""The approved records as labelled ones, and how good the model is."""

import json
from typing import BinaryIO

from django.db.models import Q
from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from extraction.forms import MODEL_TITLES
from extraction.models import Kind, Report, Target
from extraction.selectors import rows
from extraction.services import jobs
from extraction.views.lookup import page, with_target
from labelwright.files.records import record_as_json
from labelwright.jobs import queue
from labelwright.jobs.models import State
from labelwright.jobs.templatetags.jobs import job_status
from labelwright.web.downloads import file_download
from labelwright.web.requests import Request


@require_GET
@with_target
def labelled_records(request: Request, target: Target) -> FileResponse:
    def write(out: BinaryIO) -> None:
        columns = target.columns()
        for stored in rows.in_order(list(rows.with_files(target.record_sets().exclude(approval=None)))):
            for record in rows.labelled(stored, columns):
                out.write(json.dumps(record_as_json(record), ensure_ascii=False).encode() + b"\n")

    return file_download(f"{target.name}-labelled", "jsonl", "application/jsonl", write)


@require_GET
@with_target
def quality(request: Request, target: Target) -> HttpResponse:
    shown_jobs = jobs.latest(target, jobs.MEASURE)
    report = Report.objects.filter(target=target).first()
    measurable = target.record_sets().filter(Q(approval__isnull=False) | Q(file__kind=Kind.LABELLED)).exists()
    outdated = not report or report.training_version != target.training_version
    confident = report.figures["confident"] if report else {"count": 0}
    return page(
        request,
        target,
        "quality.html",
        jobs=shown_jobs,
        measurable=measurable,
        figures=report and report.figures,
        right_when_confident=confident["right"] / confident["count"] if confident["count"] else None,
        model=report and MODEL_TITLES[report.model],
        outdated=outdated,
        # After a failure or a cancellation it waits to be asked.
        start_now=measurable and outdated and all(job.state == State.DONE for job in shown_jobs),
    )


@require_POST
@with_target
def measure(request: Request, target: Target) -> HttpResponse:
    job = queue.start(target.project, request.user, jobs.MEASURE)
    return render(request, "jobs/status.html", job_status(job))
