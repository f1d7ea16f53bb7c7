from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.pagination import paginate

from labelwright.api.schemas import JobOut
from labelwright.jobs import queue
from labelwright.jobs.models import ACTIVE_STATES, Job
from labelwright.projects.access import get_project
from labelwright.projects.models import Role
from labelwright.web.requests import Request

router = Router(tags=["Jobs"])


def _jobs(request: Request, project_id: int, role: str) -> QuerySet[Job]:
    return get_project(request, project_id, role=role).jobs.filter(whole=None)


@router.get("/{int:project_id}/jobs", response=list[JobOut])
@paginate
def list_jobs(request: Request, project_id: int, active: bool = False) -> QuerySet[Job]:
    """The newest first. One job may start another, so wait until `?active=true` counts none."""
    jobs = _jobs(request, project_id, Role.ANNOTATOR).order_by("-pk")
    return jobs.filter(state__in=ACTIVE_STATES) if active else jobs


@router.get("/{int:project_id}/jobs/{int:job_id}", response=JobOut)
def get_job(request: Request, project_id: int, job_id: int) -> Job:
    return get_object_or_404(_jobs(request, project_id, Role.ANNOTATOR), pk=job_id)


@router.post("/{int:project_id}/jobs/{int:job_id}/cancel", response=JobOut)
def cancel_job(request: Request, project_id: int, job_id: int) -> Job:
    return queue.cancel(get_object_or_404(_jobs(request, project_id, Role.ANALYST), pk=job_id))


@router.post("/{int:project_id}/jobs/{int:job_id}/retry", response={202: JobOut})
def retry_job(request: Request, project_id: int, job_id: int) -> Status[Job]:
    job = get_object_or_404(_jobs(request, project_id, Role.ANALYST), pk=job_id)
    return Status(202, queue.retry(job, request.user))
