"""The tagged ads in which nobody has looked for an attribute, as when it was added after them."""

from collections import Counter

from django.db.models import Count

from annotation.models import DECIDED, Ad, AdQuerySet, Attribute, Corpus
from annotation.selectors.schema import Schema

_MOST_RANKED = 1000


def unchecked_ads(corpus: Corpus, schema: Schema, attribute: Attribute | None = None) -> AdQuerySet:
    return corpus.ads.filter(state__in=DECIDED, tagging__checklist__in=schema.open_checklists(attribute))


def count_by_attribute(corpus: Corpus, schema: Schema) -> Counter[int]:
    counts = Counter[int]()
    for checklist_id, ads in (
        unchecked_ads(corpus, schema).values_list("tagging__checklist").annotate(Count("pk"))
    ):
        counts.update({attribute.pk: ads for attribute in schema.unchecked(checklist_id)})
    return counts


def likeliest(corpus: Corpus, schema: Schema, attribute: Attribute, count: int) -> list[Ad]:
    """Those that the model has not weighed yet come last."""
    ads = unchecked_ads(corpus, schema, attribute).order_by("-number")
    weighed = ads.values_list("pk", "suggestion__chances")[:_MOST_RANKED]
    ranked = sorted(weighed, key=lambda ad: -(ad[1] or {}).get(str(attribute.pk), -1))[:count]
    found = Ad.objects.with_taggings().in_bulk([pk for pk, _chances in ranked])
    return [found[pk] for pk, _chances in ranked if pk in found]
