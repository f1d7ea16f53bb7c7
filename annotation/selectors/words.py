"""Each attribute's metadata words: those that people tagged or listed, and those that the model found."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from annotation.engine.rows.mentions import metadata_words
from annotation.engine.text.phrases import phrase_of
from annotation.models import Attribute, Corpus, Report
from annotation.selectors.examples import tagged_examples
from annotation.selectors.schema import Schema

_MOST_ADS = 5000
_Counted = Mapping[str, Sequence[Sequence]]


class Word(NamedTuple):
    attribute: Attribute
    words: str
    #: Among the tagged ads; or, for the model's, among a sample of the others.
    times: int
    source: Literal["tagged", "listed", "model"]


def as_measured(corpus: Corpus, schema: Schema) -> list[Word]:
    """The tagged ones as the latest report has them, which is quick."""
    return _words(schema, _details(corpus).get("metadata", {}), _details(corpus).get("found", {}))


def up_to_date(corpus: Corpus, schema: Schema) -> list[Word]:
    examples = [example for _ad, example in tagged_examples(corpus, schema, _MOST_ADS)]
    return _words(schema, metadata_words(examples), _details(corpus).get("found", {}))


def _details(corpus: Corpus) -> Mapping[str, _Counted]:
    return Report.objects.filter(corpus=corpus).values_list("details", flat=True).first() or {}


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
