"""Weighs the evidence that a slot fills a column. The weights are the same for every domain."""

from collections.abc import Mapping

import numpy as np

from extraction.engine.captions import ends_in_colon
from extraction.engine.kinds import KINDS, OF_TYPE, kinds
from extraction.engine.mapping.matching import match
from extraction.engine.mapping.similarity import Embeddings, KnownNames, KnownValues
from extraction.engine.mapping.sites import NONE, Site
from extraction.engine.mapping.training_data import TrainingData
from labelwright.learning.embeddings import Embedder

Evidence = dict[str, np.ndarray]

# Log odds for a column against none. benchmarks/mapping_weights.py fits them afresh, for comparison.
WEIGHTS = {
    "any": -1.0,
    "crowding": -2.2,
    "no clutter seen": 5.0,
    "values known": -4.8,
    "random field": 2.3,
    "meaning": 6.5,
    "wording": 5.5,
    "kind": 1.4,
    "telling kind": 1.5,
    "variety": 3.8,
    "numbers": -1.7,
    "size": 3.5,
    "order": 1.5,
    "clutter known": 4.0,
    "clutter's meaning": -5.4,
    "named": -5.1,
    "name's meaning": 9.8,
    "name's spelling": 3.5,
    "clutter's spelling": -4.9,
    "name describes values": 6.5,
}
# What is added when another slot fills the column too; never more than 0.
SECOND_WEIGHTS = {"second": -7.2, "second, if it repeats": 3.5, "second, by crowding": 3.6}

_DECLARED_SECOND = 0.3
_USUAL_COSINE = 0.15
_TIDY_SITES = 3
_NEVER_FILLED = -2.0
_MOST_ODDS, _SURE = 17.0, 25.0


class SlotScorer:
    def __init__(self, training_data: TrainingData, embedder: Embedder | None) -> None:
        embeddings, states = Embeddings(embedder), len(training_data.names)
        self._training_data, self._has_embedder = training_data, embedder is not None
        self._values = KnownValues(training_data.fields, states, embeddings)
        self._names = KnownNames(training_data.fields, states, embeddings)

    def probabilities(self, site: Site, pooled: np.ndarray, decided: np.ndarray) -> np.ndarray:
        """(slots, states), from the random field's pooled marginals and what people have `decided`."""
        evidence = self.evidence(site, pooled)
        chances = self._matched(site, evidence, decided)
        evidence["order"] = self.order(site, chances)
        return self._matched(site, evidence, decided) if evidence["order"].any() else chances

    def evidence(self, site: Site, pooled: np.ndarray) -> Evidence:
        """Each is (slots, columns), and 0 where it has nothing to say."""
        per_record = sum(slot.share for slot in site.layout.slots)
        crowding = np.log(max(per_record / len(self._training_data.columns), 1))
        found = {
            "any": 1,
            "crowding": crowding,
            "no clutter seen": self._tidiness() * max(0, 1 - 4 * crowding),
            "order": 0,
            "second": 1,
            "second, if it repeats": self._training_data.repeat_rates,
            "second, by crowding": crowding,
            **self._of_values(site, pooled),
            **self._of_names(site),
        }
        return {name: np.nan_to_num(np.zeros_like(pooled[:, 1:]) + value) for name, value in found.items()}

    def order(self, site: Site, chances: np.ndarray) -> np.ndarray:
        """Whether a slot's numbers stand to the other slots' as the column's do to the other columns'."""
        return site.orders @ chances[:, 1:] @ self._training_data.orders.T

    def _tidiness(self) -> np.ndarray:
        """From 0 to 1 for each known column, if no labelled site has an element that is none."""
        known = self._values.exist
        return known[1:] * (not known[NONE]) * min(len(self._training_data.sites) / _TIDY_SITES, 1) ** 2

    def _of_values(self, site: Site, pooled: np.ndarray) -> Evidence:
        values, fields = self._values, site.fields
        meaning, size, known = values.meaning(fields), values.size(fields)[:, 1:], values.exist[1:]
        kind, telling = values.kind(fields)
        described = (
            self._names.describe(fields)[:, 1:] if self._has_embedder and not known.all() else _USUAL_COSINE
        )
        return {
            "values known": known,
            "random field": pooled[:, 1:] * known,
            "meaning": meaning[:, 1:],
            "wording": values.wording(fields)[:, 1:],
            "kind": kind[:, 1:],
            "telling kind": telling[:, 1:],
            "variety": values.variety(fields)[:, 1:],
            "numbers": np.isfinite(size),
            "size": size,
            "clutter known": values.exist[:1],
            "clutter's meaning": meaning[:, :1],
            "name describes values": described * ~known,
        }

    def _of_names(self, site: Site) -> Evidence:
        meaning, spelling = self._names.meaning(site.fields)[:, 1:], self._names.spelling(site.fields)
        trust = _trust_in_names(site, np.hstack([meaning, spelling]))[:, None]
        return {
            "named": trust,
            "name's meaning": trust * meaning,
            "name's spelling": trust * spelling[:, 1:],
            "clutter's spelling": trust * spelling[:, :1],
        }

    def by_type(self, site: Site) -> np.ndarray:
        """Log odds for the columns of which no value is known."""
        known = self._values.exist[1:]
        # Where the other columns have values, one that has none is seldom filled.
        odds = np.tile(_NEVER_FILLED * known.mean() * ~known, (len(site.fields), 1))
        columns = enumerate(self._training_data.columns)
        if typed := [(at, c.type) for at, c in columns if c.type in OF_TYPE and not known[at]]:
            shares = kinds([field.texts for field in site.fields])
            for at, kind in typed:
                # Of all the fields that could be this column, few are of its type.
                odds[:, at] += np.log(0.02 + 12 * shares[:, np.isin(KINDS, OF_TYPE[kind])].sum(axis=1))
        return odds

    def _matched(self, site: Site, evidence: Evidence, decided: np.ndarray) -> np.ndarray:
        odds = np.clip(_weighed(evidence, WEIGHTS) + self.by_type(site), -_MOST_ODDS, _MOST_ODDS)
        is_decided = decided.any(axis=1)
        odds[is_decided] = np.where(
            decided.argmax(axis=1)[is_decided, None] - 1 == range(odds.shape[1]), _SURE, -_SURE
        )
        second = np.exp(np.minimum(_weighed(evidence, SECOND_WEIGHTS), 0))
        for at, column in enumerate(self._training_data.columns):
            if column.repeats is not None:
                second[:, at] = np.maximum(second[:, at], _DECLARED_SECOND) if column.repeats else 0
        second[is_decided] = 0
        return match(np.exp(odds), second, site.cooccurrence)


def _weighed(evidence: Evidence, weights: Mapping[str, float]) -> np.ndarray:
    return np.sum([weight * evidence[name] for name, weight in weights.items()], axis=0)


def _trust_in_names(site: Site, similarity: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each slot. A name unlike every column's speaks for none, unless it is no real name.

    Keys may be codes, or in another language: then not even the site's best ones resemble a known name. And
    words before a value, with no colon, may be its name or just patter ("Now only").
    """
    named = np.array([bool(field.name) for field in site.fields])
    own = np.nan_to_num(similarity).max(axis=1) * named
    of_site = np.sort(own)[-2:].mean()
    resemblance = [
        of_site if slot.key else 1 if ends_in_colon(slot.likely_caption or slot.heading) else own[number]
        for number, slot in enumerate(site.layout.slots)
    ]
    return named * np.clip((np.array(resemblance) - 0.4) / 0.3, 0, 1)
