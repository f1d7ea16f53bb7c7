"""Records stay as they came. Rows are derived from them, the target's columns and people's decisions."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from extraction.engine import DEFAULT_MODEL, MODELS
from labelwright.files import records, schemas
from labelwright.imports.models import File, Source
from labelwright.projects.models import Project
from labelwright.values.types import NUMERIC, ColumnType

#: What the target's relations are stored as. A row's id is its record's `row_id`.
RELATION = "table"

#: For record sets that wait for a person.
OPEN = Q(approval=None) | Q(needs_look=True)

SlotColumns = dict[int, int | None]
"""For each slot of a site, the id of its column, or None if it is left out."""


class Kind(models.TextChoices):
    """The keys of this workflow's kinds of file."""

    RECORDS = "records", _("Records to map")
    LABELLED = "labelled", _("Labelled records")
    ROWS = "rows", _("Rows of the target")


class PresentTargets(models.Manager["Target"]):
    def get_queryset(self) -> "models.QuerySet[Target]":
        return self.with_removed().filter(removed=False).defer("recipe")

    def with_removed(self) -> "models.QuerySet[Target]":
        return super().get_queryset()


class Target(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    model = models.CharField(max_length=20, default=DEFAULT_MODEL)
    training_version = models.PositiveBigIntegerField(
        default=0, help_text="Rises when there is more to learn from."
    )
    outdated_before = models.PositiveBigIntegerField(
        default=0, help_text="Suggestions from an earlier training version than this must be made again."
    )
    recipe = models.JSONField(
        default=dict,
        help_text="What a recipe gave the model to learn from: `rows` and `labelled`, by column id.",
    )
    removed = models.BooleanField(default=False, help_text="Undone. It stays for the files in the bin.")

    objects = PresentTargets()

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(model__in=MODELS), name="mapping_model_known")]

    def columns(self) -> list["Column"]:
        return list(self.all_columns.filter(removed=False).order_by("position"))

    def record_sets(self) -> "models.QuerySet[RecordSet]":
        """Those of which some record is there."""
        return self.all_sets.filter(size__gt=0).order_by("id")

    def open_sets(self) -> "models.QuerySet[RecordSet]":
        return self.record_sets().filter(OPEN, site__isnull=False)

    def example_set(self) -> "RecordSet | None":
        """The first rows of its own, which show how its values are written."""
        return self.record_sets().filter(file__kind=Kind.ROWS).first()


class Column(models.Model):
    """Decisions name a column by id, so it can be renamed. A removed one stays, for undo."""

    target = models.ForeignKey(Target, models.CASCADE, related_name="all_columns")
    position = models.PositiveIntegerField()
    name = models.CharField(max_length=schemas.LONGEST_NAME)
    type = models.CharField(max_length=10, default=ColumnType.TEXT.value)
    required = models.BooleanField(default=False)
    repeats = models.BooleanField(null=True)
    key = models.BooleanField(default=False)
    constraints = models.JSONField(default=dict, help_text="Its other rules: see `Rules.constraints`.")
    removed = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["target", "name"], condition=Q(removed=False), name="target_column_named_once"
            ),
            models.CheckConstraint(
                condition=Q(type__in=[kind.value for kind in ColumnType]), name="target_column_type_known"
            ),
        ]

    @property
    def is_numeric(self) -> bool:
        return self.type in NUMERIC

    def plain(self) -> schemas.Column:
        return schemas.Column(
            self.name, self.type, self.required, self.key, repeats=self.repeats, **self.constraints
        )


class Site(models.Model):
    target = models.ForeignKey(Target, models.CASCADE, related_name="sites")
    source = models.OneToOneField(Source, models.CASCADE, related_name="site")
    name = models.CharField(max_length=200)
    layout = models.JSONField(default=dict)
    live = models.BooleanField(default=False, help_text="Whether it has records.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["target", "name"], condition=Q(live=True), name="site_named_once")
        ]


class Approval(models.Model):
    """A person's word on a whole mapping. It never changes; a record set may let go of it."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="approvals")
    mapping = models.JSONField(help_text="Pairs of slot and column id.")
    units = models.JSONField(default=dict, help_text="By column id, the unit of its field, if that has one.")
    # The target's rows tell a caption from a value, so later ones must not change the approved rows.
    examples = models.ForeignKey("RecordSet", models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    recipe = models.JSONField(
        null=True, help_text="If a recipe brought it: its `examples`, by column id, and its site's `format`."
    )

    @property
    def approver(self) -> str:
        return "" if self.recipe else self.created_by.username

    @property
    def columns(self) -> SlotColumns:
        return dict(self.mapping)


class RecordSet(models.Model):
    """The records that one file was the first to bring to one source. They are approved together.

    They outlast the file: each is there for as long as any present file holds it. Only records to map have a
    site.
    """

    target = models.ForeignKey(Target, models.CASCADE, related_name="all_sets")
    file = models.ForeignKey(File, models.RESTRICT, related_name="record_sets")
    source = models.ForeignKey(Source, models.CASCADE, related_name="record_sets")
    name = models.CharField(max_length=200, help_text="Its source's.")
    site = models.ForeignKey(Site, models.CASCADE, null=True, related_name="record_sets")
    approval = models.ForeignKey(Approval, models.SET_NULL, null=True, related_name="record_sets")
    needs_look = models.BooleanField(
        default=False, help_text="It fits its approval, but has a field more or less, which nobody has seen."
    )
    start = models.PositiveIntegerField(default=1, help_text="The source's number for its first record.")
    total = models.PositiveIntegerField(default=0, help_text="Its records, there or not.")
    size = models.PositiveIntegerField(default=0, help_text="Those that are there.")
    left_out = models.JSONField(
        default=list, help_text="In order, the records that a person wants no row of."
    )
    revision = models.PositiveIntegerField(
        default=1,
        help_text="A hash of which of its records are there, and of the files that they are read from.",
    )
    counts = models.JSONField(default=list, help_text="Pairs of slot and the number of records that have it.")
    samples = models.JSONField(default=list, help_text="Pairs of slot and a few of its texts.")
    changes = models.JSONField(default=list, help_text="How it differs from the site's earlier layout.")
    format = models.JSONField(default=dict, help_text="How its file writes values: a SourceFormat.")
    new_layout = models.JSONField(default=dict, help_text="What its site's will be once the file is whole.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["file", "source"], name="one_set_a_source"),
            models.CheckConstraint(
                condition=Q(approval=None) | Q(site__isnull=False), name="only_a_site_is_approved"
            ),
        ]

    @property
    def is_open(self) -> bool:
        return not self.approval_id or self.needs_look

    def among(self, ranges: Sequence[range]) -> list[range]:
        """The numbers of its records that are in these ranges of its source's."""
        own = (
            range(max(each.start - self.start, 0), min(each.stop - self.start, self.total)) for each in ranges
        )
        return [each for each in own if each]

    @cached_property
    def numbers(self) -> Sequence[int]:
        """Of its records that are there."""
        if self.size == self.total:
            return range(self.total)
        return list(chain.from_iterable(self.among(self.source.ranges())))

    @cached_property
    def row_numbers(self) -> Sequence[int]:
        """Without those that are left out."""
        left_out = set(self.left_out)
        return [number for number in self.numbers if number not in left_out] if left_out else self.numbers

    @property
    def row_count(self) -> int:
        return self.size - len(self.left_out) if self.size == self.total else len(self.row_numbers)


class Record(models.Model):
    """One version of a row."""

    first_id = models.BigIntegerField(
        null=True, help_text="Of the row's first version, if this is a later one."
    )
    record_set = models.ForeignKey(RecordSet, models.CASCADE, related_name="records", db_index=False)
    number = models.PositiveIntegerField(help_text="Its place in the set, from 0.")
    line = models.PositiveIntegerField(help_text="In its set's file.")
    elements = models.JSONField(help_text="Text, path and key of each.")
    # Settled when the record is read, so that a layout that grows later moves nothing.
    slots = models.JSONField(default=list)
    labels = models.JSONField(default=list, help_text="Column ids, where the file itself gave them.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record_set", "number"], name="record_numbered_once")]
        indexes = [
            models.Index(fields=["first_id"], name="record_by_row", condition=Q(first_id__isnull=False))
        ]

    @property
    def row_id(self) -> int:
        """For life."""
        return self.first_id or self.pk

    @property
    def is_there(self) -> bool:
        own = self.record_set
        return own.size == own.total or own.source.has(own.start + self.number)

    @property
    def is_left_out(self) -> bool:
        return self.number in self.record_set.left_out

    @cached_property
    def place(self) -> tuple[File, int]:
        """Its file and line. Where that file has gone, `selectors.places` puts another's here."""
        return self.record_set.file, self.line

    @property
    def origin(self) -> str:
        return (
            f"{self.record_set.name} · {self._file_and_line}"
            if self.record_set.site_id
            else self._file_and_line
        )

    @property
    def short_origin(self) -> str:
        """Without the site, where the file is named after it."""
        return self._file_and_line if self._file_and_line.startswith(self.record_set.name) else self.origin

    @property
    def _file_and_line(self) -> str:
        file, line = self.place
        return f"{file.name}:{line}"

    def plain(self, source: str = "") -> records.Record:
        return plain_record(self.elements, self.line, source)


def plain_record(stored: Sequence[Sequence[str]], line: int, source: str = "") -> records.Record:
    # Calling `Element` itself for each takes twice as long.
    elements = [tuple.__new__(records.Element, (text, None, path, key)) for text, path, key in stored]
    return records.Record(source, tuple(elements), line)


class Suggestion(models.Model):
    """What the model makes of a site. Each run replaces it; nothing in it is a decision."""

    site = models.OneToOneField(Site, models.CASCADE, primary_key=True, related_name="+")
    ranked = models.JSONField(help_text="For each slot, pairs of column id and probability, best first.")
    training_version = models.PositiveBigIntegerField(default=0, help_text="The target's, when it was made.")
    answers = models.JSONField(default=dict, help_text="The language model's, so that it is asked only once.")
    strays = models.JSONField(default=list, help_text="Elements that seem not to belong with their slot.")
    strays_basis = models.JSONField(default=list, help_text="The sets and columns they were sought with.")


class Choice(models.Model):
    """A person's column for a field of a site that is under review. No column means to leave it out."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="choices")
    slot = models.IntegerField()
    column = models.ForeignKey(Column, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site", "slot"], name="one_choice_a_field")]


class Reshape(models.Model):
    """A person's rule for a column, for all of a site's records. It beats the fields that go there."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="reshapes")
    column = models.ForeignKey(Column, models.CASCADE, related_name="+")
    rule = models.JSONField(help_text="See `engine.reshaping.rules`.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site", "column"], name="one_rule_a_column")]


class Override(models.Model):
    """A person's column for one element of one record, whatever its field's is."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="overrides")
    element = models.PositiveIntegerField()
    column = models.ForeignKey(Column, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record", "element"], name="one_override_an_element")]


class Report(models.Model):
    target = models.OneToOneField(Target, models.CASCADE, primary_key=True, related_name="+")
    training_version = models.PositiveBigIntegerField(help_text="The target's count when this was measured.")
    model = models.CharField(max_length=20)
    figures = models.JSONField()
