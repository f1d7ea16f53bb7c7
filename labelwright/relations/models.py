from functools import cached_property

from django.conf import settings
from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import pgettext_lazy

from labelwright.files.writers import WRITERS
from labelwright.jobs import queue
from labelwright.jobs.models import Job
from labelwright.projects.models import Project, Upload

JOB_KIND = "relations.export"
# The one format that makes no file.
POSTGRES = "postgres"


class Export(models.Model):
    """What was asked for, and once `finished_at` is set, what came of it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    relation = models.TextField(help_text="Its key.")
    name = models.TextField()
    format = models.CharField(max_length=20)
    selection = models.JSONField()

    connection = models.TextField(blank=True)
    table = models.TextField(blank=True)
    append = models.BooleanField(default=False)
    transaction_id = models.TextField(blank=True, help_text="PostgreSQL's, noted just before its commit.")

    file = models.OneToOneField(Upload, models.SET_NULL, null=True, related_name="+")
    rows = models.PositiveBigIntegerField(default=0)
    left_out = models.PositiveBigIntegerField(default=0)
    notices = models.JSONField(default=list)
    finished_at = models.DateTimeField(null=True)

    @property
    def subject(self) -> str:
        return f"export-{self.pk}"

    @cached_property
    def job(self) -> Job | None:
        return queue.latest(self.project, JOB_KIND, self.subject)

    @property
    def whole_file(self) -> Upload | None:
        return self.file if self.finished_at else None

    @property
    def format_title(self) -> str:
        return "PostgreSQL" if self.format == POSTGRES else _(WRITERS[self.format].title)


class Delivery(models.Model):
    """The rows that one export sent to a PostgreSQL table. It outlasts the export, which can be removed."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="deliveries")
    connection = models.TextField()
    table = models.TextField()
    table_id = models.TextField(blank=True)
    transaction_id = models.TextField(blank=True)
    committed = models.BooleanField(default=False, help_text="False until that is known.")
    digests = models.BinaryField(default=b"", help_text="Two for each row.")
    complete = models.BooleanField(
        default=True, help_text="False if the table may have been sent rows of which there is no digest."
    )


class Access(models.TextChoices):
    READ = "read", pgettext_lazy("access", "Read")
    WRITE = "write", pgettext_lazy("access", "Write")


class ConnectionGrant(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="connection_grants")
    connection = models.TextField()
    access = models.CharField(max_length=5, choices=Access)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "connection", "access"], name="access_granted_once"),
            models.CheckConstraint(condition=models.Q(access__in=Access.values), name="access_known"),
        ]


class FormatChoice(models.Model):
    """The format that a person last downloaded from a page."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    format = models.CharField(max_length=20)
