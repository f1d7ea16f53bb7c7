from django.conf import settings
from django.db import models
from django.utils import timezone

from labelwright.projects.models import Project


class Lane(models.TextChoices):
    """Each lane has a worker of its own, so that a quick job never waits behind a long one."""

    QUICK = "quick"
    LONG = "long"


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Stage(models.TextChoices):
    """Which function of its kind a job calls."""

    WHOLE = "whole"
    PART = "part"
    FINISH = "finish"


ACTIVE_STATES = [State.QUEUED, State.RUNNING]


class Job(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=60)
    subject = models.CharField(max_length=100, blank=True)
    arguments = models.JSONField(default=dict)
    lane = models.CharField(max_length=10, choices=Lane)
    language = models.CharField(max_length=10, default="en", help_text="Of whoever started it.")

    whole = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.WHOLE)
    is_split = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0)
    workers_lost = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=100, blank=True)
    cancel_requested = models.BooleanField(default=False)

    step = models.TextField(blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    error = models.TextField(blank=True)
    notices = models.JSONField(default=list)

    created_at = models.DateTimeField(auto_now_add=True)
    sent_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["project", "kind", "subject", "-id"], name="job_latest")]
        constraints = [
            models.CheckConstraint(condition=models.Q(state__in=State.values), name="job_state_known"),
            # The same work may run once and wait once: more requests join the one that waits.
            models.UniqueConstraint(
                fields=["project", "kind", "subject", "state"],
                condition=models.Q(state__in=ACTIVE_STATES),
                name="job_runs_once_and_waits_once",
            ),
        ]

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    def same_work(self) -> "models.QuerySet[Job]":
        return Job.objects.filter(project_id=self.project_id, kind=self.kind, subject=self.subject)


def same_work_as_outer() -> "models.QuerySet[Job]":
    """`Job.same_work`, for a subquery."""
    return Job.objects.filter(**{name: models.OuterRef(name) for name in ("project", "kind", "subject")})


class Worker(models.Model):
    """Tells pages whether anything is there to take a job."""

    name = models.CharField(max_length=100, primary_key=True)
    lane = models.CharField(max_length=10, choices=Lane)
    seen_at = models.DateTimeField()
