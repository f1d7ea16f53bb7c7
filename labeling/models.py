from django.conf import settings
from django.db import models
from django.urls import reverse

from labelwright.imports.models import File, Source, State
from labelwright.projects.models import Project

LONGEST_NAME = 200


class Setup(models.Model):
    """A project's choices for the engine. An empty model is the operator's default."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="naming_setup")
    language = models.CharField(max_length=10, default="auto")
    model = models.CharField(max_length=40, blank=True)
    assignment = models.CharField(max_length=10, default="matched")
    style = models.CharField(max_length=10, default="words")
    only_own_names = models.BooleanField(default=False)
    sources = models.JSONField(default=dict)

    #: Its name in the history's links.
    thing = "setup"

    @classmethod
    def of(cls, project: Project) -> "Setup":
        return cls.objects.filter(project=project).first() or cls(project=project)


class Table(models.Model):
    """It outlasts its files: reading the upload again, or restoring it, gives the same table."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tables")
    source = models.OneToOneField(Source, models.CASCADE, related_name="table")
    file = models.ForeignKey(
        File, models.SET_NULL, null=True, related_name="+", help_text="The oldest that is present."
    )
    name = models.CharField(max_length=400)
    about = models.CharField(max_length=LONGEST_NAME, blank=True, help_text="In a person's words.")
    subject = models.CharField(max_length=LONGEST_NAME, blank=True)
    language = models.CharField(max_length=10, default="en", help_text="Of the names in its last run.")
    without_model = models.BooleanField(default=False, help_text="Its last run could not get the model.")
    names_from = models.ManyToManyField(
        Project, related_name="+", help_text="The other projects whose approved names its suggestions hold."
    )
    has_later_files = models.BooleanField(default=False)
    revision = models.PositiveIntegerField(default=0, help_text="Counts changes, so that a poll is cheap.")

    # Its columns, and those that are decided: set by `selectors.tables.with_counts`.
    width: int
    decided: int

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("labeling:review", args=[self.project_id, self.pk])

    @property
    def key(self) -> str:
        """Names the table as the subject of jobs and history, and as a relation."""
        return f"table-{self.pk}"

    @property
    def present_file(self) -> File | None:
        """None until it is imported, and while it is in the bin."""
        return self.file if self.file and self.file.state == State.PRESENT else None

    def touch(self) -> None:
        Table.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1)


class TableFile(models.Model):
    """What one file made of a table. It is kept, so that reading again can be undone."""

    file = models.OneToOneField(File, models.CASCADE, related_name="table_file")
    table = models.ForeignKey(Table, models.CASCADE, related_name="table_files")
    columns = models.JSONField(
        default=list, help_text="For each place in its rows, the fields and the id of a Column."
    )
    width = models.PositiveIntegerField(
        default=0, help_text="The length of `columns`, which is slow to load."
    )
    sample = models.JSONField(default=dict, help_text="The rows that the engine sees, drawn once.")


class RowBlock(models.Model):
    """Consecutive rows of a file, each [line, cells] with the cells as they came.

    A later file's cells stand in their columns' `place`. The rows' numbers are in the file's holding.
    """

    file = models.ForeignKey(File, models.CASCADE, related_name="blocks")
    start = models.PositiveBigIntegerField()
    stop = models.PositiveBigIntegerField()
    rows = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "start"], name="one_block_a_start")]


class Column(models.Model):
    """Its id and its rules outlast a rename and another reading. The rest is from the table's files."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="columns")
    position = models.PositiveIntegerField(null=True, help_text="Null while the table's files lack it.")
    place = models.PositiveIntegerField(
        null=True, help_text="In a later file's rows. No other file moves it."
    )
    header = models.TextField(blank=True, help_text="Only if the first row is one.")
    examples = models.JSONField()
    parser = models.JSONField()
    recipe_parser = models.JSONField(null=True, help_text="It comes before those of the files.")
    is_mixed = models.BooleanField(default=False, help_text="The files write it in different ways.")
    fingerprint = models.JSONField()
    rules = models.JSONField(
        null=True, help_text="A person's, which replace the type that all its cells have."
    )
    evidence = models.JSONField(default=dict, help_text="Derived: by file id, how that writes the values.")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["table", "position"], name="one_column_a_position")]

    @property
    def thing(self) -> str:
        """Its name in the history's links."""
        return f"column/{self.pk}"


class Suggestion(models.Model):
    """What the model proposes. Each run replaces it, and each decision ranks it again."""

    column = models.OneToOneField(Column, models.CASCADE, related_name="suggestion")
    label = models.TextField(blank=True)
    confidence = models.FloatField()
    confident = models.BooleanField()
    weak = models.BooleanField()
    early = models.BooleanField(default=False, help_text="Made without the model, while it was downloaded.")
    kind = models.CharField(max_length=60, blank=True)
    candidates = models.JSONField()
    other_points = models.FloatField(null=True)
    evidence = models.JSONField()
    ranking = models.JSONField(null=True, help_text="The engine's, from which the candidates are chosen.")
    group = models.CharField(
        max_length=40, blank=True, help_text="Shared by columns that are ranked together."
    )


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
