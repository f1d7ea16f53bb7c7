"""Turns the model's odds for its next token into odds for names."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from labelwright.learning import wordnet
from labelwright.learning.language_model.model import LanguageModel

_LEADING_TOKENS = 30
_PIECE_SHARE = 0.1
# WordNet has these as nouns, but they begin a phrase or say nothing.
_NOT_NAMES = re.compile(
    "a|an|the|and|or|of|in|on|at|as|is|are|be|it|its|one|other|more|many|much|such|like|well|so|no|not|all"
    "|some|two|three|first|last|own|main|most|best|new|old|great|good|big|small|major|thing|stuff|column|row"
    "|table|info|information|detail|datum"
)


@dataclass
class Guess:
    """The model's answer to one question."""

    phrase: str
    """The end of the question, to be shown."""
    odds: np.ndarray
    """The probability of each next token."""
    names: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """The likeliest names, each with its probability."""
    _words: dict[str, float] = field(default_factory=dict)


class Lexicon:
    """Relates a model's tokens to English nouns."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._spellings: Callable[[str], tuple[list[int], list[float]]] = cache(self._list_spellings)

    def guess(self, phrase: str, log_odds: np.ndarray) -> Guess:
        guess = Guess(phrase, np.exp(log_odds))
        for piece, odds in self.leading(guess.odds, _LEADING_TOKENS):
            if piece.startswith(" ") and (name := noun(piece)):
                guess.names[name] += odds
        return guess

    def leading(self, odds: np.ndarray, count: int) -> list[tuple[str, float]]:
        tokens = np.argpartition(-odds, count)[:count]
        return [(self._model.decode(int(t)), float(odds[t])) for t in sorted(tokens, key=lambda t: -odds[t])]

    def lengthen(self, guess: Guess, start: str, odds: float, log_odds_after: np.ndarray) -> None:
        """Moves probability from a first token to the longer names that it begins, as in "hire date"."""
        for piece, share in self.leading(np.exp(log_odds_after), 5):
            *first, last = (start + piece).lower().split() or [""]
            if piece.strip().isalpha() and (noun(last) or last == "of"):
                if short := noun(start):
                    guess.names[short] -= odds * share
                if last != "of":
                    guess.names[" ".join([*first, noun(last) or last])] += odds * share

    def word_odds(self, guess: Guess, spellings: Sequence[str]) -> float:
        """That the answer begins with one of these words, or has it second."""
        for word in spellings:
            if word not in guess._words:
                tokens, shares = self._spellings(word)
                second = sum(odds for name, odds in guess.names.items() if name.endswith(f" {word}"))
                guess._words[word] = float(guess.odds[tokens] @ shares) + second
        return sum(guess._words[word] for word in spellings)

    def _list_spellings(self, word: str) -> tuple[list[int], list[float]]:
        """A word of several tokens is credited with only a part of its first."""
        singular = wordnet.singular_noun(word) or word
        shares = {self._model.encode(f" {word}")[0]: _PIECE_SHARE}
        for form in {word, singular, wordnet.plural(singular)}:
            for written in (form, form.capitalize(), form.upper()):
                if len(tokens := self._model.encode(f" {written}")) == 1:
                    shares[tokens[0]] = 1.0
        return list(shares), list(shares.values())


def noun(piece: str) -> str | None:
    word = piece.strip().lower()
    singular = wordnet.singular_noun(word) if len(word) > 2 or word == "id" else None
    return None if _NOT_NAMES.fullmatch(word) or _NOT_NAMES.fullmatch(singular or word) else singular
