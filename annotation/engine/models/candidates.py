"""Gives the rules to a model: tokens that could be an attribute's value become likelier to be it.

It works on any model's verdict, so a changed rule needs no training.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from annotation.engine.models.batches import Batch
from annotation.engine.models.decoding import Decoder, Verdict
from annotation.engine.rows.maker import AttributeReader
from annotation.engine.text import phrases
from annotation.engine.text.labelled import Label
from annotation.engine.text.words import Texts
from labelwright.values import prose
from labelwright.values.types import NUMERIC, TEXTUAL

# The odds of the attribute are multiplied by these: for an allowed value, for a number in its unit and
# range, and for a number in its range beside its metadata. Beside another's, they are divided.
_ALLOWED_VALUE, _WITH_UNIT, _OWN_METADATA, _OTHER_METADATA = 5, 5, 30, 10
_CAPTION_REACH = 5


_Value = tuple[int, int, int]
"""A possible value's first token, the token after its last, and what its odds are multiplied by."""


class _Candidates:
    def __init__(self, label: int, texts: Texts, values: Iterable[_Value], *, announced: bool) -> None:
        """`announced` is for values that tell little by themselves, as numbers do."""
        self.label = label
        self.odds = np.ones(len(texts.word_ids), np.uint8)
        #: For each token of a value, how far it is to the word before and the word after; 0 for none.
        self.captions = np.zeros((len(texts.word_ids), 2), np.int16)
        for begin, end, odds in values:
            self.odds[begin:end] = odds
            for side, place in enumerate([_caption(texts, begin, -1), _caption(texts, end - 1, 1)]):
                if announced and place is not None:
                    self.captions[begin:end, side] = place - np.arange(begin, end)


def with_rules(
    decoder: Decoder,
    texts: Sequence[str],
    tokenized: Texts,
    labels: Sequence[Label],
    readers: Mapping[str, AttributeReader],
) -> Decoder:
    found = []
    for label, (attribute, meta) in enumerate(labels):
        if meta or attribute not in readers:
            continue
        rules = readers[attribute].rules
        if rules.type in TEXTUAL and (spellings := [*rules.allowed, *(pair[0] for pair in rules.spellings)]):
            found.append(_Candidates(label, tokenized, _listed(tokenized, spellings), announced=False))
        elif rules.type in NUMERIC and (rules.unit or rules.minimum or rules.maximum):
            found.append(
                _Candidates(label, tokenized, _numbers(texts, tokenized, readers[attribute]), announced=True)
            )

    numbers, is_meta = {label: n for n, label in enumerate(labels)}, np.array([meta for _, meta in labels])

    def decode(batch: Batch) -> Verdict:
        verdict = decoder(batch)
        factors = np.ones_like(verdict.probabilities)
        metadata = verdict.probabilities @ is_meta
        for each in found:
            announcer = numbers.get((labels[each.label][0], True))
            own = np.zeros_like(metadata) if announcer is None else verdict.probabilities[:, announcer]
            by_captions = _by_captions(each.captions[batch.tokens], own, metadata - own)
            factors[:, each.label] = each.odds[batch.tokens] * by_captions
        weighted = verdict.probabilities * factors
        weighted /= weighted.sum(axis=1, keepdims=True)
        rows, best = np.arange(len(weighted)), weighted.argmax(axis=1)
        # Elsewhere the model's own choice stands, which may favour a rare label.
        label_ids = np.where(factors[rows, best] > factors[rows, verdict.label_ids], best, verdict.label_ids)
        return Verdict(weighted, label_ids, verdict.closes)

    return decode if found else decoder


def _by_captions(distances: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The models see one token to each side, which in "Rent: $950" is not the word that tells.

    `own` and `other` are each token's probability of being the attribute's metadata, and another's.
    """
    places = np.arange(len(distances)) + distances.T
    own, other = ((chances[places] * (distances.T != 0)).max(axis=0) for chances in (own, other))
    return (1 + _OWN_METADATA * own**2) / (1 + _OTHER_METADATA * other**2)


def _listed(texts: Texts, spellings: Sequence[str]) -> Iterator[_Value]:
    found = phrases.find(texts, set(map(phrases.phrase_of, spellings)))
    return ((first, end, _ALLOWED_VALUE) for first, end, _phrase in found)


def _numbers(texts: Sequence[str], tokenized: Texts, reader: AttributeReader) -> Iterator[_Value]:
    for text, first, last in zip(texts, tokenized.bounds, tokenized.bounds[1:], strict=False):
        starts = tokenized.tokens.starts[first:last]
        for number in prose.NUMBER.finditer(text):
            cell = reader.read(text, *number.span())
            begin, end = first + starts.searchsorted(number.span())
            if cell.value is not None and begin < end:
                yield begin, end, _WITH_UNIT if reader.rules.unit and prose.names_unit(cell.raw) else 1


def _caption(texts: Texts, place: int, step: int) -> int | None:
    """The next word on the line, past signs and such short words as "is", unless it is another number's."""
    for _ in range(_CAPTION_REACH):
        word = _next_on_line(texts, place, step)
        place += step
        if not word or word[0].isdecimal() or word in {".", ",", ";"}:
            return None
        if len(word) > 2:
            beyond = _next_on_line(texts, place, step)
            is_taken = beyond[:1].isdecimal() or (step == 1 and beyond in {":", "$"})
            return None if is_taken else place
    return None


def _next_on_line(texts: Texts, place: int, step: int) -> str:
    opens_line = texts.tokens.opens_line
    if place + step == len(opens_line) or opens_line[max(place, place + step)]:
        return ""
    return texts.words[texts.word_ids[place + step]]
