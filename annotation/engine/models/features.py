"""The CRF's features.

A token's score is a sum over views: of the word itself, its two neighbours, its clause and its line.
What a word says in each view is a row of one table, worked out once for each distinct word, so that
a token costs only a few look-ups.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from annotation.engine.models.batches import Batch, in_cache
from annotation.engine.text.labelled import LabelledTexts
from annotation.engine.text.words import Texts, Traits, commonest, look_up

Keys = dict[str, dict[str, int]]


@dataclass(frozen=True)
class _View:
    """The value of each feature: a larger one is regularised less."""

    traits: dict[str, float]
    meaning: float
    neighbours: float


_NEAR = _View({"folded": 1, "stem": 0.7, "shape": 1}, meaning=1, neighbours=1)
_VIEWS = (
    _View(dict.fromkeys(Traits._fields, 1), meaning=4, neighbours=2.5),
    _NEAR,
    _NEAR,
    _View({"shape": 1}, meaning=2, neighbours=0.7),
    _View({"shape": 0.7}, meaning=1.5, neighbours=0.7),
)
OWN, BEFORE, AFTER, _CLAUSE, _LINE = range(len(_VIEWS))
_CLAUSE_ENDS = set(',.;:()!|"-/')
_UNSPACED_CLAUSE_ENDS = set("，。；：！、")
# A stretch's sum is divided by this power of its length: more words say more, but not in proportion.
_POOLING = 0.75
_BUMPS = np.arange(6, dtype=np.float32)
_LAYOUT_WIDTH = 6 + 2 * len(_BUMPS)
_WEIGHTS_A_TRAIT = 1_500_000  # Keys × labels.


def known_keys(tagged: LabelledTexts, labels: int) -> Keys:
    most = _WEIGHTS_A_TRAIT // labels
    return {trait: commonest(tagged.traits[trait], tagged.word_worth, most) for trait in Traits._fields}


def count_features(keys: Keys, dimensions: int) -> int:
    """Of any word, whose vectors have so many dimensions together."""
    return sum(dimensions + sum(len(keys[trait]) for trait in view.traits) for view in _VIEWS)


class WordFeatures:
    """A linear map from weights to the table, which is (words, views, labels).

    It takes only the `rows` of the model's weights that these words have a feature for.
    """

    def __init__(self, texts: Texts, keys: Keys, embeddings: np.ndarray, neighbours: np.ndarray) -> None:
        numbers = {trait: look_up(keys[trait], texts.traits[trait]) for trait in keys}
        features = [
            (n, trait, value) for n, view in enumerate(_VIEWS) for trait, value in view.traits.items()
        ]
        views, traits, strengths = zip(*features, strict=True)
        counts = np.array([len(keys[trait]) for trait in traits])
        found = np.column_stack([numbers[trait] for trait in traits])
        words, feature = np.nonzero(found < counts)
        columns = found[words, feature] + (np.cumsum(counts) - counts)[feature]
        is_used = np.bincount(columns, minlength=counts.sum()) > 0
        places = words * len(_VIEWS) + np.array(views)[feature], (np.cumsum(is_used) - 1)[columns]
        shape = len(texts.words) * len(_VIEWS), int(is_used.sum())
        self._sparse = sparse.csr_array((np.array(strengths, np.float32)[feature], places), shape)
        self._dense = np.hstack([embeddings, neighbours])
        sizes = [embeddings.shape[1], neighbours.shape[1]]
        values = np.array([[view.meaning, view.neighbours] for view in _VIEWS], np.float32)
        self._values = values.T.repeat(sizes, axis=0)[:, :, None]
        self.rows = np.concatenate([np.flatnonzero(is_used), len(is_used) + np.arange(self._values.size)])

    def table(self, weights: np.ndarray) -> np.ndarray:
        cut, shape = self._sparse.shape[1], (len(_VIEWS), weights.shape[1])
        dense = weights[cut:].reshape(-1, *shape) * self._values
        table = (self._dense @ dense.reshape(len(dense), -1)).reshape(-1, *shape)
        table += (self._sparse @ weights[:cut]).reshape(table.shape)
        return table

    def gradient(self, table: np.ndarray) -> np.ndarray:
        labels = table.shape[2]
        dense = (self._dense.T @ table.reshape(len(table), -1)).reshape(-1, *table.shape[1:]) * self._values
        return np.concatenate([self._sparse.T @ table.reshape(-1, labels), dense.reshape(-1, labels)])


class TokenFeatures:
    """A linear map from the table, and from the weights of the layout, to the scores of a batch's tokens."""

    width = _LAYOUT_WIDTH

    def __init__(self, texts: Texts, batch: Batch, opens_clause: np.ndarray) -> None:
        self._texts, self._batch = texts, batch
        self._rows = texts.word_ids[batch.tokens] * len(_VIEWS)
        self._size = len(texts.words) * len(_VIEWS)
        columns = np.column_stack(
            [self._rows, np.roll(self._rows, 1) + BEFORE, np.roll(self._rows, -1) + AFTER]
        )
        present = np.ones(columns.shape, np.float32)
        present[batch.chains.firsts, BEFORE] = present[batch.chains.lasts, AFTER] = 0
        starts = np.arange(0, columns.size + 1, 3)
        self._near = sparse.csr_array((present.ravel(), columns.ravel(), starts), (len(columns), self._size))
        self._stretches = [
            self._stretch(opens_clause, _CLAUSE),
            self._stretch(texts.tokens.opens_line, _LINE),
        ]

    def scores(self, table: np.ndarray, layout_weights: np.ndarray) -> np.ndarray:
        table = table.reshape(self._size, -1)
        # A line is made of whole clauses, so that their scores are spread over the tokens together.
        (by_clause, clauses), (by_line, lines) = self._stretches
        pooled = by_clause @ table + (by_line @ table).repeat(np.diff(clauses.searchsorted(lines)), axis=0)
        scores, owners = self._near @ table, np.arange(len(pooled)).repeat(np.diff(clauses))
        scores += self._layout @ layout_weights
        for rows in in_cache(*scores.shape):
            scores[rows] += pooled.take(owners[rows], axis=0)
        return scores

    def gradient(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        table = self._near.T @ scores
        for pooling, bounds in self._stretches:
            members = sparse.csr_array((np.ones(len(scores), np.float32), np.arange(len(scores)), bounds))
            table += pooling.T @ (members @ scores)
        return table.reshape(-1, len(_VIEWS), scores.shape[1]), self._layout.T @ scores

    def _stretch(self, opens: np.ndarray, view: int) -> tuple[sparse.csr_array, np.ndarray]:
        bounds = np.append(np.flatnonzero(opens[self._batch.tokens]), len(self._rows))
        lengths = np.diff(bounds)
        shares = (lengths**-_POOLING).astype(np.float32).repeat(lengths)
        return sparse.csr_array((shares, self._rows + view, bounds), (len(lengths), self._size)), bounds

    @cached_property
    def _layout(self) -> np.ndarray:
        """The space, line break or nothing on each side, and soft bands of place in the ad."""
        tokens, chains = self._batch.tokens, self._batch.chains
        gaps = np.where(self._texts.tokens.opens_line[tokens], 2, self._texts.glued[tokens])
        times = np.arange(chains.lengths.max(initial=0), dtype=np.float32)
        shares = 5 * times[chains.times] / chains.lengths.astype(np.float32)[chains.owners]
        bumps = _bumps(shares), _bumps(np.log1p(times)).take(chains.times, axis=1)
        sides = [side == np.arange(3)[:, None] for side in (gaps, np.roll(gaps, -1))]
        return np.concatenate([*sides, *bumps], dtype=np.float32).T


def _bumps(places: np.ndarray) -> np.ndarray:
    return 1.5 * np.exp(-np.minimum((places - _BUMPS[:, None]) ** 2, 20))


def clause_openings(texts: Texts) -> np.ndarray:
    after_sign = np.roll(texts.among(_CLAUSE_ENDS), 1) & ~texts.glued
    return texts.tokens.opens_line | after_sign | np.roll(texts.among(_UNSPACED_CLAUSE_ENDS), 1)
