"""What the models see of a word: its kind, its shape and its spelling."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from labelwright.learning.chain import Chains
from labelwright.learning.tokens import TokenizedTexts, shape, tokenize_all
from labelwright.values.text import fold

NUMBER, WORD, SIGN = KINDS = "number", "word", "sign"
#: An ad of more tokens is cut into passages of this many, since tokens × labels must fit in memory.
LONGEST_PASSAGE = 10_000


class Traits(NamedTuple):
    kind: str
    shape: str  # A number's shape keeps its length: a year is not a count of rooms.
    size: str
    ending: str  # With the shape. For a number, its opening digit instead.
    stem: str
    suffix: str
    folded: str


@lru_cache(maxsize=1 << 16)
def traits(word: str) -> Traits:
    folded = fold(word)
    if word[0].isdecimal():
        form = "9" * min(len(word), 7)
        return Traits(NUMBER, form, form, form + folded[0], form + folded[:2], form + folded[-2:], folded)
    if not word[0].isalnum():
        return Traits(SIGN, folded, folded, folded, folded, folded, folded)
    form = shape(word)[:4]
    size = f"{form}{min(len(folded), 5)}"
    return Traits(WORD, form, size, form + folded[-2:], folded[:4], folded[-3:], folded)


class Texts:
    """Tokenized texts. Whatever depends on the word alone is worked out once for each distinct word."""

    def __init__(self, texts: Sequence[str] | TokenizedTexts) -> None:
        self.tokens = texts if isinstance(texts, TokenizedTexts) else tokenize_all(texts)
        self.words = self.tokens.words
        self.word_ids = self.tokens.word_ids
        self.bounds = np.concatenate([[0], np.cumsum(self.tokens.lengths)])
        # No clause, line or caption then reaches from one passage into the next.
        for ad in np.flatnonzero(self.tokens.lengths > LONGEST_PASSAGE):
            self.tokens.opens_line[self.bounds[ad] : self.bounds[ad + 1] : LONGEST_PASSAGE] = True

    def __len__(self) -> int:
        return len(self.tokens.lengths)

    @cached_property
    def chains(self) -> Chains:
        return Chains(self.tokens.lengths)

    @cached_property
    def word_counts(self) -> np.ndarray:
        return np.bincount(self.word_ids, minlength=len(self.words))

    @cached_property
    def traits(self) -> dict[str, Sequence[str]]:
        """For the name of each trait, its value for each distinct word."""
        columns = zip(*map(traits, self.words), strict=True) if self.words else repeat(())
        return dict(zip(Traits._fields, columns, strict=False))

    @cached_property
    def kinds(self) -> np.ndarray:
        """For each distinct word, its kind's place in KINDS."""
        return look_up(numbered(KINDS), self.traits["kind"])

    @cached_property
    def glued(self) -> np.ndarray:
        """For each token, whether it touches the one before."""
        return (self.tokens.starts == np.roll(self.tokens.ends, 1)) & ~self.tokens.opens_line

    def among(self, words: Container[str]) -> np.ndarray:
        """For each token, whether it is one of the words."""
        return np.fromiter(map(words.__contains__, self.words), bool, len(self.words))[self.word_ids]


def numbered(keys: Iterable[str]) -> dict[str, int]:
    return {key: number for number, key in enumerate(dict.fromkeys(keys))}


def commonest(keys: Sequence[str], counts: np.ndarray, most: int) -> dict[str, int]:
    """`numbered`, but for the rarest keys if there are too many. A key that repeats adds up its counts."""
    numbers = numbered(keys)
    if len(numbers) <= most:
        return numbers
    distinct, totals = list(numbers), np.bincount(look_up(numbers, keys), counts)
    return numbered(distinct[number] for number in np.argsort(-totals, kind="stable")[:most].tolist())


def look_up(numbers: Mapping[str, int], keys: Sequence[str]) -> np.ndarray:
    """The number of each key; one past the last for a key that has none."""
    return np.fromiter(map(numbers.get, keys, repeat(len(numbers))), np.intp, len(keys))
