"""Each attribute's metadata words: those that people tagged or listed, and those that the model found."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from annotation.engine.rows.mentions import as_listed
from annotation.engine.text.phrases import phrase_of
from annotation.models import Ad, Amendment, Attribute, Corpus, Report, TaggedSpan
from annotation.selectors.examples import newest_tagged
from annotation.selectors.loading import Most, in_slices, with_own_spans
from annotation.selectors.schema import Schema

_COUNTED = Most(5000, 10_000_000)
_Counted = Mapping[str, Sequence[Sequence]]


class Word(NamedTuple):
    attribute: Attribute
    words: str
    #: Among the tagged ads; or, for the model's, among a sample of the others.
    times: int
    source: Literal["tagged", "listed", "model"]


def as_measured(corpus: Corpus, schema: Schema) -> list[Word]:
    """The tagged ones as the latest report has them, which is quick."""
    return _words(schema, _measured(corpus, "metadata"), _measured(corpus, "found"))


def up_to_date(corpus: Corpus, schema: Schema) -> list[Word]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (attribute_id, words), times in Counter(_tagged_words(corpus)).items():
        if attribute := schema.current(attribute_id):
            counts[str(attribute.pk)][as_listed(words)] += times
    return _words(schema, {key: own.most_common() for key, own in counts.items()}, _measured(corpus, "found"))


def _tagged_words(corpus: Corpus) -> Iterator[tuple[int, str]]:
    """Each span of metadata as its attribute and its words. Only an amended ad needs all its spans read."""
    seen: set[int] = set()
    for ids in in_slices(newest_tagged(corpus, _COUNTED)):
        found = {
            ad[0]: ad for ad in Ad.objects.filter(pk__in=ids).values_list("pk", "digest", "tagging", "text")
        }
        amended = set(Amendment.objects.filter(ad__in=ids).values_list("ad", flat=True))
        texts, whole = {}, []
        for pk, digest, tagging_id, text in (found[pk] for pk in ids if pk in found):
            if digest not in seen and pk in amended:
                whole.append(pk)
            elif digest not in seen:
                texts[tagging_id] = text
            seen.add(digest)
        spans = TaggedSpan.objects.filter(tagging__in=texts, meta=True).order_by("tagging", "start")
        for tagging_id, start, end, pk in spans.values_list(
            "tagging", "start", "end", "attribute"
        ).iterator():
            yield pk, texts[tagging_id][start:end]
        for ad in with_own_spans(whole).values():
            yield from ((pk, ad.text[start:end]) for start, end, pk, meta in ad.person_spans() if meta)


def _measured(corpus: Corpus, key: str) -> _Counted:
    return Report.objects.filter(corpus=corpus).values_list(f"details__{key}", flat=True).first() or {}


def _words(schema: Schema, tagged: _Counted, by_model: _Counted) -> list[Word]:
    found = []
    for attribute in schema.attributes:
        key = str(attribute.pk)
        rules = schema.maker.rules[key]
        own = [Word(attribute, words, times, "tagged") for words, times in tagged.get(key, [])]
        seen = {phrase_of(each.words) for each in own}
        own += [Word(attribute, words, 0, "listed") for words in rules.words if phrase_of(words) not in seen]
        seen |= set(map(phrase_of, [*rules.words, *rules.rejected_words]))
        for words, times in by_model.get(key, []):
            if phrase_of(words) not in seen:
                seen.add(phrase_of(words))
                own.append(Word(attribute, words, times, "model"))
        found += own
    return found
