from datetime import timedelta
from typing import Any

from django import template
from django.utils import timezone

from labelwright.jobs import kinds, recovery
from labelwright.jobs.models import Job, State

register = template.Library()

# The workers start a moment after the web server.
_GRACE = timedelta(seconds=2)


@register.inclusion_tag("jobs/status.html")
def job_status(job: Job | None) -> dict[str, Any]:
    """A job's progress, with cancel or retry. It polls, firing `job-progress`, then `job-finished`."""
    if job is None:
        return {}
    waiting = job.is_active and timezone.now() - job.created_at > _GRACE
    return {
        "job": job,
        "title": kinds.get(job.kind).title,
        "no_worker": waiting and not recovery.lane_has_worker(job.lane),
        "stopped": job.state in {State.FAILED, State.CANCELLED},
    }
