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
REFRESH_JOB = "relations.refresh"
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


class Edit(models.Model):
    """What a person put in a cell. It beats every tag and mapping, and no run touches it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="edits", db_index=False)
    relation = models.TextField(help_text="Its `stored_as`.")
    row = models.BigIntegerField()
    column = models.TextField()
    value = models.TextField(blank=True, help_text="Written plainly. Empty for no value.")
    unit = models.TextField(blank=True, help_text="What a number was in, so that it follows a new unit.")
    raw = models.TextField(blank=True, help_text="The text that it was made against.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "relation", "row", "column"], name="one_edit_a_cell")
        ]


class Verdict(models.Model):
    """Whether a cell that was drawn at random held the right value."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="verdicts", db_index=False)
    relation = models.TextField(help_text="Its `stored_as`.")
    row = models.BigIntegerField()
    column = models.TextField()
    value = models.TextField(help_text="What the person saw.")
    right = models.BooleanField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "relation", "column", "row"], name="one_verdict_a_cell"
            )
        ]


class ColumnNames(models.Model):
    """The column that last had each name, for an address that still goes by it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="column_names", db_index=False)
    relation = models.TextField(help_text="Its key.")
    ids = models.JSONField(default=dict, help_text="By name.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "relation"], name="names_kept_once")]


class StoredTable(models.Model):
    """Which parts hold a relation's rows. They are derived, so no backup has them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="stored_tables", db_index=False)
    relation = models.TextField(help_text="Its `stored_as`.")
    revision = models.PositiveBigIntegerField(default=0, help_text="Rises with each swap.")
    columns = models.JSONField(default=dict, help_text="By id, the version and the type of each.")
    parts = models.JSONField(default=list, help_text="In order: see `parts.planning.Entry`.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "relation"], name="table_stored_once")]


class StoredPart(models.Model):
    """A Parquet file."""

    table = models.ForeignKey(StoredTable, models.CASCADE, related_name="files")
    step = models.CharField(max_length=64, help_text="A hash of what it was made from.")
    entry = models.JSONField()
    sha256 = models.CharField(max_length=64, db_index=True)
    content = models.BinaryField()


class ChangedRows(models.Model):
    """Rows that have changed since their parts were made."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="changed_rows")
    relation = models.TextField(help_text="Its `stored_as`.")
    first = models.BigIntegerField()
    last = models.BigIntegerField()


class FormatChoice(models.Model):
    """The format that a person last downloaded from a page."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    format = models.CharField(max_length=20)
