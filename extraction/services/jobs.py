"""What every change begins and ends with: the project's lock, and the jobs that bring the rest up to date."""

from django.contrib.auth.models import User
from django.db.models import F

from extraction.models import Target
from labelwright.imports.jobs import IMPORT
from labelwright.jobs import queue
from labelwright.jobs.models import Job
from labelwright.projects import history
from labelwright.projects.models import HistoryEntry

READ = IMPORT.key
MAP = "extraction.map"
MEASURE = "extraction.measure"


def lock(target: Target) -> None:
    """Call it first in a transaction."""
    history.lock(target.project)


def locked_target(entry: HistoryEntry) -> Target:
    """Where an undo starts."""
    target = Target.objects.select_related("project").get(project_id=entry.project_id)
    lock(target)
    return target


def refresh(target: Target, user: User) -> None:
    """After the target or the files have changed. Every open site is suggested again."""
    later = F("training_version") + 1
    Target.objects.filter(pk=target.pk).update(training_version=later, outdated_before=later)
    suggest(target, user, None)


def learn(target: Target, user: User, site_id: int | None) -> None:
    """After a decision on a site."""
    Target.objects.filter(pk=target.pk).update(training_version=F("training_version") + 1)
    suggest(target, user, site_id)


def suggest_all(target: Target, user: User) -> None:
    Target.objects.filter(pk=target.pk).update(outdated_before=F("training_version"))
    suggest(target, user, None)


def suggest(target: Target, user: User, site_id: int | None) -> None:
    """For the sites that need it, and the few that a person comes to next from this one."""
    if target.open_sets().exists():
        queue.start(target.project, user, MAP, arguments={"from": site_id})


def start_early(target: Target, user: User) -> None:
    """So that one worker loads the embeddings while the other imports. An open site has had them loaded."""
    if not target.open_sets().exists():
        queue.start(target.project, user, MAP, arguments={"early": True})


def latest(target: Target, *kinds: str) -> list[Job]:
    return [job for kind in kinds if (job := queue.latest(target.project, kind))]
