"""Tags what the attributes' lists, rules and tied fields point to. It needs no tagged ad."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from annotation.engine.models.batches import Batch
from annotation.engine.models.decoding import Decoder, Verdict
from annotation.engine.rows.maker import AttributeReader
from annotation.engine.text import phrases
from annotation.engine.text.labelled import Label
from annotation.engine.text.words import Texts
from labelwright.values import prose
from labelwright.values.patterns import matcher
from labelwright.values.types import NUMERIC, ColumnType

# A pre-tag multiplies the model's odds of its label by one of these.
_ODDS, _FIRM_ODDS = 3, 30
# If it is firm, or the model does not know the label, its odds against EXTRA are at least these.
_ODDS_ALONE = 2
_BEFORE_A_WORD, _AFTER_A_WORD = re.compile(r"[ \t-]{0,2}"), re.compile(r"[ \t:=.]{0,3}(?:R?\$|[€£])? ?")
_WORD = re.compile(r"[\w(+$#]\S*\w|\w")
_WORDS_A_PATTERN = 3


class Pretag(NamedTuple):
    text: int  # Its place among the texts.
    start: int
    end: int
    label: Label
    #: It wins over EXTRA, however sure the model is.
    firm: bool = False


def pretags(
    texts: Sequence[str],
    tokenized: Texts,
    readers: Mapping[str, AttributeReader],
    fields: Sequence[Mapping[str, Any]] = (),
    by_rules: Collection[str] = (),
    unmet: Collection[str] = (),
    settled: Collection[str] = (),
) -> list[Pretag]:
    """The best evidence first. For the attributes in `by_rules`, a value that fits the rules is enough.

    For those in `unmet`, whose metadata no model knows yet, so is their own name before a colon. `settled`
    are the words that the model has learnt from people, for which a list is no more than a hint.
    """
    listed = [
        *_listed(tokenized, readers, by_rules, settled),
        *_captions(texts, tokenized, readers, unmet),
    ]
    found = []
    for name, reader in readers.items():
        for place, own in enumerate(fields if reader.rules.field else ()):
            found += _labelled(place, _of_field(texts[place], reader, own), name, firm=True)
    found += listed
    numbers = cache(lambda place: [number.span() for number in prose.NUMBER.finditer(texts[place])])
    for word in listed:
        name, meta = word.label
        if meta and readers[name].rules.type in NUMERIC:
            beside = _beside(texts[word.text], numbers(word.text), word, readers[name])
            found += _labelled(word.text, beside, name)
    for name in by_rules:
        for place, text in enumerate(texts):
            found += _labelled(place, _fitting(text, readers[name]), name)
    return found


def with_pretags(
    decoder: Decoder, tokenized: Texts, labels: Sequence[Label], found: Sequence[Pretag]
) -> tuple[Decoder, list[Label]]:
    """Also the labels, with those that the model does not know after its own."""
    numbers = {label: n for n, label in enumerate(dict.fromkeys([*labels, *(tag.label for tag in found)]))}
    label_ids, span_ids = np.zeros((2, len(tokenized.word_ids)), np.intp)
    for span_id, tag in enumerate(found, 1):
        first, last = tokenized.bounds[tag.text : tag.text + 2]
        begin = first + tokenized.tokens.ends[first:last].searchsorted(tag.start, "right")
        end = first + tokenized.tokens.starts[first:last].searchsorted(tag.end)
        if not span_ids[begin:end].any():
            label_ids[begin:end], span_ids[begin:end] = numbers[tag.label], span_id
    is_last, is_firm = span_ids != np.roll(span_ids, -1), np.array([False, *(tag.firm for tag in found)])

    def decode(batch: Batch) -> Verdict:
        verdict = decoder(batch)
        weights = np.pad(verdict.probabilities, [(0, 0), (0, len(numbers) - len(labels))])
        rows = np.flatnonzero(span_ids[batch.tokens])
        wanted = label_ids[batch.tokens[rows]]
        is_new = wanted >= len(labels)
        spans = span_ids[batch.tokens[rows]]
        least = np.where(is_new | is_firm[spans], _ODDS_ALONE * weights[rows, 0], 0)
        weights[rows, wanted] = np.maximum(
            np.where(is_firm[spans], _FIRM_ODDS, _ODDS) * weights[rows, wanted], least
        )
        weights /= weights.sum(axis=1, keepdims=True)
        # A phrase is taken whole or not at all.
        lead = weights[rows, wanted] - weights[rows, verdict.label_ids[rows]]
        taken = np.bincount(spans, lead)[spans] >= 0
        chosen, closes = verdict.label_ids.copy(), verdict.closes.astype(np.float32)
        chosen[rows[taken]] = wanted[taken]
        closes[rows[taken]] = (is_last[batch.tokens[rows]] * np.maximum(closes[rows], is_new))[taken]
        return Verdict(weights, chosen, closes)

    return decode, list(numbers)


def _labelled(
    text: int, places: Iterable[tuple[int, int]], attribute: str, *, firm: bool = False
) -> list[Pretag]:
    return [Pretag(text, start, end, (attribute, False), firm) for start, end in places]


def _listed(
    texts: Texts,
    readers: Mapping[str, AttributeReader],
    by_rules: Collection[str],
    settled: Collection[str],
) -> Iterator[Pretag]:
    """Not a phrase that is on two lists, which only its context can tell."""
    pairs = set()
    for name, reader in readers.items():
        rules = reader.rules
        values = [*rules.values]
        if name in by_rules and rules.type == ColumnType.CATEGORY:
            values += [*rules.allowed, *(spelling for spelling, _value in rules.spellings)]
        pairs |= {(phrases.phrase_of(value), (name, False)) for value in values}
        pairs |= {(phrases.phrase_of(word), (name, True)) for word in rules.words}
    lists = Counter(phrase for phrase, _label in pairs)
    labels = {phrase: label for phrase, label in pairs if lists[phrase] == 1}
    for text, start, end, phrase in phrases.places(texts, labels) if labels else ():
        yield Pretag(text, start, end, labels[phrase], not all(word in settled for word in phrase))


def _captions(
    texts: Sequence[str], tokenized: Texts, readers: Mapping[str, AttributeReader], names: Collection[str]
) -> Iterator[Pretag]:
    captions = {phrases.phrase_of(readers[name].rules.name.replace("_", " ") + ":"): name for name in names}
    for text, start, end, phrase in phrases.places(tokenized, captions):
        yield Pretag(text, start, len(texts[text][: end - 1].rstrip()), (captions[phrase], True))


def _of_field(text: str, reader: AttributeReader, fields: Mapping[str, Any]) -> list[tuple[int, int]]:
    given = reader.of_field(fields)
    if given.value is None or reader.rules.type == ColumnType.BOOLEAN:
        return []
    if reader.rules.type not in NUMERIC:
        return [hit[1:3] for hit in phrases.places(Texts([text]), [phrases.phrase_of(given.raw)])]
    numbers = (number.span() for number in prose.NUMBER.finditer(text))
    same = [place for place in numbers if reader.read(text, *place).value == given.value]
    # Of several 2s, only one need count the bedrooms.
    return same if len(same) == 1 or all(end - start > 2 for start, end in same) else []


def _beside(
    text: str, numbers: list[tuple[int, int]], word: Pretag, reader: AttributeReader
) -> list[tuple[int, int]]:
    """The number that a metadata word announces: as in "2 beds", or else as in "beds: 2"."""
    first, last = (bisect_left(numbers, (edge, 0)) for edge in (word.start, word.end))
    numbers = numbers[max(first - 1, 0) : last + 1]
    before = [(a, b) for a, b in numbers if b <= word.start and _BEFORE_A_WORD.fullmatch(text, b, word.start)]
    after = [(a, b) for a, b in numbers if a >= word.end and _AFTER_A_WORD.fullmatch(text, word.end, a)]
    leads = not text[word.end - 1].isalnum() or text[word.end : word.end + 1] == ":"
    places = after + before if leads else before + after
    return [place for place in places[:1] if reader.read(text, *place).value is not None]


def _fitting(text: str, reader: AttributeReader) -> list[tuple[int, int]]:
    """The numbers in its unit; or the only words that are in its range or match its pattern."""
    rules, found = reader.rules, []
    if rules.type in NUMERIC and (rules.unit or rules.type == ColumnType.YEAR or rules.maximum):
        cells = {number.span(): reader.read(text, *number.span()) for number in prose.NUMBER.finditer(text)}
        found = [place for place, cell in cells.items() if cell.value is not None]
        if rules.unit:
            return [place for place in found if prose.names_unit(cells[place].raw)]
    elif rules.pattern:
        words, matches = list(_WORD.finditer(text)), matcher(rules.pattern)
        for at, first in enumerate(words):
            ends = [word.end() for word in words[at : at + _WORDS_A_PATTERN]]
            fitting = [end for end in ends if matches(text[first.start() : end])]
            if fitting and not (found and fitting[-1] <= found[-1][1]):
                found.append((first.start(), fitting[-1]))
    return found if len({text[start:end] for start, end in found}) == 1 else []
