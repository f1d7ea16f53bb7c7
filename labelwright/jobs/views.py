from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import trigger_client_event

from labelwright.jobs import queue
from labelwright.jobs.access import as_seen_by
from labelwright.jobs.models import Job
from labelwright.jobs.templatetags.jobs import job_status
from labelwright.projects.access import get_project
from labelwright.projects.models import Role
from labelwright.web.requests import Request


@require_GET
def status(request: Request, project_id: int, job_id: int) -> HttpResponse:
    project = get_project(request, project_id, role=Role.ANNOTATOR)
    return _status(request, get_object_or_404(project.jobs, pk=job_id, whole=None), project.role)


@require_POST
def cancel(request: Request, project_id: int, job_id: int) -> HttpResponse:
    job = get_object_or_404(get_project(request, project_id).jobs, pk=job_id, whole=None)
    return _status(request, queue.cancel(job), Role.ANALYST)


@require_POST
def retry(request: Request, project_id: int, job_id: int) -> HttpResponse:
    job = get_object_or_404(get_project(request, project_id).jobs, pk=job_id, whole=None)
    return _status(request, queue.retry(job, request.user), Role.ANALYST)


def _status(request: Request, job: Job, role: str) -> HttpResponse:
    if not job.is_active:
        # The same work was asked for again meanwhile: follow that.
        job = queue.latest(job.project, job.kind, job.subject) or job
    response = render(request, "jobs/status.html", job_status(as_seen_by(role, job)))
    event = "job-progress" if job.is_active else "job-finished"
    detail = {"kind": job.kind, "subject": job.subject, "state": job.state, "target": "body"}
    return trigger_client_event(response, event, detail)
