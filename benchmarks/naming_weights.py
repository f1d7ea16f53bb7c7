"""Fits the naming weights and confidence curves, and scores each set with those fitted on the others.

With --write it replaces labeling/engine/builtin/weights.toml. The present weights choose which names are
looked at, so after a large change run it twice.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from naming_sets import Case, cases
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from labeling.engine import choosing, whole_table
from labeling.engine.builtin import weights
from labeling.engine.naming import name_columns
from labeling.engine.ranking import Ranking
from labelwright.learning.language_model import CHOICES
from labelwright.learning.names import vocabulary

_TABLES = ("business", "exports", "domains", "t2d-properties", "portuguese")
SETTINGS = {
    "found": (CHOICES[0], ["open"], _TABLES),
    "given": (CHOICES[0], ["given"], _TABLES),
    "alone": (CHOICES[0], ["classes"], ("t2d-classes", "domains", "t2d-properties")),
    "without_model": ("none", ["open", "given"], _TABLES),
}
_NOT_FITTED = ("taken", "own_id")
"""They stay at 1. A table's own id mostly comes first, so its place would take all the weight."""
_UNLISTED = 0.1
"""How much it counts that a given list might have lacked the right name."""
_PENALTY = 1.5
_ROUNDS = 3


@dataclass
class Ranked:
    case: Case
    rankings: list[Ranking]

    def scored(self) -> Iterator[tuple[Ranking, np.ndarray]]:
        """With the entries that are right."""
        for ranking in self.rankings:
            if self.case.accepted[ranking.index] and ranking.entries:
                yield ranking, np.array([self.case.is_right(ranking.index, e.label) for e in ranking.entries])


def rank(case: Case, model: str) -> Ranked:
    found = {}
    name_columns(
        case.sample, case.options(model), on_column=lambda c, ranking: found.update({c.index: ranking})
    )
    return Ranked(case, list(filter(None, found.values())))


def reweigh(tables: Sequence[Ranked], chosen: dict[str, float], curve: Sequence[float] = ()) -> None:
    words = vocabulary.load()
    for table in tables:
        for ranking in table.rankings:
            ranking.weights, ranking.curve = chosen | weights.FIXED, curve
        whole_table.weigh(table.rankings, {}, words)


def choices(tables: Sequence[Ranked], keys: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """For each column its entries' features, which entries are right, and how much it counts."""
    for table in tables:
        for ranking, right in table.scored():
            features = np.array([ranking.features.get(key, [0.0] * len(right)) for key in keys]).T
            offered = np.array([entry.is_offered for entry in ranking.entries])
            if (right & offered).any():
                kept = offered | ~right
                yield features[kept], right[kept], 1.0
                if (~offered).any():
                    kept = ~offered | ~right
                    yield features[kept], ~offered[kept], _UNLISTED


def fit_weights(tables: Sequence[Ranked], start: dict[str, float]) -> dict[str, float]:
    """Conditional logit. What columns tell each other depends on the weights, so it takes a few rounds."""
    keys, found = list(start), np.array(list(start.values()))
    bounds = [(1, 1) if key in _NOT_FITTED else (0, None) for key in keys]
    for _ in range(_ROUNDS):
        reweigh(tables, dict(zip(keys, found.tolist(), strict=True)))
        found = minimize(_loss, found, _padded(list(choices(tables, keys))), jac=True, bounds=bounds).x
    return dict(zip(keys, found.round(2).tolist(), strict=True))


def _padded(examples: Sequence[tuple[np.ndarray, np.ndarray, float]]) -> tuple[np.ndarray, ...]:
    shape = len(examples), max(len(right) for _, right, _ in examples)
    features = np.zeros((*shape, examples[0][0].shape[1]))
    present, rights = np.full(shape, -np.inf), np.full(shape, -np.inf)
    for n, (own, right, _) in enumerate(examples):
        features[n, : len(right)] = np.log(2) * (own - own.mean(axis=0))
        present[n, : len(right)], rights[n, np.flatnonzero(right)] = 0, 0
    spread = np.sqrt((features**2).sum(axis=(0, 1)) / np.isfinite(present).sum()) + 0.1
    return features, present, rights, np.array([count for *_, count in examples]), spread


def _loss(found: np.ndarray, *data: np.ndarray) -> tuple[float, np.ndarray]:
    features, present, rights, counts, spread = data
    totals = features @ found
    of_all, of_right = (logsumexp(totals + mask, axis=1, keepdims=True) for mask in (present, rights))
    slopes = counts[:, None] * (np.exp(totals + present - of_all) - np.exp(totals + rights - of_right))
    loss = counts @ (of_all - of_right)[:, 0] + _PENALTY * ((spread * found) ** 2).sum()
    return loss, np.tensordot(slopes, features, 2) + 2 * _PENALTY * spread**2 * found


def fit_curve(tables: Sequence[Ranked]) -> list[float]:
    """Logistic regression, of whether the chosen name is right."""
    inputs, right = [], []
    for table in tables:
        for ranking, result in zip(table.rankings, choosing.choose(table.rankings, {}), strict=True):
            if table.case.accepted[ranking.index] and result.label:
                place = [entry.label for entry in ranking.entries].index(result.label)
                inputs.append([1, choosing.lead(ranking, place)])
                right.append(table.case.is_right(ranking.index, result.label))
    signed = np.array(inputs) * np.where(right, 1, -1)[:, None]
    found = minimize(lambda curve: -np.log(expit(signed @ curve)).sum() + curve @ curve / 2, [0, 1]).x
    return found.round(2).tolist()


def fit(tables: Sequence[Ranked], setting: str) -> tuple[dict[str, float], list[float]]:
    chosen = fit_weights(tables, weights.fitted()[setting]["weights"])
    reweigh(tables, chosen)
    return chosen, fit_curve(tables)


def report(tables: Sequence[Ranked]) -> str:
    first, four, confident, weak = [], [], [], []
    for table in tables:
        for result in choosing.choose(table.rankings, {}):
            if table.case.accepted[result.index]:
                hits = [table.case.is_right(result.index, each.label) for each in result.candidates[:4]]
                first.append(any(hits[:1]))
                four.append(any(hits))
                confident += first[-1:] * result.confident
                weak += first[-1:] * result.weak
    return (
        f"{len(first)} columns, {100 * fmean(first):.1f}% right, {100 * fmean(four):.1f}% in the top 4; "
        f"right of the confident {sum(confident)}/{len(confident)}, of the weak {sum(weak)}/{len(weak)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=SETTINGS)
    asked = parser.parse_args()
    fitted = dict(weights.fitted())
    for setting in asked.settings:
        model, protocols, names = SETTINGS[setting]
        sets = {
            name: [rank(case, model) for each in protocols for case in cases(name, each)] for name in names
        }
        for name, left_out in sets.items():
            reweigh(
                left_out, *fit([table for other in names if other != name for table in sets[other]], setting)
            )
            print(f"{setting}, {name} left out: {report(left_out)}", flush=True)
        chosen, curve = fit([table for tables in sets.values() for table in tables], setting)
        fitted[setting] = {"weights": chosen, "curve": curve}
    if asked.write:
        lines = ["# Written by benchmarks/naming_weights.py."]
        for setting, each in fitted.items():
            lines += ["", f"[{setting}]", f"curve = {each['curve']}", "", f"[{setting}.weights]"]
            lines += [f"{key} = {weight}" for key, weight in each["weights"].items()]
        weights.PATH.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
