"""Fits the weights of extraction/engine/mapping/scoring.py, and shows how they carry over to a new domain.

    python benchmarks/mapping_weights.py

It maximises the likelihood of the true columns after matching, over many splits and cold starts. Then it
does so again with each group of trials left out, and scores that group.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from mapping_sets import SETS, Trial, record_set, table_pairs
from scipy import sparse

from extraction.engine.layouts.layout import learn_layout
from extraction.engine.mapping.mapper import train
from extraction.engine.mapping.matching import match
from extraction.engine.mapping.scoring import SECOND_WEIGHTS, WEIGHTS
from extraction.engine.mapping.sites import Site

NAMES = [*WEIGHTS, *SECOND_WEIGHTS]
CURRENT = np.array([*WEIGHTS.values(), *SECOND_WEIGHTS.values()])
L2 = 0.15


@dataclass(frozen=True)
class Slots:
    """All the slots of one trial."""

    group: str
    name: str
    evidence: np.ndarray  # (slots, columns, weights)
    by_type: np.ndarray  # (slots, columns)
    cooccurrence: sparse.csr_array
    truth: np.ndarray  # (slots, states) counts of elements
    importance: np.ndarray  # (slots,)

    def chances(self, weights: np.ndarray, rounds: int = 30) -> np.ndarray:
        first = np.arange(len(weights)) < len(WEIGHTS)
        odds = np.exp(self.evidence @ (weights * first) + self.by_type)
        return match(
            odds, np.exp(np.minimum(self.evidence @ (weights * ~first), 0)), self.cooccurrence, rounds
        )

    def log_likelihoods(self, weights: np.ndarray) -> np.ndarray:
        right = (self.chances(weights, 8) * self.truth).sum(axis=1) / np.maximum(self.truth.sum(axis=1), 1)
        return np.log(right + 0.002)

    def macro_f1(self, weights: np.ndarray) -> float:
        confusion = np.zeros((self.truth.shape[1],) * 2)
        np.add.at(confusion, self.chances(weights).argmax(axis=1), self.truth)
        true, said = confusion.sum(axis=0), confusion.sum(axis=1)
        return float((200 * confusion.diagonal() / np.maximum(true + said, 1))[1:][true[1:] > 0].mean())


def trials() -> Iterator[tuple[str, float, Trial]]:
    """Each with a name, and how much it counts."""
    for whole in map(record_set, SETS):
        bare = whole.bare() if whole.group in ("artworks", "book_lists") else None
        for first in (0, 3, 6):
            yield "three splits", 1, whole.split(first)
            if bare:
                yield "no keys or paths", 0.3, bare.split(first)
        many = [record for site in whole.sites[1::2] for record in site[:30]]
        yield "many labelled", 0.4, replace(whole, labelled=many, sites=whole.sites[::2])
        yield "rows only", 0.4, whole.split(each=0)
        yield "labelled only", 0.4, replace(whole.split(), rows=[])
        yield "names only", 0.4, replace(whole.split(each=0), rows=[])
    for pair in table_pairs():
        yield "rows only", 0.15, pair
        yield "no keys", 0.15, pair.bare()


def gather(name: str, share: float, trial: Trial, laid_out: dict[int, tuple]) -> Slots:
    mapper, parts = train(trial.columns, trial.rows, trial.labelled), []
    scorer = mapper._scorer
    for records in trial.sites:
        if id(records) not in laid_out:
            layout = learn_layout(records)
            laid_out[id(records)] = records, Site(layout, records), layout.assign(records)
        _, site, assigned = laid_out[id(records)]
        truth = np.zeros((len(site.fields) + 1, len(trial.columns) + 1))
        for record, slots in zip(records, assigned, strict=True):
            np.add.at(truth, (slots, [mapper._training_data.state(e.label) for e in record.elements]), 1)
        pooled = mapper._pooled(site)
        evidence = scorer.evidence(site, pooled)
        evidence["order"] = scorer.order(site, scorer._matched(site, evidence, 0 * pooled))
        sizes = truth[:-1].sum(axis=1)
        stacked = np.stack([evidence[name] for name in NAMES], axis=-1)
        parts.append(
            (stacked, scorer.by_type(site), truth[:-1], (sizes / sizes.max()) ** 0.75, site.cooccurrence)
        )
    *arrays, cooccurrences = zip(*parts, strict=True)
    evidence, by_type, truth, importance = map(np.concatenate, arrays)
    importance *= 50 * share / importance[truth.argmax(axis=1) > 0].sum()
    return Slots(
        trial.group, name, evidence, by_type, sparse.block_diag(cooccurrences, "csr"), truth, importance
    )


def without_the_obvious(slots: Slots) -> Slots:
    """Slots that are plainly none teach nothing, and are most of the work."""
    kept = np.flatnonzero((slots.chances(CURRENT, 0)[:, 0] < 0.997) | slots.truth[:, 1:].any(axis=1))
    arrays = {name: getattr(slots, name)[kept] for name in ("evidence", "by_type", "truth", "importance")}
    return replace(slots, cooccurrence=slots.cooccurrence[kept][:, kept], **arrays)


def fit(data: list[Slots], weights: np.ndarray) -> np.ndarray:
    """Newton's method, with the slots' own gradients standing in for the curvature."""
    importance, identity = np.concatenate([slots.importance for slots in data]), np.eye(len(weights))

    def each(point: np.ndarray) -> np.ndarray:
        return np.concatenate([slots.log_likelihoods(point) for slots in data])

    def loss(point: np.ndarray) -> float:
        return L2 * (point @ point) / 2 - importance @ each(point)

    for _ in range(20):
        here, before = each(weights), loss(weights)
        slopes = np.array([(each(weights + 1e-5 * unit) - here) / 1e-5 for unit in identity])
        curvature = (slopes * importance) @ slopes.T + L2 * identity
        step = np.linalg.solve(curvature, slopes @ importance - L2 * weights)
        weights = min((weights + size * step for size in (0, 0.25, 0.5, 1, 2)), key=loss)
        if before - loss(weights) < 0.5:
            break
    return weights


def main() -> None:
    laid_out: dict[int, tuple] = {}
    data = [gather(*trial, laid_out) for trial in trials()]
    lean = [without_the_obvious(slots) for slots in data]
    fitted = fit(lean, CURRENT)
    for name, current, weight in zip(NAMES, CURRENT, fitted, strict=True):
        print(f"{name:24} now {current:5.1f}, fitted {weight:5.1f}", flush=True)
    print("\nMean F1 with the weights as they are, as fitted, and as fitted without the group:")
    for group in (*SETS, "tables"):
        without, scores = fit([slots for slots in lean if slots.group != group], fitted), defaultdict(list)
        for slots in (slots for slots in data if slots.group == group):
            scores[slots.name].append([slots.macro_f1(weights) for weights in (CURRENT, fitted, without)])
        for name, rows in scores.items():
            print(f"{group:11}{name:17}", *(f"{f1:5.1f}" for f1 in np.mean(rows, axis=0)), flush=True)


if __name__ == "__main__":
    main()
