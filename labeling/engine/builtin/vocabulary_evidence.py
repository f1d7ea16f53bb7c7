"""What the vocabulary says: the names that suit a kind of value, and those that a subject usually has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from labeling.engine.builtin.estimates import estimate
from labeling.engine.kinds import Kind
from labeling.engine.names import Name
from labeling.engine.results import Evidence
from labeling.engine.vocabulary import Vocabulary
from labelwright.translation import gettext as _

_MISFIT = -2.5
# The model cannot work out check digits or degrees, so these outweigh it.
_DECISIVE = {"isbn", "issn", "barcode", "card", "iban", "cpf", "cnpj", "vin", "latitude", "longitude"}
_UNGUESSED_SUBJECT = 0.001
_UNEXPLAINED_COLUMN = 0.15
_PLAIN_NAMES = {
    "text": ("name", "title", "category"),
    "prose": ("description",),
    "count": ("number", "count"),
    "number": ("value",),
    "code": ("code", "id"),
}


def fits(kinds: Iterable[str], kind: Kind) -> bool:
    return not kinds or not kind.possible.isdisjoint(kinds)


def names_of_kind(kind: Kind, vocabulary: Vocabulary) -> Sequence[str]:
    """The most general first."""
    if not kind.telling:
        return _PLAIN_NAMES.get(kind.name, ("value",))
    return sorted(vocabulary.of_kind.get(kind.name, ()), key=lambda name: name != kind.name)


def kind_evidence(kind: Kind, names: Sequence[Name], strength: float) -> Evidence:
    bonus = 3.0 if kind.name in _DECISIVE else float(kind.telling)
    row = [bonus * (kind.name in name.kinds) if fits(name.kinds, kind) else _MISFIT for name in names]
    note = _("Whether each name usually takes this kind of value.")
    return estimate(_("Kind of value"), names, {kind.name: row}, strength=strength, note=note)


def place_evidence(names: Sequence[Name], strength: float) -> Evidence:
    row = [float(not {"name", "title"}.isdisjoint(name.words[-1])) for name in names]
    note = _("The first column of words, if they seldom repeat, usually holds each row's name or title.")
    return estimate(
        _("Place in the table"), names, {_("first column of words"): row}, strength=strength, note=note
    )


class Subject:
    """What a table may be about, among the vocabulary's subjects."""

    def __init__(
        self, vocabulary: Vocabulary, guesses: Mapping[str, float], columns: Iterable[Mapping[str, float]]
    ) -> None:
        """A subject is likely if it was guessed, and if it explains the names guessed for the columns."""
        odds = {name: guesses.get(name, 0) + _UNGUESSED_SUBJECT for name in vocabulary.subjects}
        other = max(1 - sum(guesses.values()), 0.1)
        for guessed in columns:
            other *= 2 * _UNEXPLAINED_COLUMN
            for name, usual in vocabulary.subjects.items():
                odds[name] *= _UNEXPLAINED_COLUMN + sum(guessed[n] for n in guessed if n in usual)
        total = other + sum(odds.values())
        best = max(odds, key=odds.__getitem__)
        self.name = best if odds[best] > total / 2 else ""
        self.attributes: dict[str, float] = defaultdict(float)
        """The chance that each name is a usual attribute of this table's subject."""
        for name, usual in vocabulary.subjects.items():
            for attribute in sorted(usual):
                self.attributes[attribute] += odds[name] / total

    def evidence(self, caption: str, names: Sequence[Name], strength: float) -> Evidence:
        row = [max(self.attributes.get(way, 0) for way in (name.english, *name.words[-1])) for name in names]
        note = _("Whether tables about this subject usually have a column of each name.")
        return estimate(_("Subject of the table"), names, {caption: row}, strength=strength, note=note)
