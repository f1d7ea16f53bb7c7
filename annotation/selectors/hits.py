"""Words and tags in their context, across ads."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from annotation.engine.text import phrases
from annotation.engine.text.words import Texts
from annotation.engine.types import StoredSpan, overlap
from annotation.models import Ad, Attribute, Corpus
from annotation.selectors.examples import partly_tagged, tagged_examples
from annotation.selectors.excerpts import around
from annotation.selectors.schema import Schema

#: A search stops after the ad that brings this many hits, or after this many ads, and offers to go on.
HITS_A_PAGE, _ADS_A_SEARCH = 500, 50_000
_ADS_A_QUERY = 500
MOST_ADS_LISTED = 1000


class Hit(NamedTuple):
    ad: Ad
    start: int
    end: int
    #: What people have tagged there.
    attribute: Attribute | None
    meta: bool

    @property
    def context(self) -> tuple[str, str, str]:
        return around(self.ad.text, self.start, self.end)


class Uneven(NamedTuple):
    """Words that are tagged in some ads and not in others."""

    words: str
    meta: bool
    tagged: int
    others: list[Hit]


def search(corpus: Corpus, schema: Schema, words: str, after: int) -> tuple[list[Hit], int]:
    """The hits in the ads past this number, and the number after which to go on, or 0."""
    found: list[Hit] = []
    last, wanted = min(after + _ADS_A_SEARCH, corpus.last_number), [phrases.phrase_of(words)]
    for chunk in corpus.ads.only("number", "text").in_chunks(_ADS_A_QUERY, after + 1, last):
        places = list(phrases.places(Texts([ad.text for ad in chunk]), wanted))
        ads = Ad.objects.with_spans().in_bulk({chunk[at].pk for at, *_place in places})
        for at, start, end, _phrase in places:
            if len(found) >= HITS_A_PAGE and found[-1].ad != chunk[at]:
                return found, found[-1].ad.number
            found.append(_hit(ads[chunk[at].pk], start, end, schema))
    return found, last if last < corpus.last_number else 0


def tags_of(corpus: Corpus, schema: Schema, attribute: Attribute) -> tuple[list[Hit], list[Uneven]]:
    """Its tags, those with the same words together; and those words in the ads that were checked for it."""
    pairs = tagged_examples(corpus, schema, MOST_ADS_LISTED)
    ads = [
        *(ad for ad, _example in pairs),
        *partly_tagged(corpus).with_spans().order_by("number")[:MOST_ADS_LISTED],
    ]
    tags = [
        Hit(ad, start, end, attribute, meta)
        for ad in ads
        for start, end, pk, meta in schema.visible(ad.person_spans())
        if pk == attribute.pk
    ]
    counts = Counter((_phrase(hit), hit.meta) for hit in tags)
    tags.sort(key=lambda hit: (hit.meta, -counts[_phrase(hit), hit.meta], _phrase(hit)))
    # A number means something else wherever it stands. Words that have both roles go by the commoner.
    roles = {
        phrase: meta
        for (phrase, meta), _n in reversed(counts.most_common())
        if not any(map(str.isdecimal, phrase))
    }
    checked = [ad for ad, example in pairs if str(attribute.pk) not in example.unchecked]
    others: dict[phrases.Phrase, list[Hit]] = {}
    for hit, phrase in _hits(checked, roles, schema):
        if hit.attribute != attribute:
            others.setdefault(phrase, []).append(hit)
    uneven = [Uneven(own[0].context[1], roles[p], counts[p, roles[p]], own) for p, own in others.items()]
    return tags, sorted(uneven, key=lambda each: len(each.others) / each.tagged)


def _phrase(hit: Hit) -> phrases.Phrase:
    return phrases.phrase_of(hit.ad.text[hit.start : hit.end])


def _hits(
    ads: Sequence[Ad], wanted: Collection[phrases.Phrase], schema: Schema
) -> Iterator[tuple[Hit, phrases.Phrase]]:
    for at, start, end, phrase in phrases.places(Texts([ad.text for ad in ads]), wanted):
        yield _hit(ads[at], start, end, schema), phrase


def _hit(ad: Ad, start: int, end: int, schema: Schema) -> Hit:
    there: StoredSpan = next((s for s in schema.visible(ad.person_spans()) if overlap(s, (start, end))), [])
    return (
        Hit(ad, start, end, schema.known[there[2]], there[3]) if there else Hit(ad, start, end, None, False)
    )
