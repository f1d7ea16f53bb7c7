"""The built-in candidates and evidence for a block of columns: with the language model, or without."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from labeling.engine.builtin import model_evidence, vocabulary_evidence, weights
from labeling.engine.builtin.hypernyms import Hypernyms
from labeling.engine.builtin.questions import Questions
from labeling.engine.kinds import Kind
from labeling.engine.names import Name
from labeling.engine.results import Evidence
from labeling.engine.sampling import Sample
from labeling.engine.sources import LANGUAGE_MODEL, VALUE_KIND, VOCABULARY
from labeling.engine.vocabulary import Vocabulary
from labelwright.learning.language_model.model import LanguageModel
from labelwright.translation import gettext as _

_CONTEXT_COLUMNS = 3
_VARIED = 0.8
_USUAL_ENOUGH = 0.2


@dataclass(frozen=True)
class Table:
    sample: Sample
    kinds: Mapping[int, Kind]
    """Of every filled column."""
    vocabulary: Vocabulary
    decided: Mapping[int, Name]
    only_given: bool

    @cached_property
    def key(self) -> int:
        """The column that most likely says which thing a row is about."""
        worded = (column for column, kind in self.kinds.items() if kind.name in ("text", "country", "prose"))
        return next(worded, min(self.kinds))

    def holds_names(self, column: int) -> bool:
        cells = self.sample.cells(column)
        plain = column == self.key and self.kinds[column].name == "text"
        return plain and len(self.kinds) > 1 and len(set(cells)) > _VARIED * len(cells)


@dataclass(frozen=True)
class Found:
    english: str
    origin: str
    reason: str


class BuiltinSource:
    """Knows the kinds of value and the vocabulary. A subclass adds what it makes of the values."""

    strengths = weights.WITHOUT_MODEL

    def __init__(
        self, table: Table, subjects: Mapping[str, float], guesses: Sequence[Mapping[str, float]]
    ) -> None:
        self._table = table
        decided = [{name.english: 1.0} for name in table.decided.values()]
        self._subject = vocabulary_evidence.Subject(table.vocabulary, subjects, [*guesses, *decided[:12]])
        self.subject = self._subject.name

    def propose(self, column: int) -> list[Found]:
        kind, vocabulary = self._table.kinds[column], self._table.vocabulary
        of_kind = _("The values are of the kind “%(kind)s”.") % {"kind": kind.name} if kind.name else ""
        of_subject = _("Tables on this subject usually have such a column.")
        return [
            *(
                Found(name, VALUE_KIND, of_kind)
                for name in vocabulary_evidence.names_of_kind(kind, vocabulary)
            ),
            *(
                Found(name, VOCABULARY, of_subject)
                for name, chance in self._subject.attributes.items()
                if chance > _USUAL_ENOUGH and vocabulary_evidence.fits(vocabulary.kinds[name], kind)
            ),
        ]

    def weigh(self, column: int, names: Sequence[Name]) -> list[Evidence]:
        found = [vocabulary_evidence.kind_evidence(self._table.kinds[column], names, self.strengths.kind)]
        if self._table.holds_names(column):
            found.append(vocabulary_evidence.place_evidence(names, self.strengths.place))
        if self.strengths.subject and self.subject:
            found.append(self._subject.evidence(self.subject, names, self.strengths.subject))
        return found

    def gather_more(self, shortlists: Mapping[int, Sequence[Name]]) -> None:
        """Gathers more evidence on columns whose ranking is unsettled, if there is more to be had."""

    def support(self, column: int, name: Name) -> float | None:
        """How far the values speak for this name whatever its rivals, from 0 to 1; None if not known."""
        return None


class WordNetSource(BuiltinSource):
    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self._hypernyms = {
            column: Hypernyms(() if table.kinds[column].telling else table.sample.values[column])
            for column in columns
        }
        guesses = [self._hypernyms[c].likeliest(10) or {table.kinds[c].name: 1.0} for c in columns]
        super().__init__(table, {}, guesses)

    def propose(self, column: int) -> list[Found]:
        reason = _("WordNet lists the values under this class.")
        classes = [Found(name, "WordNet", reason) for name in self._hypernyms[column].likeliest(10)]
        return classes + super().propose(column)

    def weigh(self, column: int, names: Sequence[Name]) -> list[Evidence]:
        classes = self._hypernyms[column].evidence(names)
        return [classes] * bool(classes.values) + super().weigh(column, names)


class ModelSource(BuiltinSource):
    def __init__(
        self,
        table: Table,
        columns: Sequence[int],
        model: LanguageModel,
        similarity: model_evidence.Similarity | None,
        report_progress: Callable[[], None],
    ) -> None:
        key = table.key
        shown = sorted({key, *list(table.kinds)[:_CONTEXT_COLUMNS], *columns})
        self._similarity = similarity
        self._questions = questions = Questions(model, table.sample, shown, key, report_progress)
        questions.ask(columns)
        self.strengths = weights.IN_TABLE if table.only_given else weights.IN_TABLE_FOUND
        if questions.alone:
            self.strengths = weights.ALONE
        guesses = {
            column: model_evidence.likeliest(questions.answers[column].question, 10) for column in columns
        }
        leading = guesses.get(key, {})
        things = {name: odds / sum(leading.values()) for name, odds in leading.items() if odds}
        known = (
            similarity.synonyms(things, list(table.vocabulary.subjects)) if similarity and things else things
        )
        super().__init__(table, known, list(guesses.values()))
        self._thing = self.subject or next(iter(things), "item")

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

    def weigh(self, column: int, names: Sequence[Name]) -> list[Evidence]:
        answers = self._questions.answers[column]
        found = model_evidence.phrase_evidence(self._questions, column, names, self.strengths)
        if answers.beside:
            found.append(model_evidence.row_evidence(answers, names, self.strengths))
        if self._similarity:
            found += self._similarity.evidence(
                answers, self._table.sample.values[column], names, self.strengths
            )
        return found + super().weigh(column, names)

    def gather_more(self, shortlists: Mapping[int, Sequence[Name]]) -> None:
        if self._questions.alone:
            self._questions.ask(list(shortlists))
        else:
            self._questions.try_beside(
                self._thing, {c: [name.english for name in names] for c, names in shortlists.items()}
            )

    def support(self, column: int, name: Name) -> float:
        return model_evidence.support(self._questions, column, name)
