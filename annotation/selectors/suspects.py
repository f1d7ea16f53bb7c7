"""The latest report's suspects that nobody has dealt with."""

from typing import Any, NamedTuple

from annotation.engine.types import StoredSpan, overlap, touching
from annotation.models import DECIDED, Ad, Amendment, Corpus, Report
from annotation.selectors.excerpts import around
from annotation.selectors.loading import with_own_spans
from annotation.selectors.schema import Schema


class Suspect(NamedTuple):
    ad: Ad
    start: int
    end: int
    tagged: StoredSpan | None
    proposed: StoredSpan | None
    confidence: float

    @property
    def context(self) -> tuple[str, str, str]:
        return around(self.ad.text, self.start, self.end)


def standing(corpus: Corpus, schema: Schema) -> list[Suspect]:
    """The surest first."""
    report = Report.objects.filter(corpus=corpus).first()
    listed: list[dict[str, Any]] = report.details["suspects"] if report else []
    decided = corpus.ads.filter(state__in=DECIDED, pk__in={each["ad"] for each in listed})
    ads = with_own_spans(list(decided.values_list("pk", flat=True)))
    found = []
    for each in (each for each in listed if each["ad"] in ads):
        ad, place = ads[each["ad"]], (each["start"], each["end"])
        tagged, proposed = schema.visible(each["tagged"]), schema.visible(each["proposed"])
        there = schema.visible(touching(place, ad.person_spans()))
        if there == tagged != proposed and len(proposed) == len(each["proposed"]) and not is_kept(ad, *place):
            found.append(
                Suspect(ad, *place, next(iter(tagged), None), next(iter(proposed), None), each["confidence"])
            )
    return found


def is_kept(ad: Ad, start: int, end: int) -> bool:
    kept = (each for each in ad.all_amendments if each.kind == Amendment.Kind.KEEP)
    return any(overlap((each.start, each.end), (start, end)) for each in kept)
