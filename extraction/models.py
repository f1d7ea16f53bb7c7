"""Records stay as they came. Rows are derived from them, the target's columns and people's decisions."""

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from extraction.engine import DEFAULT_MODEL, MODELS
from labelwright.files import records, schemas
from labelwright.projects.models import Project, Upload
from labelwright.values.types import NUMERIC, ColumnType

SlotColumns = dict[int, int | None]
"""For each slot of a site, the id of its column, or None if it is left out."""


class Target(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    model = models.CharField(max_length=20, default=DEFAULT_MODEL)
    training_version = models.PositiveBigIntegerField(
        default=0, help_text="Rises when there is more to learn from."
    )

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(model__in=MODELS), name="mapping_model_known")]

    def columns(self) -> list["Column"]:
        return list(self.all_columns.filter(removed=False).order_by("position"))

    def record_sets(self) -> "models.QuerySet[RecordSet]":
        return RecordSet.objects.filter(intake__target=self, live=True).order_by("id")

    def sets_in_table(self) -> "models.QuerySet[RecordSet]":
        return self.record_sets().filter(Q(approval__isnull=False) | Q(intake__kind=Kind.ROWS))

    def unchecked_sets(self) -> "models.QuerySet[RecordSet]":
        return self.sets_in_table().filter(checked__lt=F("revision"))

    def open_sets(self) -> "models.QuerySet[RecordSet]":
        return self.record_sets().filter(site__isnull=False, approval=None)

    def example_set(self) -> "RecordSet | None":
        """The first rows of its own, which show how its values are written."""
        return self.record_sets().filter(intake__kind=Kind.ROWS).first()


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


class Kind(models.TextChoices):
    RECORDS = "records", _("Records to map")
    LABELLED = "labelled", _("Labelled records")
    ROWS = "rows", _("Rows of the target")


class State(models.TextChoices):
    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"
    REMOVED = "removed"


class Intake(models.Model):
    """One file, or one relation of another project, and how its reading went."""

    target = models.ForeignKey(Target, models.CASCADE, related_name="intakes")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=420)
    upload = models.ForeignKey(Upload, models.RESTRICT, null=True, related_name="+")
    relation = models.CharField(max_length=200, blank=True)
    options = models.JSONField(default=dict)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    surveyed = models.BooleanField(default=False, help_text="Its file has been read, into parcels.")
    error = models.TextField(blank=True)
    is_page = models.BooleanField(default=False)
    selector = models.TextField(blank=True, help_text="What picks the records that were found on a page.")
    kept = models.PositiveIntegerField(default=0)
    known = models.PositiveIntegerField(default=0, help_text="Records that their site had already.")
    rejected = models.PositiveIntegerField(default=0)
    problems = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(kind__in=Kind.values), name="intake_kind_known"),
            models.CheckConstraint(condition=Q(state__in=State.values), name="intake_state_known"),
            models.CheckConstraint(
                condition=Q(upload__isnull=False, relation="") | (Q(upload=None) & ~Q(relation="")),
                name="intake_has_one_origin",
            ),
        ]


class Site(models.Model):
    target = models.ForeignKey(Target, models.CASCADE, related_name="sites")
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
    # The target's rows tell a caption from a value, so later ones must not change the approved rows.
    examples = models.ForeignKey("RecordSet", models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def columns(self) -> SlotColumns:
        return dict(self.mapping)


class RecordSet(models.Model):
    """The records that one intake holds of one source. Only records to map have a site."""

    intake = models.ForeignKey(Intake, models.CASCADE, related_name="record_sets")
    source = models.CharField(max_length=200)
    site = models.ForeignKey(Site, models.CASCADE, null=True, related_name="record_sets")
    approval = models.ForeignKey(Approval, models.SET_NULL, null=True, related_name="record_sets")
    live = models.BooleanField(default=False, help_text="Whole, and not removed.")
    size = models.PositiveIntegerField(default=0)
    left_out = models.JSONField(
        default=list, help_text="In order, the records that a person wants no row of."
    )
    revision = models.PositiveIntegerField(default=1, help_text="Rises whenever its rows change.")
    checking = models.PositiveIntegerField(default=0, help_text="The revision that a job has begun to check.")
    checked = models.PositiveIntegerField(default=0, help_text="The revision that its findings are of.")
    counts = models.JSONField(default=list, help_text="Pairs of slot and the number of records that have it.")
    samples = models.JSONField(default=list, help_text="Pairs of slot and a few of its texts.")
    changes = models.JSONField(default=list, help_text="How it differs from the site's earlier layout.")
    format = models.JSONField(default=dict, help_text="How it writes its values: a SourceFormat.")
    new_layout = models.JSONField(default=dict, help_text="What its site's will be once it is live.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["intake", "source"], name="one_batch_a_source"),
            models.CheckConstraint(
                condition=Q(approval=None) | Q(site__isnull=False), name="only_a_site_is_approved"
            ),
            models.CheckConstraint(condition=Q(checked__lte=F("revision")), name="batch_checked_no_further"),
        ]

    @property
    def row_count(self) -> int:
        return self.size - len(self.left_out)

    def number_of_row(self, row: int) -> int:
        for number in self.left_out:
            row += number <= row
        return row


class Parcel(models.Model):
    """Consecutive records that have been read, and wait for a worker to store them."""

    record_set = models.ForeignKey(RecordSet, models.CASCADE, related_name="+")
    start = models.PositiveIntegerField(help_text="The number of its first record.")
    size = models.PositiveIntegerField()
    records = models.JSONField(help_text="Line, digest, elements and labels of each.")


class Record(models.Model):
    record_set = models.ForeignKey(RecordSet, models.CASCADE, related_name="records", db_index=False)
    number = models.PositiveIntegerField(help_text="Its place in its set, from 0.")
    line = models.PositiveIntegerField()
    elements = models.JSONField(help_text="Text, path and key of each.")
    # Settled when the record is read, so that a layout that grows later moves nothing.
    slots = models.JSONField(default=list)
    labels = models.JSONField(default=list, help_text="Column ids, where the file itself gave them.")
    digest = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record_set", "number"], name="record_numbered_once")]

    @property
    def is_left_out(self) -> bool:
        return self.number in self.record_set.left_out

    @property
    def origin(self) -> str:
        place = f"{self.record_set.intake.name}:{self.line}"
        return f"{self.record_set.source} · {place}" if self.record_set.site_id else place

    @property
    def short_origin(self) -> str:
        """Without the site, where the file is named after it."""
        place = f"{self.record_set.intake.name}:{self.line}"
        return place if place.startswith(self.record_set.source) else self.origin

    def plain(self, source: str = "") -> records.Record:
        elements = (records.Element(text, None, path, key) for text, path, key in self.elements)
        return records.Record(source, tuple(elements), self.line)


class Suggestion(models.Model):
    """What the model makes of a site. Each run replaces it; nothing in it is a decision."""

    site = models.OneToOneField(Site, models.CASCADE, primary_key=True, related_name="+")
    ranked = models.JSONField(help_text="For each slot, pairs of column id and probability, best first.")
    strays = models.JSONField(default=list, help_text="Elements that seem not to belong with their slot.")
    strays_basis = models.JSONField(default=list, help_text="The sets and columns they were sought with.")


class Choice(models.Model):
    """A person's column for a field of a site that is under review. No column means to leave it out."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="choices")
    slot = models.IntegerField()
    column = models.ForeignKey(Column, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site", "slot"], name="one_choice_a_field")]


class Override(models.Model):
    """A person's column for one element of one record, whatever its field's is."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="overrides")
    element = models.PositiveIntegerField()
    column = models.ForeignKey(Column, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record", "element"], name="one_override_an_element")]


class Finding(models.Model):
    """An index of the table's rows by key and by fault. A row with neither has no finding."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="+")
    record_set = models.ForeignKey(RecordSet, models.CASCADE, related_name="findings")
    key = models.BigIntegerField(null=True, db_index=True, help_text="A digest of the key's values.")
    flagged = models.BooleanField()


class Report(models.Model):
    target = models.OneToOneField(Target, models.CASCADE, primary_key=True, related_name="+")
    training_version = models.PositiveBigIntegerField(help_text="The target's count when this was measured.")
    model = models.CharField(max_length=20)
    figures = models.JSONField()
