"""A project's corpus, and its attributes."""

from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.engine import same_ads
from annotation.engine.rows.attributes import LISTS, AttributeRules
from annotation.engine.types import DEFAULT_MODEL
from annotation.models.ads import DECIDED, Ad, AdQuerySet, AdText, State, one_of
from annotation.models.results import StoredModel
from labelwright.files.ads.types import flattened
from labelwright.imports.models import File, Source
from labelwright.projects import history
from labelwright.projects.models import Project
from labelwright.relations.column_types import TYPE_TITLES
from labelwright.values.types import NUMERIC, ColumnType

#: The key of the corpus's relation. A row's id is its ad's `row_id`.
RELATION = "ads"


class Corpus(models.Model):
    """A project's ads, and its settings."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    model_name = models.CharField(max_length=20, default=DEFAULT_MODEL)
    goal_percent = models.PositiveSmallIntegerField(default=20)
    double_percent = models.PositiveSmallIntegerField(default=0)
    # Of the ads' other fields, the names of those that annotators see. "id" is the ad's own id.
    annotator_fields = models.JSONField(default=list)
    # Which ads are there. Null until the first import.
    source = models.OneToOneField(Source, models.CASCADE, null=True, related_name="+")
    # The ads that are there, without the duplicates.
    distinct = models.PositiveIntegerField(default=0)
    # How the ads write numbers and denials: the fields of `engine.attributes.Conventions`.
    conventions = models.JSONField(default=dict)
    # The queue offers the ads that are likeliest to hold this attribute.
    sought = models.ForeignKey("Attribute", models.SET_NULL, null=True, related_name="+")
    # Rises with each change to what the model learns from, so that a page can tell what is out of date.
    changes = models.PositiveIntegerField(default=0)
    extracted_at_change = models.PositiveIntegerField(null=True)
    # Saves start no retraining before both of these are reached.
    retrain_at_change = models.PositiveIntegerField(default=0)
    retrain_after = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(goal_percent__range=(1, 100)), name="corpus_goal_is_a_share"),
            models.CheckConstraint(condition=Q(double_percent__lte=100), name="corpus_double_is_a_share"),
        ]

    @classmethod
    def of(cls, project: Project) -> "Corpus":
        corpus, _made = cls.objects.select_related("source").get_or_create(project=project)
        corpus.project = project
        return corpus

    def present(self, field: str = "number") -> Q:
        """For a query of this corpus's ads: those that a present file holds."""
        return self.source.present(field) if self.source else Q(pk__in=[])

    @property
    def ads(self) -> AdQuerySet:
        return Ad.objects.filter(self.present(), corpus=self)

    @property
    def size(self) -> int:
        return self.source.size if self.source else 0

    @property
    def last_number(self) -> int:
        return self.source.last_number if self.source else 0

    @property
    def files(self) -> "models.QuerySet[File]":
        """Those that are present, the oldest first."""
        return self.source.files() if self.source else File.objects.none()

    @cached_property
    def file_ids(self) -> dict[int, int]:
        """Of `files`, each with its place among them."""
        return {pk: place for place, pk in enumerate(self.files.values_list("pk", flat=True))}

    @property
    def goal(self) -> int:
        return -(-self.distinct * self.goal_percent // 100)

    def count_decided(self) -> int:
        return self.ads.filter(state__in=DECIDED).count()

    def field_names(self) -> list[str]:
        """Of the fields that came with the ads, beside their text."""
        names: list[str] = []
        for details in self.files.values_list("details", flat=True):
            names += ["id", *details["field_names"]] if details["has_ids"] else details["field_names"]
        return list(dict.fromkeys(names))

    def fields_of(self, ad: AdText) -> dict[str, Any]:
        return flattened(same_ads.given_by(ad.extras, self.file_ids)[1])

    @property
    def borrowed_model(self) -> StoredModel | None:
        return self.stored_models.filter(borrowed=True, in_use=True).defer("content").first()

    @property
    def can_extract(self) -> bool:
        return self.ads.filter(state=State.TAGGED).exists() or self.borrowed_model is not None

    def note_change(self) -> None:
        Corpus.objects.filter(pk=self.pk).update(changes=F("changes") + 1)

    def lock(self) -> None:
        """Makes changes to the corpus take turns until the transaction ends, and reads it afresh."""
        project = self.project
        history.lock(project)
        self.refresh_from_db(from_queryset=Corpus.objects.select_related("source"))
        self.project = project
        vars(self).pop("file_ids", None)


class Attribute(models.Model):
    """Merging and removing only mark it, so that its spans outlast both and either can be undone."""

    class Colour(models.TextChoices):
        BLUE = "blue", _("Blue")
        ORANGE = "orange", _("Orange")
        GREEN = "green", _("Green")
        PINK = "pink", _("Pink")
        YELLOW = "yellow", _("Yellow")
        VIOLET = "violet", _("Violet")
        TEAL = "teal", _("Teal")
        RED = "red", _("Red")
        LIME = "lime", _("Lime")
        SKY = "sky", _("Sky")
        PURPLE = "purple", _("Purple")
        BROWN = "brown", _("Brown")

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="attributes")
    name = models.CharField(_("Name"), max_length=100)
    type = models.CharField(
        _("Type"),
        max_length=10,
        choices=[(kind.value, title) for kind, title in TYPE_TITLES.items()],
        default=ColumnType.TEXT.value,
    )
    # Its other rules: those of `Rules.constraints`, and `required` and `key`.
    constraints = models.JSONField(default=dict)
    repeats = models.CharField(_("If repeated"), max_length=10, default="best")
    colour = models.CharField(_("Colour"), max_length=10, choices=Colour)
    key = models.CharField(_("Key"), max_length=1, blank=True)
    guideline = models.TextField(_("Guideline"), max_length=2000, blank=True)
    # As in `AttributeRules`.
    values = models.JSONField(default=list)
    words = models.JSONField(default=list)
    rejected_words = models.JSONField(default=list)
    field = models.TextField(blank=True)
    active = models.BooleanField(default=True)
    merged_into = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "corpus", Lower("name"), condition=Q(active=True), name="attribute_name_once"
            ),
            models.UniqueConstraint(
                fields=["corpus", "key"], condition=Q(active=True) & ~Q(key=""), name="attribute_key_once"
            ),
            models.CheckConstraint(condition=~Q(name=""), name="attribute_is_named"),
            models.CheckConstraint(
                condition=Q(merged_into=None) | Q(active=False), name="merged_is_inactive"
            ),
            one_of("type", [kind.value for kind in ColumnType], "attribute_type_known"),
        ]

    @property
    def thing(self) -> str:
        """Its name in the history's links."""
        return f"attribute/{self.pk}"

    @property
    def is_numeric(self) -> bool:
        return self.type in NUMERIC

    def rules(self) -> AttributeRules:
        lists = {name: getattr(self, name) for name in LISTS}
        return AttributeRules(
            self.name, self.type, repeat=self.repeats, field=self.field, **lists, **self.constraints
        )
