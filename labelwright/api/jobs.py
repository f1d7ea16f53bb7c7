from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.pagination import paginate

from labelwright.api.schemas import JobOut
from labelwright.jobs import queue
from labelwright.jobs.access import as_seen_by
from labelwright.jobs.models import ACTIVE_STATES, Job
from labelwright.projects.access import get_project
from labelwright.projects.models import Project, Role
from labelwright.web.requests import Request

router = Router(tags=["Jobs"])


def _jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(whole=None)


@router.get("/{int:project_id}/jobs", response=list[JobOut])
@paginate
def list_jobs(request: Request, project_id: int, active: bool = False) -> QuerySet[Job] | list[Job]:
    """The newest first. One job may start another, so wait until `?active=true` counts none."""
    project = get_project(request, project_id, role=Role.ANNOTATOR)
    jobs = _jobs(project).order_by("-pk")
    if active:
        jobs = jobs.filter(state__in=ACTIVE_STATES)
    return [as_seen_by(project.role, job) for job in jobs] if project.role == Role.ANNOTATOR else jobs


@router.get("/{int:project_id}/jobs/{int:job_id}", response=JobOut)
def get_job(request: Request, project_id: int, job_id: int) -> Job:
    """An annotator gets no step, no notices and no cause of an error, as those may quote the data."""
    project = get_project(request, project_id, role=Role.ANNOTATOR)
    return as_seen_by(project.role, get_object_or_404(_jobs(project), pk=job_id))


@router.post("/{int:project_id}/jobs/{int:job_id}/cancel", response=JobOut)
def cancel_job(request: Request, project_id: int, job_id: int) -> Job:
    return queue.cancel(get_object_or_404(_jobs(get_project(request, project_id)), pk=job_id))


@router.post("/{int:project_id}/jobs/{int:job_id}/retry", response={202: JobOut})
def retry_job(request: Request, project_id: int, job_id: int) -> Status[Job]:
    job = get_object_or_404(_jobs(get_project(request, project_id)), pk=job_id)
    return Status(202, queue.retry(job, request.user))
