"""Turns the model's odds for its next token into odds for names."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from labelwright.learning import wordnet
from labelwright.learning.language_model.model import LanguageModel
from labelwright.learning.names.name import Name

_LEADING_TOKENS = 30
_PIECE_SHARE = 0.1
_FLOOR = 1e-5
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

    def name_odds(self, guesses: Sequence[Guess], names: Sequence[Name]) -> np.ndarray:
        """(guesses, names). A name earns what the model gave it as a whole, and the mean of its words' odds.

        A word's odds are those that the answer begins with it, or has it second.
        """
        words = {word: n for n, word in enumerate(dict.fromkeys(w for name in names for w in name.all_words))}
        odds = np.full((len(words), len(guesses)), _FLOOR)
        by_token = np.array([guess.odds for guess in guesses]).T
        for word, row in words.items():
            tokens, shares = self._spellings(word)
            odds[row] += shares @ by_token[tokens]
        for column, guess in enumerate(guesses):
            for said, chance in guess.names.items():
                if " " in said and (last := said.split()[-1]) in words:
                    odds[words[last], column] += chance
        found = []
        for name in names:
            parts = [odds[[words[way] for way in ways]].sum(axis=0) for ways in name.words]
            whole = [max(guess.names.get(name.english, 0), 0) for guess in guesses]
            found.append(whole + np.prod(parts, axis=0) ** (1 / len(parts)))
        return np.array(found).T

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
