from collections.abc import Container, Iterable, Iterator
from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import Exists, F, OuterRef, Prefetch, Q
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.engine import same_ads
from annotation.engine.rows.attributes import AttributeRules
from annotation.engine.types import DEFAULT_MODEL, StoredSpan, with_suggestions
from labelwright.imports.models import File, Source
from labelwright.projects import history
from labelwright.projects.models import Project
from labelwright.relations.column_types import TYPE_TITLES
from labelwright.values.types import NUMERIC, ColumnType


def _one_of(field: str, values: Iterable[str], name: str) -> models.CheckConstraint:
    return models.CheckConstraint(condition=Q(**{f"{field}__in": list(values)}), name=name)


#: The key of the corpus's relation. A row's id is its ad's number.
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
    def ads(self) -> "AdQuerySet":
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
    def file_ids(self) -> set[int]:
        return set(self.files.values_list("pk", flat=True))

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

    @property
    def borrowed_model(self) -> "StoredModel | None":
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
            _one_of("type", [kind.value for kind in ColumnType], "attribute_type_known"),
        ]

    @property
    def thing(self) -> str:
        """Its name in the history's links."""
        return f"attribute/{self.pk}"

    @property
    def is_numeric(self) -> bool:
        return self.type in NUMERIC

    def rules(self) -> AttributeRules:
        return AttributeRules(self.name, self.type, repeat=self.repeats, **self.constraints)


class State(models.TextChoices):
    NEW = "new", _("Not tagged")
    TAGGED = "tagged", _("Tagged")
    EMPTY = "empty", _("Nothing to tag")
    SKIPPED = "skipped", _("Skipped")
    FLAGGED = "flagged", _("Flagged")
    RETURNED = "returned", _("Sent back")
    DISPUTED = "disputed", _("In dispute")


#: A person has settled the ad's row, and the model learns from it.
DECIDED = [State.TAGGED, State.EMPTY]
#: What a person can make of an ad.
ANSWERS = [*DECIDED, State.SKIPPED, State.FLAGGED]
#: The ad waits for an analyst.
TO_REVIEW = [State.DISPUTED, State.FLAGGED]
_SEEN = [*ANSWERS, State.RETURNED, State.DISPUTED]


def all_taggings(path: str = "taggings") -> Prefetch:
    taggings = Tagging.objects.select_related("person").prefetch_related("spans")
    return Prefetch(path, taggings, to_attr="all_taggings")


class AdQuerySet(models.QuerySet["Ad"]):
    def with_spans(self) -> "AdQuerySet":
        ads = self.select_related("tagging__person", "suggestion")
        return ads.prefetch_related("tagging__spans")

    def with_taggings(self) -> "AdQuerySet":
        ads = self.select_related("suggestion", "pick")
        return ads.prefetch_related(all_taggings())

    def with_a_row(self) -> "AdQuerySet":
        """As `Ad.has_row` has it."""
        has_spans = Exists(TaggedSpan.objects.filter(tagging=OuterRef("tagging")))
        return self.filter(Q(suggestion__isnull=False) | Q(tagging__suggestions__isnull=False) | has_spans)

    def in_chunks(self, size: int, first: int, last: int) -> Iterator[list["Ad"]]:
        """From one number to another. Each chunk is a query of its own, so that no cursor stays open."""
        for start in range(first, last + 1, size):
            numbers = start, min(start + size - 1, last)
            if chunk := list(self.filter(number__range=numbers).order_by("number")):
                yield chunk


class Ad(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+", db_index=False)
    # Its row in the corpus's source.
    number = models.PositiveIntegerField()
    # A hash of the text. It finds duplicates, and its order is a fixed random order.
    digest = models.BigIntegerField()
    duplicate = models.BooleanField(default=False)
    # The tagging that gives the row, and the state that all of them add up to: see `services.ad_state`.
    tagging = models.OneToOneField("Tagging", models.RESTRICT, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.NEW)
    # Changes with each save. One that started from another revision is a conflict.
    revision = models.PositiveIntegerField(default=0)
    text = models.TextField()
    # For each file, the id and other fields that it gives. JSON as text, since jsonb would reorder them.
    extras = models.TextField(blank=True)

    objects = AdQuerySet.as_manager()
    all_taggings: list["Tagging"]

    class Meta:
        indexes = [
            models.Index(fields=["corpus", "digest", "number", "duplicate"], name="ad_by_digest"),
            models.Index(fields=["corpus", "state", "digest", "number", "duplicate"], name="ad_by_state"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["corpus", "number"], name="ad_number_once"),
            models.CheckConstraint(condition=~Q(text=""), name="ad_has_text"),
            models.CheckConstraint(
                condition=Q(state=State.NEW, tagging=None) | Q(state__in=_SEEN, tagging__isnull=False),
                name="ad_state_has_a_tagging",
            ),
        ]

    @property
    def is_decided(self) -> bool:
        return self.state in DECIDED

    def id_and_fields(self, file_ids: Container[int]) -> same_ads.IdAndFields:
        """As these files give them: see `Corpus.file_ids`."""
        return same_ads.merged(each for pk, each in same_ads.by_file(self.extras).items() if pk in file_ids)

    def person_spans(self) -> list[StoredSpan]:
        return self.tagging.own_spans if self.tagging else []

    def model_spans(self) -> list[StoredSpan]:
        return self.suggestion.spans if hasattr(self, "suggestion") else []

    def spans_of(
        self, tagging: "Tagging | None", offered: list[StoredSpan] | None = None
    ) -> list[StoredSpan]:
        """The one rule for an ad's tags: a person's own, with the suggestions that they left standing.

        Until they have ruled on any, those are the model's latest, or else those `offered`.
        """
        suggestions = self.model_spans() if offered is None else offered
        if tagging is None:
            return suggestions
        return with_suggestions(
            tagging.own_spans, suggestions if tagging.suggestions is None else tagging.suggestions
        )

    def row_spans(self) -> list[StoredSpan]:
        return self.spans_of(self.tagging)

    @property
    def has_row(self) -> bool:
        return hasattr(self, "suggestion") or bool(self.tagging and self.tagging.has_tags)

    @property
    def is_by_model(self) -> bool:
        if self.tagging and self.tagging.suggestions is not None:
            return bool(self.tagging.suggestions)
        return hasattr(self, "suggestion")

    @property
    def confidence(self) -> float | None:
        return self.suggestion.confidence if self.is_by_model and hasattr(self, "suggestion") else None


class Tagging(models.Model):
    """What one person made of one ad."""

    ad = models.ForeignKey(Ad, models.CASCADE, related_name="taggings")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # Made with the others' tags in view, and overruling them. Any other tagging is an independent opinion.
    review = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State)
    note = models.TextField(blank=True)
    # The ad was drawn at random, and so may stand for the corpus in an estimate of quality.
    random = models.BooleanField(default=False)
    # The file that brought it. It counts only while that is present.
    file = models.ForeignKey(File, models.CASCADE, null=True, related_name="+")
    # The suggestions that the person left standing, as in `Suggestion.spans`. With null, the model's latest.
    suggestions = models.JSONField(null=True)
    revision = models.PositiveIntegerField(default=1)
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["ad", "person", "review"],
                condition=Q(file=None),
                name="one_tagging_an_ad_and_person",
            ),
            models.CheckConstraint(
                condition=~Q(state__in=DECIDED) | Q(suggestions__isnull=False),
                name="finished_takes_no_suggestion",
            ),
            _one_of("state", [*ANSWERS, State.RETURNED], "tagging_state_known"),
        ]

    @cached_property
    def own_spans(self) -> list[StoredSpan]:
        return sorted([span.start, span.end, span.attribute_id, span.meta] for span in self.spans.all())

    @property
    def has_tags(self) -> bool:
        """False for a mere flag or skip, which leaves the row to the model."""
        return self.suggestions is not None or bool(self.own_spans)

    def span_rows(self) -> list["TaggedSpan"]:
        return [
            TaggedSpan(tagging=self, start=start, end=end, attribute_id=attribute_id, meta=meta)
            for start, end, attribute_id, meta in self.own_spans
        ]


class TaggedSpan(models.Model):
    tagging = models.ForeignKey(Tagging, models.CASCADE, related_name="spans", db_index=False)
    attribute = models.ForeignKey(Attribute, models.RESTRICT, related_name="spans")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    meta = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tagging", "start"], name="one_span_a_start"),
            models.CheckConstraint(condition=Q(start__lt=F("end")), name="span_is_not_empty"),
        ]


class Suggestion(models.Model):
    """The model's row for an ad. What people make of the ad is laid over it: see `Ad.spans_of`."""

    ad = models.OneToOneField(Ad, models.CASCADE, primary_key=True, related_name="suggestion")
    # [start, end, attribute id, meta, confidence] for each. Suggestions from a file have no confidence.
    spans = models.JSONField()
    confidence = models.FloatField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(confidence__range=(0, 1)), name="confidence_is_a_share")
        ]


class Pick(models.Model):
    """An ad in the queue. Once handed to a person it is theirs, so that no two people get the same."""

    class Kind(models.TextChoices):
        FIRST = "first"
        SECOND = "second"
        RETURNED = "returned"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="picks")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.FIRST)
    ad = models.OneToOneField(Ad, models.CASCADE, related_name="pick")
    random = models.BooleanField(default=False)
    # As in `Suggestion.spans`; null until a model has seen the ad.
    suggestions = models.JSONField(null=True)
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    # When it was handed out, which orders a hand: null for an ad that is sent back, which comes first.
    taken_at = models.DateTimeField(null=True)
    # When the person last asked for ads.
    held_since = models.DateTimeField(null=True)

    class Meta:
        constraints = [_one_of("kind", ["first", "second", "returned"], "pick_kind_known")]


class StoredModel(models.Model):
    """The model of the latest extraction, for its parts; or another project's, which is then used instead."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="stored_models")
    borrowed = models.BooleanField()
    # A borrowed model is kept once it is given up, so that this can be undone.
    in_use = models.BooleanField(default=True)
    lender = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    trained_on = models.PositiveIntegerField()
    # For each of the model's attribute names, the id of the attribute here.
    attribute_ids = models.JSONField()
    sha256 = models.CharField(max_length=64)
    content = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["corpus", "borrowed"], condition=Q(in_use=True), name="one_model_a_purpose"
            )
        ]


class Agreement(models.Model):
    """The latest measure of how far people agree on the ads that were tagged twice."""

    corpus = models.OneToOneField(Corpus, models.CASCADE, related_name="+")
    at_change = models.PositiveIntegerField()
    details = models.JSONField()


class Report(models.Model):
    """The latest estimate of the model's quality."""

    #: F1 is still rising if the second half of the tagged ads added this much.
    WORTHWHILE_GAIN = 0.01

    corpus = models.OneToOneField(Corpus, models.CASCADE, related_name="+")
    at_change = models.PositiveIntegerField()
    tagged = models.PositiveIntegerField()
    f1 = models.FloatField()
    rising = models.BooleanField(default=False)
    details = models.JSONField()
    made_at = models.DateTimeField(auto_now=True)
