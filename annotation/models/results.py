"""What the model makes: suggestions, the queue, and figures."""

from django.conf import settings
from django.db import models
from django.db.models import Q

from annotation.models.ads import Ad, one_of
from labelwright.projects.models import Project


class Suggestion(models.Model):
    """The model's row for an ad. What people make of the ad is laid over it: see `Schema.spans_of`."""

    ad = models.OneToOneField(Ad, models.CASCADE, primary_key=True, related_name="suggestion")
    # [start, end, attribute id, meta, confidence] for each. Suggestions from a file have no confidence.
    spans = models.JSONField()
    confidence = models.FloatField(null=True)
    # For a tagged ad with unchecked attributes: by attribute id, how likely it is to hold each.
    chances = models.JSONField(null=True)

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

    corpus = models.ForeignKey("Corpus", models.CASCADE, related_name="picks")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.FIRST)
    ad = models.OneToOneField(Ad, models.CASCADE, related_name="pick")
    random = models.BooleanField(default=False)
    # The attribute that it was picked for.
    sought = models.ForeignKey("Attribute", models.SET_NULL, null=True, related_name="+")
    # As in `Suggestion.spans`; null until a model has seen the ad.
    suggestions = models.JSONField(null=True)
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    # When it was handed out, which orders a hand: null for an ad that is sent back, which comes first.
    taken_at = models.DateTimeField(null=True)
    # When the person last asked for ads.
    held_since = models.DateTimeField(null=True)

    class Meta:
        constraints = [one_of("kind", ["first", "second", "returned"], "pick_kind_known")]


class StoredModel(models.Model):
    """The model of the latest extraction, for its parts; or another project's, which is then used instead."""

    corpus = models.ForeignKey("Corpus", models.CASCADE, related_name="stored_models")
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

    corpus = models.OneToOneField("Corpus", models.CASCADE, related_name="+")
    at_change = models.PositiveIntegerField()
    details = models.JSONField()


class Report(models.Model):
    """The latest estimate of the model's quality."""

    #: F1 is still rising if the second half of the tagged ads added this much.
    WORTHWHILE_GAIN = 0.01

    corpus = models.OneToOneField("Corpus", models.CASCADE, related_name="+")
    at_change = models.PositiveIntegerField()
    tagged = models.PositiveIntegerField()
    f1 = models.FloatField()
    rising = models.BooleanField(default=False)
    details = models.JSONField()
    made_at = models.DateTimeField(auto_now=True)
