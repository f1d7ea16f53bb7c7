"""Makes one ad of the several rows that a tool writes for it: one for each annotator, or for each answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from labelwright.files.ads.types import Ad, Span
from labelwright.files.errors import Problems
from labelwright.translation import gettext as _


def agreed(versions: Sequence[Ad]) -> Ad:
    """A person's tags beat a model's, and those beat none. People who disagree make the ad faulty."""
    people = [ad for ad in versions if ad.by_a_person]
    if not people:
        return next((ad for ad in versions if ad.spans), versions[0])
    *others, last = people
    if any(set(ad.spans) != set(last.spans) for ad in others):
        return replace(
            last, tagged=False, fault=_("Its annotations disagree. The tags are those of the last.")
        )
    return last


class Answers:
    """Prodigy's yes or no to one span at a time. The answers about an ad may stand anywhere in the file."""

    def __init__(self) -> None:
        self._ads: dict[tuple[str | int | None, str], tuple[Ad, dict[Span, str]]] = {}

    def add(self, ad: Ad, answer: str) -> None:
        first, answers = self._ads.setdefault((ad.id, ad.text), (ad, {}))
        if answer == "accept" and ad.fault:
            self._ads[ad.id, ad.text] = replace(first, fault=ad.fault), answers
        if answer in {"accept", "reject"}:
            answers.update({s: answer if answers.get(s, answer) == answer else "both" for s in ad.spans})

    def ads(self, problems: Problems) -> Iterator[Ad]:
        """An attribute with no yes may be in the ad all the same, so only an ad that has all is finished."""
        found = (span for _ad, answers in self._ads.values() for span in answers if answers[span] != "reject")
        attributes = {span.attribute.casefold() for span in found}
        for ad, answers in self._ads.values():
            spans = tuple(span for span, answer in answers.items() if answer != "reject")
            missing = attributes - {span.attribute.casefold() for span in spans}
            if "both" in answers.values():
                yield replace(ad, spans=spans, fault=_("A span was both accepted and rejected."))
            elif missing or not spans:
                message = _(
                    "Prodigy's yes and no answers do not cover every attribute of this ad, so its tags are "
                    "taken as suggestions."
                )
                problems.add(ad.line, message)
                yield replace(ad, spans=spans, predicted=bool(spans))
            else:
                yield replace(ad, spans=spans, tagged=True)
