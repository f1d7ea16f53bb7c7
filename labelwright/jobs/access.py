"""What a member may read of a job."""

from copy import copy

from django.utils.translation import gettext as _

from labelwright.jobs.models import Job
from labelwright.projects.models import Role


def as_seen_by(role: str, job: Job) -> Job:
    """An annotator learns how far a job has come, but none of its words, which may quote cells and files."""
    if role != Role.ANNOTATOR:
        return job
    seen = copy(job)
    seen.step, seen.notices = "", []
    seen.error = job.error and _("An analyst of this project can see why.")
    return seen
