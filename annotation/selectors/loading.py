"""Reads many ads at once, up to a count and a length of text in all, since one ad may be very long."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Length

from annotation.engine.types import within
from annotation.models import Ad, TaggedSpan
from annotation.models.ads import CHARACTERS_A_CHUNK, all_amendments

ADS_A_QUERY = 500


class Most(NamedTuple):
    ads: int
    characters: int


def first_ids(ads: QuerySet[Ad], most: Most) -> list[int]:
    return fitting(list(ads.values_list("pk", flat=True)[: most.ads]), most.characters)


def fitting(ids: list[int], characters: int) -> list[int]:
    """The first of these ads, until they have so many characters."""

    def lengths() -> Iterator[int]:
        for some in in_slices(ids):
            found = dict(Ad.objects.filter(pk__in=some).values_list("pk", Length("text")))
            yield from (found.get(pk, 0) for pk in some)

    return ids[: within(lengths(), characters)]


def first_ads(ads: QuerySet[Ad], most: Most) -> list[Ad]:
    return list(ads[: len(first_ids(ads, most))])


def with_own_spans(ids: Collection[int]) -> dict[int, Ad]:
    """By id, in the order given. Enough for `person_spans`, and far lighter than an object for each span."""
    ads = Ad.objects.select_related("tagging").prefetch_related(all_amendments()).in_bulk(ids)
    taggings, spans = [ad.tagging for ad in ads.values() if ad.tagging], defaultdict(list)
    for some in in_slices([tagging.pk for tagging in taggings]):
        rows = TaggedSpan.objects.filter(tagging__in=some).order_by("tagging", "start")
        for tagging_id, *span in rows.values_list("tagging", "start", "end", "attribute", "meta").iterator():
            spans[tagging_id].append(span)
    for tagging in taggings:
        tagging.own_spans = spans[tagging.pk]
    return {pk: ads[pk] for pk in ids if pk in ads}


def chunks(ids: list[int]) -> Iterator[list[int]]:
    """Of few enough ads to be read at once, with all their spans."""
    done = 0
    while done < len(ids):
        chunk = fitting(ids[done : done + ADS_A_QUERY], CHARACTERS_A_CHUNK)
        yield chunk
        done += len(chunk)


def in_slices(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + ADS_A_QUERY] for start in range(0, len(ids), ADS_A_QUERY))
