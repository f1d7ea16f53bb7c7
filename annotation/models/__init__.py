from annotation.models.ads import (
    ANSWERS,
    DECIDED,
    TO_REVIEW,
    Ad,
    AdQuerySet,
    Amendment,
    Checklist,
    State,
    TaggedSpan,
    Tagging,
    all_amendments,
    all_taggings,
)
from annotation.models.corpus import RELATION, Attribute, Corpus
from annotation.models.results import Agreement, Pick, Report, StoredModel, Suggestion

__all__ = [
    "ANSWERS",
    "DECIDED",
    "RELATION",
    "TO_REVIEW",
    "Ad",
    "AdQuerySet",
    "Agreement",
    "Amendment",
    "Attribute",
    "Checklist",
    "Corpus",
    "Pick",
    "Report",
    "State",
    "StoredModel",
    "Suggestion",
    "TaggedSpan",
    "Tagging",
    "all_amendments",
    "all_taggings",
]
