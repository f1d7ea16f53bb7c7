"""Divides tokens into pieces of work whose arrays are small, however many labels there are."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from annotation.engine.text.words import LONGEST_PASSAGE, Texts
from labelwright.learning.chain import Chains

_TOKENS_A_BATCH = 100_000
_CELLS_A_BATCH = 3_000_000  # Tokens × labels.
_CELLS_IN_CACHE = 30_000
# Distinct words × labels, where a word's vectors take as much room as this many labels.
_CELLS_A_TABLE, _LABELS_A_VECTOR = 4_000_000, 60
# A chain is advanced a token at a time, which is quick only for many sequences side by side.
_LONGEST_SEQUENCE, _WINDOW, _MARGIN = 1000, 200, 16

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Batch:
    """Whole ads, or passages of a very long one, that are worked on together."""

    tokens: np.ndarray  # Places among the tokens of all the texts.
    chains: Chains

    @classmethod
    def whole(cls, texts: Texts) -> "Batch":
        return cls(np.arange(len(texts.word_ids)), texts.chains)

    def as_texts(self, texts: Texts) -> Texts:
        return Texts(texts.tokens.part(self.tokens, self.chains.lengths))


def batches(texts: Texts, labels: int, only: np.ndarray | None = None) -> Iterator[Batch]:
    """Ads of like length go together, so that few steps of a chain are nearly empty."""
    order = np.argsort(texts.tokens.lengths, kind="stable")
    if only is not None:
        order = order[np.isin(order, only)]
    return batches_of(texts, order, min(_TOKENS_A_BATCH, _CELLS_A_BATCH // labels))


def batches_of(texts: Texts, ads: np.ndarray, tokens: int) -> Iterator[Batch]:
    """These ads in this order, about so many tokens at a time."""
    owners, offsets, lengths = _pieces(texts.tokens.lengths[ads], LONGEST_PASSAGE, LONGEST_PASSAGE)
    firsts, groups = texts.bounds[ads][owners] + offsets, (np.cumsum(lengths) - lengths) // tokens
    for passages in np.split(np.arange(len(lengths)), np.flatnonzero(np.diff(groups)) + 1):
        if len(passages):
            chains = Chains(lengths[passages])
            yield Batch(firsts[passages][chains.owners] + chains.times, chains)


def in_cache(rows: int, width: int) -> Iterator[slice]:
    """Few enough rows at a time for several operations on them to stay in the processor's cache."""
    step = _CELLS_IN_CACHE // width
    return (slice(first, first + step) for first in range(0, rows, step))


def tables_fit(texts: Texts, labels: int) -> bool:
    return len(texts.words) * (labels + _LABELS_A_VECTOR) <= _CELLS_A_TABLE


def with_tables(
    prepare: Callable[[Texts], Callable[[Batch], _Result]], texts: Texts, labels: int
) -> Callable[[Batch], _Result]:
    """`prepare` makes tables of the distinct words: once, or for each batch if they would be too large."""
    if tables_fit(texts, labels):
        return prepare(texts)

    def by_itself(batch: Batch) -> _Result:
        own = batch.as_texts(texts)
        return prepare(own)(Batch.whole(own))

    return by_itself


def shortened(chains: Chains) -> Chains:
    """The same items, with each long sequence cut into short ones."""
    return Chains(_pieces(chains.lengths, _LONGEST_SEQUENCE, _WINDOW)[2])


def windows(chains: Chains) -> tuple[np.ndarray | slice, Chains, np.ndarray | slice]:
    """As `shortened`, but the cuts overlap, so that every item is decoded with its neighbours.

    Gives the windows' items, their chains, and which of those items to keep: each once, in order.
    """
    if chains.lengths.max(initial=0) <= _LONGEST_SEQUENCE:
        return slice(None), chains, slice(None)
    owners, offsets, lengths = _pieces(chains.lengths, _LONGEST_SEQUENCE, _WINDOW)
    before = np.minimum(offsets, _MARGIN)
    after = np.minimum(chains.lengths[owners] - offsets - lengths, _MARGIN)
    wider = Chains(before + lengths + after)
    times = wider.times - before[wider.owners]
    items = (np.cumsum(lengths) - lengths)[wider.owners] + times
    return items, wider, np.flatnonzero((times >= 0) & (times < lengths[wider.owners]))


def _pieces(lengths: np.ndarray, longest: int, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cuts what is over `longest` into pieces of `size`. For each piece: its sequence, offset and length."""
    sizes = np.where(lengths > longest, size, longest)
    pieces = Chains(-(-lengths // sizes))
    offsets = pieces.times * size
    return pieces.owners, offsets, np.minimum(lengths[pieces.owners] - offsets, sizes[pieces.owners])
