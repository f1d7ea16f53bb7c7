"""Words and tags in their context, across ads."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from annotation.engine.text import phrases
from annotation.engine.text.words import Texts
from annotation.engine.types import touching
from annotation.models import Ad, Attribute, Corpus
from annotation.selectors.examples import partly_tagged, tagged_examples
from annotation.selectors.excerpts import around
from annotation.selectors.loading import ADS_A_QUERY, Most, first_ids, with_own_spans
from annotation.selectors.schema import Schema

#: A search stops after the ad that brings this many hits, or after this much, and offers to go on.
HITS_A_PAGE, _SEARCHED = 500, Most(50_000, 10_000_000)
LISTED = Most(1000, 1_000_000)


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
    last, wanted, read = min(after + _SEARCHED.ads, corpus.last_number), [phrases.phrase_of(words)], 0
    for chunk in corpus.ads.only("number", "text").in_chunks(ADS_A_QUERY, after + 1, last):
        if read >= _SEARCHED.characters:
            return found, chunk[0].number - 1
        read += sum(len(ad.text) for ad in chunk)
        places = list(phrases.places(Texts([ad.text for ad in chunk]), wanted))
        ads = with_own_spans({chunk[at].pk for at, *_place in places})
        for at, own in groupby(places, itemgetter(0)):
            if len(found) >= HITS_A_PAGE:
                return found, found[-1].ad.number
            found += (hit for hit, _phrase in _hits_in(ads[chunk[at].pk], own, schema))
    return found, last if last < corpus.last_number else 0


def tags_of(corpus: Corpus, schema: Schema, attribute: Attribute) -> tuple[list[Hit], list[Uneven]]:
    """Its tags, those with the same words together; and those words in the ads that were checked for it."""
    pairs = tagged_examples(corpus, schema, LISTED)
    ads = [
        *(ad for ad, _example in pairs),
        *with_own_spans(first_ids(partly_tagged(corpus).order_by("number"), LISTED)).values(),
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
    for at, own in groupby(phrases.places(Texts([ad.text for ad in ads]), wanted), itemgetter(0)):
        yield from _hits_in(ads[at], own, schema)


def _hits_in(
    ad: Ad, places: Iterable[tuple[int, int, int, phrases.Phrase]], schema: Schema
) -> Iterator[tuple[Hit, phrases.Phrase]]:
    spans = schema.visible(ad.person_spans())
    for _at, start, end, phrase in places:
        there = touching((start, end), spans)
        attribute, meta = (schema.known[there[0][2]], there[0][3]) if there else (None, False)
        yield Hit(ad, start, end, attribute, meta), phrase
