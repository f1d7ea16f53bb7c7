"""The latest report's suspects that nobody has dealt with."""

from typing import Any, NamedTuple

from annotation.engine.types import StoredSpan, overlap
from annotation.models import DECIDED, Ad, Amendment, Corpus, Report
from annotation.selectors.excerpts import around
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
    ads = corpus.ads.filter(state__in=DECIDED).with_spans().in_bulk({each["ad"] for each in listed})
    found = []
    for each in (each for each in listed if each["ad"] in ads):
        ad, place = ads[each["ad"]], (each["start"], each["end"])
        tagged, proposed = schema.visible(each["tagged"]), schema.visible(each["proposed"])
        there = [span for span in schema.visible(ad.person_spans()) if overlap(span, place)]
        if there == tagged != proposed and len(proposed) == len(each["proposed"]) and not is_kept(ad, *place):
            found.append(
                Suspect(ad, *place, next(iter(tagged), None), next(iter(proposed), None), each["confidence"])
            )
    return found


def is_kept(ad: Ad, start: int, end: int) -> bool:
    kept = (each for each in ad.all_amendments if each.kind == Amendment.Kind.KEEP)
    return any(overlap((each.start, each.end), (start, end)) for each in kept)
