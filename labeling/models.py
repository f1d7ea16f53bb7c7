from django.conf import settings
from django.db import models
from django.urls import reverse

from labelwright.files.tables import TableOptions
from labelwright.projects.models import Project, Upload

LONGEST_NAME = 200


class Setup(models.Model):
    """A project's choices for the engine. An empty model is the operator's default."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="naming_setup")
    language = models.CharField(max_length=10, default="auto")
    model = models.CharField(max_length=40, blank=True)
    assignment = models.CharField(max_length=10, default="matched")
    only_own_names = models.BooleanField(default=False)
    sources = models.JSONField(default=dict)

    @classmethod
    def of(cls, project: Project) -> "Setup":
        return cls.objects.filter(project=project).first() or cls(project=project)


class NameList(models.Model):
    """Candidates of the user's own, each a [name, preference weight] pair."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="name_lists")
    title = models.CharField(max_length=500)
    names = models.JSONField()
    deleted_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.title


class Document(models.Model):
    """A file of the user's own texts, in which phrases are counted."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    upload = models.ForeignKey(Upload, models.RESTRICT, related_name="+")
    deleted_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.upload.name


class Table(models.Model):
    class Stage(models.TextChoices):
        PREVIEW = "preview"
        IMPORTING = "importing"
        READY = "ready"

    project = models.ForeignKey(Project, models.CASCADE, related_name="tables")
    upload = models.ForeignKey(Upload, models.RESTRICT, related_name="+")
    name = models.CharField(max_length=400)
    options = models.JSONField(default=dict)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.PREVIEW)
    deleted_at = models.DateTimeField(null=True)

    row_count = models.PositiveBigIntegerField(default=0)
    report = models.JSONField(default=dict, help_text="What was set aside or flagged when it was read.")
    subject = models.CharField(max_length=LONGEST_NAME, blank=True)
    without_model = models.BooleanField(default=False, help_text="Its last run could not get the model.")
    remembered_from = models.ManyToManyField(
        Project, related_name="+", help_text="The other projects whose approved names its suggestions hold."
    )
    revision = models.PositiveIntegerField(default=0, help_text="Counts changes, so that a poll is cheap.")

    # Its columns, and those that are decided: set by `with_counts`.
    width: int
    decided: int

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        if self.stage == self.Stage.PREVIEW:
            return reverse("labeling:preview", args=[self.project_id])
        return reverse("labeling:review", args=[self.project_id, self.pk])

    @property
    def key(self) -> str:
        """Names the table as the subject of jobs and history, and as a relation."""
        return f"table-{self.pk}"

    @property
    def reading_options(self) -> TableOptions:
        return TableOptions(**self.options)

    def touch(self) -> None:
        """Also locks the row, so that changes to one table take turns."""
        Table.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1)


class RowBlock(models.Model):
    """Consecutive rows, each [line, cells] with the cells as they came."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="blocks")
    start = models.PositiveBigIntegerField()
    stop = models.PositiveBigIntegerField()
    rows = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["table", "start"], name="one_block_a_start")]


class StoredSample(models.Model):
    """The rows that the engine sees, drawn once, so that naming never reads the whole table."""

    table = models.OneToOneField(Table, models.CASCADE, related_name="sample")
    content = models.JSONField()


class Column(models.Model):
    table = models.ForeignKey(Table, models.CASCADE, related_name="columns")
    position = models.PositiveIntegerField()
    header = models.TextField(blank=True, help_text="Only if the user said that the first row is one.")
    examples = models.JSONField()
    parser = models.JSONField()
    fingerprint = models.JSONField()

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["table", "position"], name="one_column_a_position")]


class Suggestion(models.Model):
    """What the model proposes. Each run replaces it."""

    column = models.OneToOneField(Column, models.CASCADE, related_name="suggestion")
    label = models.TextField(blank=True)
    confidence = models.FloatField()
    confident = models.BooleanField()
    weak = models.BooleanField()
    kind = models.CharField(max_length=60, blank=True)
    candidates = models.JSONField()
    evidence = models.JSONField()


class Decision(models.Model):
    """What a person chose. No run touches it."""

    column = models.OneToOneField(Column, models.CASCADE, related_name="decision")
    name = models.CharField(max_length=LONGEST_NAME, blank=True)
    ignored = models.BooleanField(default=False)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    decided_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(ignored=True, name="") | (models.Q(ignored=False) & ~models.Q(name="")),
                name="named_or_ignored",
            )
        ]
