"""Ads, and what people make of them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Protocol

from django.conf import settings
from django.db import models
from django.db.models import Exists, F, OuterRef, Prefetch, Q
from django.db.models.functions import Coalesce, Length
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.engine import same_ads
from annotation.engine.types import StoredSpan, with_suggestions, within
from labelwright.imports import models as imports
from labelwright.imports.models import File


def one_of(field: str, values: Iterable[str], name: str) -> models.CheckConstraint:
    return models.CheckConstraint(condition=Q(**{f"{field}__in": list(values)}), name=name)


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
#: `Ad.row_id`, for a query.
ROW_ID = Coalesce("first_number", "number")
_SEEN = [*ANSWERS, State.RETURNED, State.DISPUTED]
CHARACTERS_A_CHUNK = 1_000_000


def all_taggings(path: str = "taggings") -> Prefetch:
    taggings = Tagging.objects.select_related("person").prefetch_related("spans")
    return Prefetch(path, taggings, to_attr="all_taggings")


def all_amendments(path: str = "amendments") -> Prefetch:
    return Prefetch(
        path, Amendment.objects.present().select_related("person").order_by("pk"), to_attr="all_amendments"
    )


class AdQuerySet(models.QuerySet["Ad"]):
    def with_spans(self) -> "AdQuerySet":
        ads = self.select_related("tagging__person", "suggestion")
        return ads.prefetch_related("tagging__spans", all_amendments())

    def with_taggings(self) -> "AdQuerySet":
        ads = self.select_related("suggestion", "pick")
        return ads.prefetch_related(all_taggings(), all_amendments())

    def with_a_row(self) -> "AdQuerySet":
        """As `Ad.has_row` has it."""
        has_spans = Exists(TaggedSpan.objects.filter(tagging=OuterRef("tagging")))
        is_amended = Exists(Amendment.objects.tags().filter(ad=OuterRef("pk")))
        return self.filter(
            Q(suggestion__isnull=False) | Q(tagging__suggestions__isnull=False) | has_spans | is_amended
        )

    def of_rows(self, ids: Collection[int]) -> "AdQuerySet":
        return self.filter(Q(number__in=ids) | Q(first_number__in=ids))

    def ranges(self, size: int, first: int, last: int) -> Iterator[tuple[int, int]]:
        """From one number to another, the first and last number of `size` ads, or of fewer long ones."""
        for start in range(first, last + 1, size):
            ads = self.filter(number__range=(start, min(start + size - 1, last))).order_by("number")
            left = list(ads.values_list("number", Length("text")))
            while left:
                count = within((length for _number, length in left), CHARACTERS_A_CHUNK)
                yield left[0][0], left[count - 1][0]
                left = left[count:]

    def in_chunks(self, size: int, first: int, last: int) -> Iterator[list["Ad"]]:
        """Each chunk is a query of its own, so that no cursor stays open."""
        for numbers in self.ranges(size, first, last):
            if chunk := list(self.filter(number__range=numbers).order_by("number")):
                yield chunk


class AdText(Protocol):
    """All that a model reads of an ad."""

    @property
    def text(self) -> str: ...

    @property
    def extras(self) -> str: ...


class Ad(models.Model):
    corpus = models.ForeignKey("Corpus", models.CASCADE, related_name="+", db_index=False)
    # Its row in the corpus's source.
    number = models.PositiveIntegerField()
    # If it is a later file's version of an ad with another text: the number of that row's first.
    first_number = models.PositiveIntegerField(null=True)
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
    all_amendments: list["Amendment"]

    class Meta:
        indexes = [
            models.Index(fields=["corpus", "digest", "number", "duplicate"], name="ad_by_digest"),
            models.Index(fields=["corpus", "state", "digest", "number", "duplicate"], name="ad_by_state"),
            models.Index(
                fields=["corpus", "first_number"], name="ad_by_row", condition=Q(first_number__isnull=False)
            ),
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

    @property
    def row_id(self) -> int:
        return self.first_number or self.number

    def id_and_fields(self, file_ids: Mapping[int, int]) -> same_ads.IdAndFields:
        """As these files give them: see `Corpus.file_ids`."""
        return same_ads.given_by(self.extras, file_ids)

    def person_spans(self) -> list[StoredSpan]:
        return self.amended(self.tagging)

    def amended(self, tagging: "Tagging | None") -> list[StoredSpan]:
        spans, seen = (tagging.own_spans, tagging.amendments_seen) if tagging else ([], 0)
        for amendment in self.all_amendments:
            if amendment.pk > seen:
                spans = amendment.laid_over(spans)
        return spans

    @property
    def last_amendment(self) -> int:
        return self.all_amendments[-1].pk if self.all_amendments else 0

    def model_spans(self) -> list[StoredSpan]:
        return self.suggestion.spans if hasattr(self, "suggestion") else []

    @property
    def has_row(self) -> bool:
        is_amended = any(each.kind == Amendment.Kind.TAG for each in self.all_amendments)
        return hasattr(self, "suggestion") or bool(self.tagging and self.tagging.has_tags) or is_amended

    @property
    def is_by_model(self) -> bool:
        if self.tagging and self.tagging.suggestions is not None:
            return bool(self.tagging.suggestions)
        return hasattr(self, "suggestion")

    @property
    def confidence(self) -> float | None:
        return self.suggestion.confidence if self.is_by_model and hasattr(self, "suggestion") else None


class Checklist(models.Model):
    """The attributes that were looked for in an ad. Most of a corpus's taggings share one of a few."""

    corpus = models.ForeignKey("Corpus", models.CASCADE, related_name="checklists")
    attribute_ids = models.JSONField()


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
    # Null only while nothing has been looked for.
    checklist = models.ForeignKey(Checklist, models.RESTRICT, null=True, related_name="+")
    # The id of the ad's last amendment that the person had before them.
    amendments_seen = models.PositiveBigIntegerField(default=0)
    # Its `spans` and `checklist_id` before it was sent back, or changed after a colleague's answer.
    first_answer = models.JSONField(null=True)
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
            one_of("state", [*ANSWERS, State.RETURNED], "tagging_state_known"),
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
    attribute = models.ForeignKey("Attribute", models.RESTRICT, related_name="spans")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    meta = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tagging", "start"], name="one_span_a_start"),
            models.CheckConstraint(condition=Q(start__lt=F("end")), name="span_is_not_empty"),
        ]


class AmendmentQuerySet(models.QuerySet["Amendment"]):
    def present(self) -> "AmendmentQuerySet":
        return self.filter(Q(file=None) | Q(file__state=imports.State.PRESENT))

    def tags(self) -> "AmendmentQuerySet":
        return self.present().filter(kind=Amendment.Kind.TAG)


class Amendment(models.Model):
    """A decision on one span, made from a list and not in the tagger. It finishes no ad.

    It is laid over each tagging that was saved without it in view, and so changes nobody's own answer.
    """

    class Kind(models.TextChoices):
        TAG = "tag"
        CLEAR = "clear"
        #: The tags there are right, whatever a model says.
        KEEP = "keep"

    ad = models.ForeignKey(Ad, models.CASCADE, related_name="amendments")
    kind = models.CharField(max_length=5, choices=Kind)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    attribute = models.ForeignKey("Attribute", models.RESTRICT, null=True, related_name="amendments")
    meta = models.BooleanField(default=False)
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # The file that brought it. It counts only while that is present.
    file = models.ForeignKey(File, models.CASCADE, null=True, related_name="+")

    objects = AmendmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(start__lt=F("end")), name="amendment_is_not_empty"),
            one_of("kind", ["tag", "clear", "keep"], "amendment_kind_known"),
        ]

    def laid_over(self, spans: list[StoredSpan]) -> list[StoredSpan]:
        """A tag takes no words from another."""
        if self.kind == self.Kind.TAG:
            return with_suggestions(spans, [[self.start, self.end, self.attribute_id, self.meta]])
        return [span for span in spans if self.kind == self.Kind.KEEP or span[:2] != [self.start, self.end]]
