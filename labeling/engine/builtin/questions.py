"""Asks the model about a block of columns. Questions are batched, as each pass has a fixed cost."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from labeling.engine.builtin import prompts
from labeling.engine.builtin.guesses import Guess, Lexicon
from labeling.engine.sampling import Sample
from labelwright.learning.language_model.model import LanguageModel

_WORTH_FINISHING = 0.06
_KEY_TOKENS = 10
_VALUE_TOKENS = 5


@dataclass
class Answers:
    """All that the model has said of one column, by the values that it was shown."""

    question: dict[str, Guess] = field(default_factory=dict)
    hearst: dict[str, Guess] = field(default_factory=dict)
    beside: dict[str, dict[str, float]] = field(default_factory=dict)
    """The log-probability of a value after each of a few names."""
    beside_phrases: list[str] = field(default_factory=list)


class Questions:
    def __init__(
        self,
        model: LanguageModel,
        sample: Sample,
        shown: Sequence[int],
        key: int,
        title: str,
        report_progress: Callable[[], None],
    ) -> None:
        """The model sees the `shown` columns of two rows. `key` is the column that identifies a row."""
        self.lexicon = Lexicon(model)
        self.alone = len(shown) == 1
        self.answers = {column: Answers() for column in shown}
        self.baselines: Sequence[Guess] = ()
        """The answers when no values are shown: how common each name is."""
        self._key = key
        self._scorer = model.scorer(prompts.EXAMPLES, report_progress)
        self._excerpts = prompts.Excerpts(sample, model.encode)
        self._groups = {column: self._excerpts.groups(column, alone=self.alone) for column in shown}
        self._context = prompts.EXAMPLES + self._excerpts.context(title, shown)
        self._numbers = {column: number for number, column in enumerate(shown, 1)}

    def ask(self, columns: Sequence[int]) -> None:
        """Shows each column's next group of values, if it has any left."""
        groups = {column: values for column in columns if (values := next(self._groups[column], ""))}
        asked = [(self._numbers[column], values) for column, values in groups.items()]
        if not self.baselines:
            asked.append((1 + len(self._numbers) // 2, prompts.NO_VALUES))
        phrases = [phrase for number, values in asked for phrase in prompts.questions(number, values)]
        guesses = list(map(self.lexicon.guess, phrases, self._next_tokens(phrases)))
        if not self.baselines:
            guesses, self.baselines = guesses[:-2], guesses[-2:]
        self._finish_names(guesses[::2])
        for (column, values), question, hearst in zip(
            groups.items(), guesses[::2], guesses[1::2], strict=True
        ):
            self.answers[column].question[values] = question
            self.answers[column].hearst[values] = hearst

    def try_beside(self, subject: str, shortlists: Mapping[int, Sequence[str]]) -> None:
        """Reads one more value of each column after each of its shortlisted names, as in a record."""
        asked = []
        for column, names in shortlists.items():
            answers = self.answers[column]
            row = next(
                (r for r in self._excerpts.rows if r[column] and r[column] not in answers.beside), None
            )
            if row:
                key = "" if column == self._key else f"{self._excerpts.cut(row[self._key], _KEY_TOKENS)} "
                start, value = "" if self.alone else f"{key}({subject})\n", self._ending(row[column])
                scores = answers.beside[row[column]] = {}
                answers.beside_phrases.append(f"{start}{{label}}:{value}".strip())
                asked += [(scores, name, (f"{start}{name.capitalize()}:", value)) for name in names]
        for (scores, name, _), score in zip(asked, self._scorer.score(p for *_, p in asked), strict=True):
            scores[name] = float(score)

    def _ending(self, cell: str) -> str:
        """Where a short value ends tells the size of a number."""
        value = self._excerpts.cut(cell, _VALUE_TOKENS)
        return (
            f" {value}\n" if value == cell and self._excerpts.length(value) < _VALUE_TOKENS else f" {value}"
        )

    def _next_tokens(self, phrases: Sequence[str]) -> Iterable[np.ndarray]:
        return self._scorer.next_tokens([self._context + phrase for phrase in phrases]) if phrases else ()

    def _finish_names(self, guesses: Sequence[Guess]) -> None:
        starts = [
            (guess, start, odds)
            for guess in guesses
            for start, odds in self.lexicon.leading(guess.odds, 3)
            if odds > _WORTH_FINISHING and start.startswith(" ") and start[1:].isalpha()
        ]
        rows = self._next_tokens([guess.phrase + start for guess, start, _ in starts])
        for (guess, start, odds), row in zip(starts, rows, strict=True):
            self.lexicon.lengthen(guess, start, odds, row)
