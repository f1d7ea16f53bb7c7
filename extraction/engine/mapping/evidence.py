"""Gathers all that speaks for or against each slot of a site filling each column."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from extraction.engine.captions import ends_in_colon
from extraction.engine.mapping import names
from extraction.engine.mapping.questions import Answers, Questions
from extraction.engine.mapping.rules import RuleEvidence
from extraction.engine.mapping.similarity import Embeddings, KnownNames, KnownValues
from extraction.engine.mapping.sites import NONE, Site
from extraction.engine.mapping.training_data import TrainingData
from extraction.engine.mapping.usual_values import UsualValues
from labelwright.learning.embeddings import Embedder

#: Each is (slots, columns), and 0 where it has nothing to say.
Evidence = dict[str, np.ndarray]

_TIDY_SITES = 3
_RARE = 0.05
_ABOVE = 0.3
_FEW, _LACKING_IF_FEW, _USUAL_IF_KNOWN = 25, 0.7, 0.6
_MOST_FIELDS_ASKED, _MOST_COLUMNS_ASKED = 32, 40


@dataclass(frozen=True)
class Neighbours:
    """What a site's other slots show of each slot, once they have chances."""

    slot_orders: np.ndarray
    column_orders: np.ndarray
    #: (slots, slots): whether the first follows the second and holds the like, or could be a part.
    after_its_like: np.ndarray
    as_a_part: np.ndarray
    #: (slots, slots): how far the first repeats the second's words and numbers, record by record.
    overlap: np.ndarray
    #: For each column, whether a site may give it in several fields.
    in_parts: np.ndarray

    def evidence(self, chances: np.ndarray) -> Evidence:
        columns = chances[:, 1:]
        return {
            "order": self.slot_orders @ columns @ self.column_orders.T,
            "restates another field": (self.overlap @ columns).clip(0, 1),
            "follows its like": self.after_its_like @ columns,
            "follows a part": self.as_a_part @ columns * self.in_parts,
        }


class EvidenceGatherer:
    def __init__(
        self, training_data: TrainingData, embedder: Embedder | None, questions: Questions | None
    ) -> None:
        embeddings, states = Embeddings(embedder), len(training_data.names)
        self._training_data, self._embedder, self._questions = training_data, embedder, questions
        self._columns = [column.name for column in training_data.columns]
        self._values = KnownValues(training_data.fields, states, embeddings)
        self._names = KnownNames(training_data.fields, states, embeddings)
        self._usual = UsualValues(self._columns, embedder)
        self._rules = RuleEvidence(training_data.columns)
        self._known = self._values.exist[1:]
        counts = np.add(
            np.bincount(training_data.labels, minlength=states)[1:], [*map(len, training_data.cells)]
        )
        #: For each column, how much its name must stand in for values.
        self._lacking = np.where(self._known, _LACKING_IF_FEW * (counts < _FEW), 1)

    def of_slots(self, site: Site, pooled: np.ndarray, answers: Answers) -> Evidence:
        """What each slot shows on its own. `pooled` has the random field's marginals."""
        shares = np.array([slot.share for slot in site.layout.slots])
        crowding = np.log(max(shares.sum() / len(self._columns), 1))
        of_names = self._of_names(site)
        named = of_names["named"]
        found: dict[str, Any] = {
            "any": 1,
            "crowding": crowding,
            "no clutter seen": self._tidiness() * max(0, 1 - 4 * crowding),
            "repeats": self._training_data.repeat_rates,
            "cells in parts": self._training_data.in_parts,
            "caption": site.constant[:, None] * (1 - named),
            # A lone price is no list price, but one that is always above another may be.
            "narrower name": names.narrower(self._columns)
            * (1 - named)
            * (site.orders.max(axis=1) < _ABOVE)[:, None],
            **self._of_values(site, pooled),
            **of_names,
            **self._rules.of(site.fields),
        }
        rows = _worth_a_closer_look(site, shares, of_names)
        for name, own in self._usual.evidence(site.fields, rows).items():
            found[name] = own * np.maximum(self._lacking, _USUAL_IF_KNOWN)
        if self._lacking.any():
            found |= self._for_lacking_columns(site, rows, found, answers)
        # Views, as much of it is the same for every slot or for every column.
        for name, value in found.items():
            found[name] = np.broadcast_to(np.nan_to_num(np.asarray(value, float)), pooled[:, 1:].shape)
        return found

    def neighbours(self, site: Site) -> Neighbours:
        likes, parts = site.before * self._values.alike(site.fields), site.before * site.short[:, None]
        return Neighbours(site.orders, self._orders, likes, parts, site.overlap, self._in_parts)

    @cached_property
    def _orders(self) -> np.ndarray:
        both_known = np.outer(self._known, self._known)
        known = self._training_data.orders
        return known if both_known.all() else np.where(both_known, known, names.usual_orders(self._columns))

    @cached_property
    def _in_parts(self) -> np.ndarray:
        """Its name must have usual parts, and its cells, if it has any, must hold several things."""
        by_name = np.array([bool(parts) for parts in names.parts_of(self._columns)])
        return by_name * np.where([*map(bool, self._training_data.cells)], self._training_data.in_parts, 1)

    def _tidiness(self) -> np.ndarray:
        """From 0 to 1 for each known column, if no labelled site has an element that is none."""
        sites = len(self._training_data.sites)
        return self._known * (not self._values.exist[NONE]) * min(sites / _TIDY_SITES, 1) ** 2

    def _of_values(self, site: Site, pooled: np.ndarray) -> Evidence:
        values, fields = self._values, site.fields
        meaning, size = values.meaning(fields), values.size(fields)[:, 1:]
        kind, telling = values.kind(fields)
        return {
            "values known": self._known,
            "random field": pooled[:, 1:] * self._known,
            "meaning": meaning[:, 1:],
            "wording": values.wording(fields)[:, 1:],
            "kind": kind[:, 1:],
            "telling kind": telling[:, 1:],
            "variety": values.variety(fields)[:, 1:],
            "numbers": np.isfinite(size),
            "size": size,
            "clutter known": values.exist[:1],
            "clutter's meaning": meaning[:, :1],
        }

    def _of_names(self, site: Site) -> Evidence:
        meaning, spelling = self._names.meaning(site.fields), self._names.spelling(site.fields)
        by_words = names.compare([field.name for field in site.fields], self._columns)
        trust = _trust_in_names(site, np.hstack([meaning[:, 1:], spelling, by_words["same name"]]))[:, None]
        own = trust * meaning[:, 1:]
        return {name: trust * each for name, each in by_words.items()} | {
            "named": trust,
            "name's meaning": own,
            "name's spelling": trust * spelling[:, 1:],
            "clutter's name": trust * meaning[:, :1],
            "clutter's spelling": trust * spelling[:, :1],
            "another field is better named": trust * (_best_of_those_met(site, own) - own).clip(0),
            "another column is better named": own.max(axis=1, keepdims=True) - own,
        }

    def _for_lacking_columns(
        self, site: Site, rows: np.ndarray, so_far: dict[str, Any], answers: Answers
    ) -> Evidence:
        named, nearness = so_far["named"], so_far["name's meaning"] + so_far["same name"]
        kind = so_far["vocabulary: kind"]
        places = np.linspace(0, 1, len(self._columns))
        found: dict[str, Any] = {
            "other columns are known": self._known.mean() * ~self._known,
            "few values": self._known,
            "name describes values": self._names.describe(site.fields)[:, 1:] if self._embedder else 0,
            "no embeddings": (self._embedder is None) * (1 - self._known.mean()),
            "kind, if values are lacking": kind,
            "in another place": np.abs(site.places[:, None] - places) * (1 - named),
        }
        if self._questions and len(rows):
            columns = np.sort(np.argsort(-nearness[rows].max(axis=0), kind="stable")[:_MOST_COLUMNS_ASKED])
            asked = [site.fields[row] for row in rows], [self._columns[place] for place in columns]
            for name, own in self._questions.evidence(*asked, answers).items():
                found[name] = np.zeros_like(nearness)
                found[name][np.ix_(rows, columns)] = own
            # The model knows a price when it sees one, so the kind must not count twice.
            found["model: kind"] = kind * found.get("model: asked", 0)
        return {name: own * self._lacking for name, own in found.items()}


def _worth_a_closer_look(site: Site, shares: np.ndarray, of_names: Evidence) -> np.ndarray:
    """Slots, in reading order. On a site with a hundred fields, not those that are named like no column."""
    named, nearness = of_names["named"][:, 0] > 0, of_names["name's meaning"] + of_names["same name"]
    usable = np.flatnonzero((shares >= _RARE) & (~site.constant | named))
    promise = np.where(named, nearness.max(axis=1), shares / 2)
    chosen = usable[np.argsort(-promise[usable], kind="stable")[:_MOST_FIELDS_ASKED]]
    return chosen[np.argsort(site.places[chosen])]


def _best_of_those_met(site: Site, scores: np.ndarray) -> np.ndarray:
    """For each slot and column, the best score among the slots that its records mostly have too."""
    best = np.zeros_like(scores)
    for row, shares in enumerate(site.cooccurrence):
        best[row] = (scores[shares > 0.5]).max(axis=0, initial=0)
    return best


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
