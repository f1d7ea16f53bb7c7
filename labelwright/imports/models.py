import json
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, TypeVar

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from labelwright.imports import kinds, numbers
from labelwright.later_files.reading_choices import as_options
from labelwright.later_files.types import Mode
from labelwright.projects.models import Project, Upload

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_Options = TypeVar("_Options", bound="DataclassInstance")


class State(models.TextChoices):
    PREVIEW = "preview"
    IMPORTING = "importing"
    PRESENT = "present"
    FAILED = "failed"
    CANCELLED = "cancelled"
    #: In the bin.
    REMOVED = "removed"
    #: Another reading of its upload has taken its place.
    REPLACED = "replaced"
    #: Never imported, and deleted once what its import wrote has been.
    DISCARDED = "discarded"


#: The states of a file that has never been present.
PENDING = [State.PREVIEW, State.IMPORTING, State.FAILED, State.CANCELLED]


class Stage(models.TextChoices):
    """How far an import has come that has written something and is not whole."""

    READING = "reading"
    STORING = "storing"


class File(models.Model):
    """One reading of an upload. Another sheet, or reading it again, is another file of the same upload."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="files")
    kind = models.CharField(max_length=40)
    name = models.CharField(max_length=420)
    upload = models.ForeignKey(Upload, models.RESTRICT, related_name="files")
    is_copy = models.BooleanField(default=False, help_text="Its upload is a copy of a project's table.")
    options = models.JSONField(default=dict)
    sheet = models.TextField(blank=True, help_text="The one that is read, if there are several.")
    replaces = models.ForeignKey("self", models.SET_NULL, null=True, related_name="replacements")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    later = models.JSONField(default=dict, help_text="What it is a later file of, and how: `Choices`.")
    subject = models.CharField(max_length=64, blank=True, help_text="Of the import that it takes turns with.")

    state = models.CharField(max_length=10, choices=State, default=State.PREVIEW)
    stage = models.CharField(max_length=10, choices=Stage, blank=True)
    error = models.TextField(blank=True)
    rows = models.PositiveIntegerField(default=0)
    row_length = models.PositiveIntegerField(
        default=0, db_default=0, help_text="The mean, in characters, if known. It sizes batches."
    )
    known = models.PositiveIntegerField(default=0, help_text="Of its rows, those that were there already.")
    rejected = models.PositiveIntegerField(default=0)
    problems = models.JSONField(default=list, help_text="Line, message and rejected of the first.")
    unlisted = models.PositiveIntegerField(default=0, help_text="How many more problems there are.")
    details = models.JSONField(default=dict, help_text="Whatever its importer keeps.")
    comparison = models.JSONField(default=dict, help_text="Of a later file with the rows before it.")

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(state__in=State.values), name="file_state_known"),
            models.CheckConstraint(
                condition=Q(stage="") | ~Q(state=State.PRESENT), name="present_file_is_whole"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} – {self.sheet}" if self.sheet else self.name

    def get_absolute_url(self) -> str:
        if self.state == State.PREVIEW:
            return reverse("imports:preview", args=[self.project_id])
        return reverse("imports:file", args=[self.project_id, self.pk])

    @property
    def file_kind(self) -> kinds.FileKind:
        return kinds.get(self.kind)

    @property
    def own_name(self) -> str:
        """Empty for pasted text, whose name tells nothing."""
        return "" if self.name == self.file_kind.pasted_name else str(self)

    @property
    def thing(self) -> str:
        """Its name in the history's links."""
        return f"file/{self.pk}"

    @property
    def added(self) -> int:
        return self.rows - self.known

    @property
    def options_text(self) -> str:
        """For a page to send back, so that a file is accepted only as it was shown."""
        return json.dumps(self.options, sort_keys=True)

    def read_with(self, options: Mapping[str, Any]) -> "File":
        """A copy to try other options on, and not to save."""
        other = copy(self)
        other.options = dict(options)
        return other

    def options_as(self, cls: type[_Options], **defaults: Any) -> _Options:
        """Those of its options that a reader's dataclass has."""
        return as_options(cls, defaults | self.options)


class Source(models.Model):
    """Rows that are numbered together from 1, such as a table, a corpus or a site.

    A row that a later file changes gets another number. Its id stays its first number.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources")
    last_number = models.PositiveIntegerField(default=0, help_text="Beyond it, an import is not whole.")
    size = models.PositiveIntegerField(default=0, help_text="The rows that are there.")
    bounds = models.BinaryField(default=bytes, help_text="Start and stop of each range of those, packed.")

    def present(self, field: str = "number") -> Q:
        """For a query of this source's rows: those that were there when it was loaded."""
        return numbers.condition(field, bytes(self.bounds))

    def ranges(self) -> list[range]:
        """The numbers of the rows that are there."""
        return numbers.ranges(self.bounds)

    def has(self, number: int) -> bool:
        return bisect_right(numbers.unpack(self.bounds), number) % 2 == 1

    def files(self) -> "models.QuerySet[File]":
        """Those that are present, the oldest first."""
        return File.objects.filter(holdings__source=self, state=State.PRESENT).order_by(
            "holdings__turn", "pk"
        )

    def present_holdings(self) -> "models.QuerySet[Holding]":
        """The oldest first."""
        return self.holdings.filter(file__state=State.PRESENT).order_by("turn", "file_id")


class RecipeSource(models.Model):
    """What a recipe knew of a source, by which its first file here is known."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="recipes")
    series = models.IntegerField(default=0)
    known = models.JSONField()


class Holding(models.Model):
    """The rows of one source that one file holds."""

    file = models.ForeignKey(File, models.CASCADE, related_name="holdings")
    source = models.ForeignKey(Source, models.CASCADE, related_name="holdings")
    name = models.TextField(blank=True, help_text="What the file calls the source.")
    size = models.PositiveIntegerField(default=0)
    packed_numbers = models.BinaryField(default=bytes)
    packed_lines = models.BinaryField(default=bytes)
    turn = models.PositiveIntegerField(
        default=0, help_text="Of two versions of a row, the later turn's holds."
    )
    series = models.IntegerField(default=0, help_text="Shared by files that follow one another.")
    columns = models.JSONField(
        default=list, help_text="In order: the source's name for each, and its header."
    )

    is_later = models.BooleanField(default=False)
    mode = models.CharField(
        max_length=10, blank=True, help_text="If someone chose; else its rows were added."
    )
    key = models.JSONField(default=list)
    packed_versions = models.BinaryField(default=bytes, help_text="The numbers that it gave to known rows.")
    packed_ids = models.BinaryField(default=bytes, help_text="The ids of those rows.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "source"], name="one_holding_a_source")]

    def numbers(self) -> Sequence[int]:
        """In the file's order."""
        return numbers.remembered(bytes(self.packed_numbers))

    @property
    def replaces(self) -> bool:
        return self.mode == Mode.REPLACE


class Digests(models.Model):
    """Eight bytes for each of some consecutive rows, by which they are known in a later file."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="digests", db_index=False)
    columns = models.CharField(max_length=32, blank=True, help_text="A hash of those; empty for whole rows.")
    start = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "columns", "start"], name="digests_start_once")
        ]


class Chunk(models.Model):
    """Rows that have been read, and wait for a worker to store them."""

    file = models.ForeignKey(File, models.CASCADE, related_name="chunks")
    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    size = models.PositiveIntegerField()
    rows = models.TextField(help_text="JSON as text, since PostgreSQL's jsonb would reorder keys.")
