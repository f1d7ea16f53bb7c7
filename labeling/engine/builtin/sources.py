"""The built-in candidates and evidence for a block of columns: with the language model, or without."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labeling.engine.builtin import model_evidence
from labeling.engine.builtin.hypernyms import Hypernyms
from labeling.engine.builtin.questions import Questions
from labeling.engine.results import Evidence
from labeling.engine.sampling import Sample
from labeling.engine.sources import LANGUAGE_MODEL, TITLE, VALUE_KIND, VOCABULARY
from labelwright.learning import wordnet
from labelwright.learning.language_model.model import LanguageModel
from labelwright.learning.names import value_evidence
from labelwright.learning.names.kinds import Kind
from labelwright.learning.names.name import Name
from labelwright.learning.names.similarity import Similarity
from labelwright.learning.names.vocabulary import Vocabulary
from labelwright.translation import gettext as _

_CONTEXT_COLUMNS = 3
_GROUPS = 2
_VALUES_BESIDE = 2
_COINED = (LANGUAGE_MODEL, "WordNet")
_AFTER_TITLE = ("id", "number", "name", "date", "type")

Features = Mapping[str, Sequence[float] | np.ndarray]


@dataclass(frozen=True)
class Table:
    sample: Sample
    kinds: Mapping[int, Kind]
    """Of every filled column."""
    vocabulary: Vocabulary
    title: Sequence[str]
    """Its words, in English where they are known."""

    @cached_property
    def key(self) -> int:
        """The column that most likely says which thing a row is about."""
        worded = (column for column, kind in self.kinds.items() if kind.name in ("text", "country", "prose"))
        return next(worded, min(self.kinds))

    @cached_property
    def title_nouns(self) -> list[str]:
        return list(filter(None, map(wordnet.singular_noun, self.title)))


@dataclass(frozen=True)
class Found:
    english: str
    origin: str
    reason: str


class BuiltinSource:
    """Knows the kinds of value and the vocabulary. A subclass adds what it makes of the values."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def propose(self, column: int) -> list[Found]:
        kind, vocabulary = self._table.kinds[column], self._table.vocabulary
        of_kind = _("It is a usual name for this kind of value.")
        usual, titled = _("Tables often have such a column."), _("It is made from the table's title.")
        return [
            *(Found(name, VALUE_KIND, of_kind) for name in value_evidence.names_of_kind(kind, vocabulary)),
            *(
                Found(n, VOCABULARY, usual)
                for n, kinds in vocabulary.kinds.items()
                if value_evidence.fits(kinds, kind) and vocabulary.is_column(n)
            ),
            *(
                Found(f"{noun} {head}", TITLE, titled)
                for noun in self._table.title_nouns
                for head in _AFTER_TITLE
            ),
        ]

    def prepare(self, names: Sequence[Name]) -> None:
        """Hears of every name of the block, before any is weighed."""

    def evidence(self, column: int, names: Sequence[Name], weights: Mapping[str, float]) -> list[Evidence]:
        """The sources that weigh names value by value. The first gives the bars."""
        return []

    def features(self, column: int, names: Sequence[Name]) -> Features:
        table = self._table
        is_key = column == table.key and len(table.kinds) > 1
        found = value_evidence.features(
            table.sample.cells(column), table.kinds[column], names, table.vocabulary, is_key=is_key
        )
        nouns = set(table.title_nouns)
        return found | {
            "title": [float(len(name.words) > 1 and name.words[0][0] in nouns) for name in names],
            "usual": [float(bool(name.meaning) or name.candidate.origin not in _COINED) for name in names],
            "short": [-float(" " in name.english) for name in names],
            "specific": [-np.log2(1 + table.vocabulary.uses[name.meaning]) for name in names],
        }

    def look_closer(
        self, shortlists: Mapping[int, Sequence[Name]], subject: str, weights: Mapping[str, float]
    ) -> dict[int, Evidence]:
        """More evidence on the leading names of each column, if there is more to be had."""
        return {}


class WordNetSource(BuiltinSource):
    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        super().__init__(table)
        self._hypernyms = {
            column: Hypernyms(() if table.kinds[column].telling else table.sample.values[column])
            for column in columns
        }

    def propose(self, column: int) -> list[Found]:
        reason = _("WordNet lists the values under this class.")
        classes = [Found(name, "WordNet", reason) for name in self._hypernyms[column].likeliest(10)]
        return classes + super().propose(column)

    def evidence(self, column: int, names: Sequence[Name], weights: Mapping[str, float]) -> list[Evidence]:
        classes = self._hypernyms[column].evidence(names, weights["wordnet"])
        return [classes] if classes.values else []


class ModelSource(BuiltinSource):
    def __init__(
        self,
        table: Table,
        columns: Sequence[int],
        model: LanguageModel,
        similarity: Similarity | None,
        report_progress: Callable[[], None],
    ) -> None:
        super().__init__(table)
        shown = sorted({table.key, *list(table.kinds)[:_CONTEXT_COLUMNS], *columns})
        self._similarity = similarity
        title = " ".join(table.title)
        self._questions = Questions(model, table.sample, shown, table.key, title, report_progress)
        for _group in range(_GROUPS):
            self._questions.ask(columns)

    def propose(self, column: int) -> list[Found]:
        answers = self._questions.answers[column]
        found = []
        for guesses, count in ((answers.question, 10), (answers.hearst, 5)):
            phrase = next(iter(guesses.values())).phrase
            reason = _("The language model completes “%(phrase)s” with it.") % {"phrase": f"{phrase} …"}
            found += [
                Found(name, LANGUAGE_MODEL, reason) for name in model_evidence.likeliest(guesses, count)
            ]
        return found + super().propose(column)

    def prepare(self, names: Sequence[Name]) -> None:
        self._odds = model_evidence.Odds(self._questions, names)

    def evidence(self, column: int, names: Sequence[Name], weights: Mapping[str, float]) -> list[Evidence]:
        return self._odds.evidence(column, names, weights)

    def features(self, column: int, names: Sequence[Name]) -> Features:
        found = {**super().features(column, names), **self._odds.features(column, names)}
        if self._similarity:
            guessed = model_evidence.likeliest(self._questions.answers[column].question, 10)
            found |= self._similarity.features(guessed, self._table.sample.values[column], names)
        return found

    def look_closer(
        self, shortlists: Mapping[int, Sequence[Name]], subject: str, weights: Mapping[str, float]
    ) -> dict[int, Evidence]:
        english = {column: [name.english for name in names] for column, names in shortlists.items()}
        for _value in range(_VALUES_BESIDE):
            self._questions.try_beside(" ".join(self._table.title) or subject or "item", english)
        answers = self._questions.answers
        return {
            column: model_evidence.beside_evidence(answers[column], names, weights)
            for column, names in shortlists.items()
            if answers[column].beside
        }
