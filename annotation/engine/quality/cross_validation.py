"""Predicts each tagged ad with a model that never saw it, and compares the two token by token."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from annotation.engine.rows.maker import AttributeReader
from annotation.engine.tagger import Backing, Tagger, train
from annotation.engine.text.corpus import Corpus
from annotation.engine.types import Example, Suggestion
from labelwright.files.ads.types import Span
from labelwright.learning.tokens import Token, tokenize
from labelwright.progress import Progress

_FOLDS = 5
# With this many ads, a third fewer hardly changes the model, and training is no longer quick.
_MANY_ADS, _FOLDS_FOR_MANY = 300, 3


@dataclass(frozen=True)
class Comparison:
    example: Example
    suggestion: Suggestion
    backing: Backing | None = None

    @cached_property
    def tokens(self) -> list[tuple[Token, Span | None, Span | None]]:
        """Each token of letters or digits, with the person's span and the model's.

        Where the person tagged nothing and the model an unchecked attribute, neither is known to be wrong.
        """
        words = [token for token in tokenize(self.example.text) if token.text[0].isalnum()]
        covering = _covering(words, self.example.spans), _covering(words, self.suggestion.spans)
        return [
            (word, truth, guess)
            for word, truth, guess in zip(words, *covering, strict=True)
            if truth or not guess or guess.attribute not in self.example.unchecked
        ]

    @cached_property
    def confusion(self) -> Counter[tuple[str | None, str | None]]:
        return Counter((label_of(truth), label_of(guess)) for _, truth, guess in self.tokens)


def label_of(span: Span | None) -> str | None:
    return span.label if span else None


def folds(examples: Sequence[Example]) -> list[list[int]]:
    """Copies of one text share a fold, and the random ads are spread evenly."""
    count = _FOLDS if len(examples) < _MANY_ADS else _FOLDS_FOR_MANY
    turns: dict[str, int] = {}
    for example in sorted(examples, key=lambda example: example.random):
        turns.setdefault(example.text, len(turns) % count)
    parts = [[i for i, example in enumerate(examples) if turns[example.text] == n] for n in range(count)]
    return [part for part in parts if part]


def cross_validate(
    examples: Sequence[Example],
    corpus: Corpus,
    model_name: str,
    first: int,
    progress: Progress,
    readers: Mapping[str, AttributeReader] | None = None,
) -> list[Comparison]:
    """One for each example, by a model trained on those of the `first` examples that are outside its fold."""
    found: dict[int, Comparison] = {}
    for fold in folds(examples):
        held, own, tagger = set(fold), [examples[place] for place in fold], Tagger.untrained()
        rest = [example for place, example in enumerate(examples[:first]) if place not in held]
        if any(example.spans for example in rest):
            tagger = train(rest, corpus, model_name, progress, calibrated=False)
        guesses = tagger.predict([example.text for example in own], readers=readers)
        found |= dict(zip(fold, map(Comparison, own, guesses, tagger.backing(own)), strict=True))
    return [found[place] for place in range(len(examples))]


def _covering(tokens: list[Token], spans: Sequence[Span]) -> list[Span | None]:
    waiting, covering = sorted(spans, reverse=True), []
    for token in tokens:
        while waiting and waiting[-1].end <= token.start:
            waiting.pop()
        covering.append(waiting[-1] if waiting and waiting[-1].start < token.end else None)
    return covering
