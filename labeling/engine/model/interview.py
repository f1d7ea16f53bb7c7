"""Asks the model about a block of columns. Questions are batched, as each pass has a fixed cost."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from labeling.engine.model import prompts
from labeling.engine.model.guesses import Guess, Lexicon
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


class Interview:
    def __init__(
        self, model: LanguageModel, sample: Sample, shown: Sequence[int], key: int, pulse: Callable[[], None]
    ) -> None:
        """The model sees the `shown` columns of two rows. `key` is the column that identifies a row."""
        self.lexicon = Lexicon(model)
        self.alone = len(shown) == 1
        self.answers = {column: Answers() for column in shown}
        self.subjects: Mapping[str, float] = {}
        self.baselines: Sequence[Guess] = ()
        """The answers when no values are shown: how common each name is."""
        self._key = key
        self._reading = model.reading(prompts.EXAMPLES, pulse)
        self._excerpts = prompts.Excerpts(sample, model.encode)
        self._groups = {column: self._excerpts.groups(column, 2 if self.alone else 1) for column in shown}
        if self.alone:
            self.baselines = self._guess(prompts.list_question("N/A"))
        else:
            self._context = self._excerpts.context(shown)
            self.subjects = self._guess([self._context])[0].names
        self.subject = max(self.subjects, key=self.subjects.__getitem__, default="item")

    def ask(self, columns: Sequence[int]) -> None:
        """Shows each column's next group of values, if it has any left."""
        groups = {column: values for column in columns if (values := next(self._groups[column], ""))}
        questions = [question for values in groups.values() for question in self._questions(values)]
        guesses = self._guess(questions)
        self._finish_names(questions[::2], guesses[::2])
        for (column, values), question, hearst in zip(
            groups.items(), guesses[::2], guesses[1::2], strict=True
        ):
            self.answers[column].question[values] = question
            self.answers[column].hearst[values] = hearst

    def try_beside(self, shortlists: Mapping[int, Sequence[str]]) -> None:
        """Reads one more value of each column after each of its shortlisted names, as in a record."""
        asked = []
        for column, names in shortlists.items():
            answers = self.answers[column]
            row = next(
                (r for r in self._excerpts.rows if r[column] and r[column] not in answers.beside), None
            )
            if row:
                key = "" if column == self._key else f"{self._excerpts.cut(row[self._key], _KEY_TOKENS)} "
                start, value = f"{key}({self.subject})\n", self._ending(row[column])
                scores = answers.beside[row[column]] = {}
                answers.beside_phrases.append(f"{start}{{label}}:{value}".strip())
                asked += [(scores, name, (f"{start}{name.capitalize()}:", value)) for name in names]
        for (scores, name, _), score in zip(asked, self._reading.score(p for *_, p in asked), strict=True):
            scores[name] = float(score)

    def _ending(self, cell: str) -> str:
        """Where a short value ends tells the size of a number."""
        value = self._excerpts.cut(cell, _VALUE_TOKENS)
        return (
            f" {value}\n" if value == cell and self._excerpts.length(value) < _VALUE_TOKENS else f" {value}"
        )

    def _questions(self, values: str) -> tuple[str, str]:
        if self.alone:
            return prompts.list_question(values)
        return prompts.column_question(self._context, self.subject, values)

    def _guess(self, questions: Sequence[str]) -> list[Guess]:
        rows = self._reading.next_tokens([prompts.EXAMPLES + q for q in questions]) if questions else []
        return [self.lexicon.guess(prompts.caption(q), row) for q, row in zip(questions, rows, strict=True)]

    def _finish_names(self, questions: Sequence[str], guesses: Sequence[Guess]) -> None:
        starts = [
            (prompts.EXAMPLES + question + start, guess, start, odds)
            for question, guess in zip(questions, guesses, strict=True)
            for start, odds in self.lexicon.leading(guess.odds, 3)
            if odds > _WORTH_FINISHING and start.startswith(" ") and start[1:].isalpha()
        ]
        rows = self._reading.next_tokens([text for text, *_ in starts]) if starts else []
        for (_, guess, start, odds), row in zip(starts, rows, strict=True):
            self.lexicon.lengthen(guess, start, odds, row)
