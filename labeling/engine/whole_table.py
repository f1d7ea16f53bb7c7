"""The evidence that a column gets from the others. It needs no model, so it is redone after each decision."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from labeling.engine.assignment import REPEAT_PENALTY
from labeling.engine.dependencies import Dependency
from labeling.engine.ranking import Ranking
from labelwright.learning.names import text
from labelwright.learning.names.vocabulary import Vocabulary

GROUP = 60
"""So many columns are weighed together, which bounds the cost of a decision in a wide table."""
_FROM_SUBJECT = ("subject", "export_subject", "place", "own_id")
SOURCES = (*_FROM_SUBJECT, "neighbours", "dependencies", "known", "taken")
_ROUNDS = 4
_UNUSUAL_COLUMN = 0.4
"""The chance that a column is none of its subject's usual ones."""
_COLUMN_WEIGHT = 0.8
_TITLE_WEIGHT = 5.0
_UNKNOWN_SUBJECTS = 200
_USUAL_ODDS = 30
_NEAR = (1.0, 0.6, 0.4)
_REPEAT = float(np.exp(-REPEAT_PENALTY))


class _Subjects:
    """The vocabulary as matrices. The last name stands for all that it lacks."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.names = list(vocabulary.subjects)
        self.index = {name: n for n, name in enumerate([*vocabulary.kinds, ""])}
        shape = len(self.names), len(self.index)
        self.has, self.place, self.own_id = np.zeros(shape), np.zeros(shape), np.zeros(shape)
        self.is_export = np.array([name in vocabulary.exports for name in self.names], int)
        self.follows = np.zeros((shape[1], shape[1]), np.float32)
        for row, usual in enumerate(vocabulary.subjects.values()):
            listed = [self.index[name] for name in usual]
            self.has[row, listed[self.is_export[row] :]] = 1
            self.place[row, listed] = np.linspace(0, 1, len(listed))
            own = {f"{usual[0].split()[-1]} {head}" for head in ("id", "number")}.intersection(usual[:3])
            self.own_id[row, [self.index[name] for name in own]] = 1
            for distance, nearness in enumerate(_NEAR, 1):
                pairs = listed[1:-distance], listed[1 + distance :]
                self.follows[pairs] = np.maximum(self.follows[pairs], nearness)
        self.has = np.maximum(self.has, self._kindred())
        chances = self.has / self.has.sum(axis=1, keepdims=True)
        self.ratio = chances / (chances.mean(axis=0) + 1 / shape[1])
        """How much likelier a name is in a table on each subject than in any table."""

    def _kindred(self) -> np.ndarray:
        """No list is whole. So a subject may also have what the subjects most like it have."""
        unit = self.has / np.linalg.norm(self.has, axis=1, keepdims=True)
        alike = (unit @ unit.T) ** 2
        np.fill_diagonal(alike, 0)
        return alike @ self.has / (alike.sum(axis=1, keepdims=True) + 1e-9)


_subjects = lru_cache(maxsize=2)(_Subjects)


def weigh(rankings: Sequence[Ranking], decided: Mapping[int, str], vocabulary: Vocabulary) -> str:
    """Sets the features of SOURCES, and returns the table's subject, if one is likelier than not.

    `decided` has people's names by column index, also of columns not in `rankings`; "" for an ignored one.
    Each round starts from what the last one believed of the other columns.
    """
    table = _Table([ranking for ranking in rankings if ranking.entries], decided, vocabulary)
    for _ in range(_ROUNDS if table.rankings else 0):
        if table.rankings[0].weights.get("taken"):
            table.weigh_subjects()
            table.weigh_neighbours()
        table.weigh_repeats()
    return table.subject


class _Table:
    def __init__(
        self, rankings: Sequence[Ranking], decided: Mapping[int, str], vocabulary: Vocabulary
    ) -> None:
        self.rankings, self.subject = rankings, ""
        self._decided, self._vocabulary, self._subjects = decided, vocabulary, _subjects(vocabulary)
        self._rows = {ranking.index: row for row, ranking in enumerate(rankings)}
        index = self._subjects.index
        self._meanings = [[index.get(e.meaning, index[""]) for e in ranking.entries] for ranking in rankings]
        self._keys = [[text.key(entry.label) for entry in ranking.entries] for ranking in rankings]
        for ranking in rankings:
            ranking.features = {key: each for key, each in ranking.features.items() if key not in SOURCES}

    def weigh_subjects(self) -> None:
        """A column learns the subject from the title and the other columns, and never from itself."""
        subjects = self._subjects
        explained = self._beliefs(without=_FROM_SUBJECT) @ subjects.ratio.T
        by_column = _COLUMN_WEIGHT * np.log(_UNUSUAL_COLUMN + (1 - _UNUSUAL_COLUMN) * explained)
        titled = np.array([self.rankings[0].subjects.get(name, 0) for name in subjects.names])
        total = _TITLE_WEIGHT * titled + by_column.sum(axis=0)
        chances = _chances(total)
        self.subject = subjects.names[chances.argmax()] if chances.max() > 0.5 else ""
        for row, (ranking, meanings) in enumerate(zip(self.rankings, self._meanings, strict=True)):
            chances, has = _chances(total - by_column[row]), subjects.has[:, meanings]
            distance = np.abs(subjects.place[:, meanings] - (row + 0.5) / len(self.rankings))
            of_exports = chances * subjects.is_export
            ranking.add("subject", np.log2(1 + _USUAL_ODDS * (chances - of_exports) @ has))
            ranking.add("export_subject", np.log2(1 + _USUAL_ODDS * of_exports @ has))
            ranking.add("place", of_exports @ (has * (0.25 - distance)))
            ranking.add(
                "own_id", of_exports @ subjects.own_id[:, meanings] * (1 if ranking.is_unique else -1)
            )

    def weigh_neighbours(self) -> None:
        beliefs = self._beliefs()
        follows, in_order = self._subjects.follows, np.zeros_like(beliefs)
        in_order[1:] += beliefs[:-1] @ follows
        in_order[:-1] += beliefs[1:] @ follows.T
        for row, (ranking, meanings) in enumerate(zip(self.rankings, self._meanings, strict=True)):
            ranking.add("neighbours", in_order[row, meanings])
            fits = [self._fit(ranking.index, each, beliefs)[meanings] for each in ranking.dependencies]
            ranking.add("dependencies", np.clip(sum(fits, np.zeros(len(meanings))), -1.5, 1.5))

    def weigh_repeats(self) -> None:
        """Belief propagation for a matching: a name costs a column more, the more the others want it."""
        wanted: dict[str, float] = defaultdict(float)
        odds = []
        for ranking, keys in zip(self.rankings, self._keys, strict=True):
            _favour_known_names(ranking)
            scores = ranking.scores()
            free = np.exp2(ranking.features.get("taken", 0.0))
            own = np.zeros(len(keys)) if ranking.index in self._decided else scores / free / (1.001 - scores)
            odds.append(own)
            for key, each in zip(keys, own, strict=True):
                wanted[key] += each
        for ranking, keys, own in zip(self.rankings, self._keys, odds, strict=True):
            held = {text.key(name) for column, name in self._decided.items() if column != ranking.index}
            free = 1 / (1 + np.maximum([wanted[key] for key in keys] - own, 0))
            free[[key in held for key in keys]] = 0
            # Half steps, or two columns that want one name would both give it up, and both take it again.
            step = np.log2(np.maximum(free, _REPEAT))
            ranking.add("taken", np.where(free, (step + ranking.features.get("taken", step)) / 2, step))

    def _beliefs(self, without: Sequence[str] = ()) -> np.ndarray:
        """(columns, names of the vocabulary). Of a decided name that it lacks, the model's view stands."""
        beliefs = np.zeros((len(self.rankings), len(self._subjects.index)), np.float32)
        for row, ranking in enumerate(self.rankings):
            if meaning := self._decided_meaning(row):
                beliefs[row, self._subjects.index[meaning]] = 1
            else:
                np.add.at(beliefs[row], self._meanings[row], ranking.scores(without))
        return beliefs

    def _decided_meaning(self, row: int) -> str:
        ranking = self.rankings[row]
        if not (name := self._decided.get(ranking.index)):
            return ""
        by_key = dict(zip(self._keys[row], ranking.entries, strict=True))
        meaning = entry.meaning if (entry := by_key.get(text.key(name))) else self._vocabulary.meaning(name)
        return meaning if meaning in self._subjects.index else ""

    def _fit(self, column: int, dependency: Dependency, beliefs: np.ndarray) -> np.ndarray:
        """How well each name suits the column's part in it. A date's loses if it suits the other part."""
        patterns = self._vocabulary.dependencies[dependency.kind]
        if len(dependency.parts) == 3:
            return self._best_fit(column, dependency, patterns, beliefs)
        pairs = [pair for pattern in patterns for pair in combinations(pattern, 2)]
        forwards = self._best_fit(column, dependency, pairs, beliefs)
        backwards = self._best_fit(column, dependency, [pair[::-1] for pair in pairs], beliefs)
        if dependency.kind == "decades" and column in dependency.parts[0]:  # A birth, whatever came later.
            return np.ceil(forwards)
        return np.maximum(forwards, backwards) if dependency.kind == "either" else forwards - backwards / 2

    def _best_fit(
        self, column: int, dependency: Dependency, patterns: Sequence[Sequence[set[str]]], beliefs: np.ndarray
    ) -> np.ndarray:
        fits = np.zeros(beliefs.shape[1])
        for pattern in patterns:
            parts = [[self._subjects.index[name] for name in names] for names in pattern]
            places = {
                c: names for names, columns in zip(parts, dependency.parts, strict=True) for c in columns
            }
            own = places.pop(column)
            others = [beliefs[self._rows[c], names].sum() for c, names in places.items() if c in self._rows]
            fits[own] = np.maximum(fits[own], 0.4 + 0.6 * max(others, default=0))
        return fits


def _chances(log_odds: np.ndarray) -> np.ndarray:
    """They leave room for a subject that the vocabulary lacks."""
    return np.exp(log_odds - np.logaddexp(np.logaddexp.reduce(log_odds), np.log(_UNKNOWN_SUBJECTS)))


def _favour_known_names(ranking: Ranking) -> None:
    """As many points as lift a name from a header, or one approved before, to its least score."""
    least = np.array([entry.least_score for entry in ranking.entries])
    if least.any() and len(least) > 1:
        place, totals = least.argmax(), ranking.totals(without=("known", "taken"))
        needed = np.log2(least[place] / (1 - least[place])) + np.logaddexp2.reduce(np.delete(totals, place))
        ranking.add("known", (np.arange(len(least)) == place) * max(needed - totals[place], 0))
