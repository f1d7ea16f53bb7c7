"""Fits all the weights of the site model from nothing, and scores each set with and without its part in that.

    python benchmarks/mapping_weights.py [--write] [--answers FILE] [FOLDER...]

It maximises the likelihood of the true columns after matching, over many splits and cold starts. With --write
it replaces extraction/engine/mapping/weights.toml. --answers keeps the language model's for another run.
Each FOLDER holds more sets to score, like those in `sites`.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from mapping_evidence import Case, all_cases, gather_all
from scipy import sparse

from extraction.engine import CONFIDENT
from extraction.engine.mapping import scoring
from extraction.engine.mapping.matching import match

L2 = 0.3
#: On average, so that a new domain is likely to reach 95%.
SURE_AND_RIGHT = 0.97
SECOND = [
    "any",
    "repeats",
    "crowding",
    "cells in parts",
    "named",
    "name of something else",
    "clutter's name",
    "name of a part",
    "another field is better named",
    "restates another field",
    "follows a part",
]
#: Few trials have these, and by chance they may seem to count against a column.
NEVER_AGAINST = ("vocabulary", "in its", "of its", "allowed", "follows", "name of a part")


@dataclass(frozen=True)
class Model:
    names: list[str]
    #: For each name, and then for each of SECOND.
    weights: np.ndarray

    def table(self, part: str) -> dict[str, float]:
        count = len(self.names)
        pairs = zip(self.names, self.weights[:count], strict=True)
        if part == "second":
            pairs = zip(SECOND, self.weights[count:], strict=True)
        return {name: round(float(weight), 2) for name, weight in pairs}

    def chances(self, case: Case) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """As the product finds them, and the evidence of the last pass."""
        evidence, odds, second = case.evidence, self.table("odds"), self.table("second")
        for left in range(scoring.PASSES, -1, -1):
            own = np.exp(scoring.weighed(evidence, odds).clip(-scoring.MOST_ODDS, scoring.MOST_ODDS))
            chances = match(own, np.exp(scoring.weighed(evidence, second).clip(None, 0)), case.cooccurrence)
            evidence = evidence | case.neighbours.evidence(chances) if left else evidence
        return chances, evidence


class Likelihood:
    """Of many sites at once, padded to one width. Slots that are plainly none are left out."""

    def __init__(self, cases: Sequence[Case], model: Model) -> None:
        width, parts = max(case.truth.shape[1] for case in cases), []
        for case in cases:
            chances, evidence = model.chances(case)
            kept = np.flatnonzero((chances[:, 0] < 0.9995) | case.truth[:, 1:].any(axis=1))
            own = np.stack([evidence.get(name, 0 * evidence["any"]) for name in model.names], axis=-1)[kept]
            gap = [(0, 0), (0, width - case.truth.shape[1])]
            shares = case.truth / np.maximum(case.truth.sum(axis=1, keepdims=True), 1)
            arrays = np.pad(own, [*gap, (0, 0)]), np.pad(shares[kept], gap), case.importance[kept]
            parts.append((*arrays, sparse.csr_array(case.cooccurrence[kept][:, kept])))
        *arrays, cooccurrences = zip(*parts, strict=True)
        self._evidence, self._truth, self.importance = (
            np.concatenate(each).astype(np.float32) for each in arrays
        )
        self._cooccurrence = sparse.block_diag(cooccurrences, "csr")
        self._of_second = self._evidence[:, :, [model.names.index(name) for name in SECOND]]
        self._exists = self._evidence[:, :, model.names.index("any")]

    def sums(self, weights: np.ndarray) -> list[np.ndarray]:
        count, own = self._evidence.shape[2], weights.astype(np.float32)
        return [(self._evidence @ own[:count]).astype(float), (self._of_second @ own[count:]).astype(float)]

    def each(self, odds: np.ndarray, second: np.ndarray) -> np.ndarray:
        own = np.exp(odds.clip(-30, 30)) * self._exists
        chances = match(own, np.exp(np.minimum(second, 0)), self._cooccurrence, rounds=6)
        return np.log((chances * self._truth).sum(axis=1) + 0.002)

    def slopes(self, weights: np.ndarray) -> np.ndarray:
        """(weights, slots)."""
        (odds, second), step = self.sums(weights), 1e-3
        here = self.each(odds, second)
        moved = [self.each(odds + step * own, second) for own in np.moveaxis(self._evidence, 2, 0)]
        moved += [self.each(odds, second + step * own) for own in np.moveaxis(self._of_second, 2, 0)]
        return (np.array(moved) - here) / step


def improve(cases: Sequence[Case], model: Model, steps: int) -> Model:
    """Newton's method, with the slots' own gradients standing in for the curvature."""
    likelihood, weights = Likelihood(cases, model), model.weights
    least = np.array([0 if name.startswith(NEVER_AGAINST) else -np.inf for name in model.names + SECOND])

    def loss(point: np.ndarray) -> float:
        return L2 * (point @ point) / 2 - likelihood.importance @ likelihood.each(*likelihood.sums(point))

    for _ in range(steps):
        slopes, before = likelihood.slopes(weights), loss(weights)
        curvature = (slopes * likelihood.importance) @ slopes.T + L2 * np.eye(len(weights))
        slope, step = slopes @ likelihood.importance - L2 * weights, 0 * weights
        free = (weights > least) | (slope > 0)
        step[free] = np.linalg.solve(curvature[free][:, free], slope[free])
        weights = min(
            (np.maximum(weights + size * step, least) for size in (0, 0.1, 0.25, 0.5, 1, 2)), key=loss
        )
        if before - loss(weights) < 0.5:
            break
    return Model(model.names, weights)


def fit(cases: Sequence[Case]) -> Model:
    names = list(dict.fromkeys(name for case in cases for name in case.evidence))
    names += list(cases[0].neighbours.evidence(cases[0].truth))
    # At 0 the second weights would have no slope.
    model = Model(names, np.array([0.0] * len(names) + [-2.0 * (name == "any") for name in SECOND]))
    for steps in (5, 8, 8, 12):
        model = improve(cases, model, steps)
    return model


def score(cases: Sequence[Case], chances: Sequence[np.ndarray]) -> float:
    """The mean over trials of the macro F1 over elements; for sheets, the share of fields that are right."""
    if cases[0].protocol.startswith("sheets"):
        truth, said = (
            np.concatenate([each.argmax(axis=1) for each in own])
            for own in ([c.truth for c in cases], chances)
        )
        return float(100 * (truth == said).mean())
    confusions: dict[int, np.ndarray] = {}
    for case, own in zip(cases, chances, strict=True):
        np.add.at(
            confusions.setdefault(case.trial, np.zeros((own.shape[1],) * 2)), own.argmax(axis=1), case.truth
        )
    scores = []
    for confusion in confusions.values():
        true, said = confusion.sum(axis=0), confusion.sum(axis=1)
        scores.append((200 * confusion.diagonal() / np.maximum(true + said, 1))[1:][true[1:] > 0].mean())
    return float(np.mean(scores))


def outcomes(results: Sequence[tuple[Case, np.ndarray]], sharpness: float) -> np.ndarray:
    """(3, common fields): the confidence, the share that is right, and whether it got a column."""
    found = []
    for case, chances in results:
        own, sizes = scoring.calibrated(chances, sharpness), case.truth.sum(axis=1)
        right = case.truth[np.arange(len(own)), own.argmax(axis=1)] / np.maximum(sizes, 1)
        found.append(
            np.array([own.max(axis=1), right, own.argmax(axis=1) > 0])[:, sizes >= 0.05 * sizes.max()]
        )
    return np.hstack(found)


def best_sharpness(groups: Sequence[Sequence[tuple[Case, np.ndarray]]]) -> float:
    """The highest at which, in the groups that were left out, enough of the sure fields are right."""

    def is_safe(sharpness: float) -> bool:
        found = (outcomes(each, sharpness) for each in groups)
        return (
            np.mean([right[said > CONFIDENT].mean() for said, right, _has_column in found]) >= SURE_AND_RIGHT
        )

    return float(next(filter(is_safe, np.arange(1, 0.5, -0.05).round(2)), 0.5))


def report(group: str, cases: Sequence[Case], *models: Model) -> None:
    by_protocol = defaultdict(list)
    for case in cases:
        by_protocol[case.protocol].append(case)
    for protocol, own in by_protocol.items():
        scores = (score(own, [model.chances(case)[0] for case in own]) for model in models)
        print(f"{group:11}{protocol:22}", *(f"{each:5.1f}" for each in scores), flush=True)


def report_confidence(group: str, results: Sequence[tuple[Case, np.ndarray]], sharpness: float) -> None:
    said, right, has_column = outcomes(results, sharpness)
    bands = [(said > low) & (said <= high) for low, high in ((0, 0.7), (0.7, CONFIDENT), (CONFIDENT, 1))]
    bands.append(bands[-1] & (has_column > 0))
    print(
        f"{group:11}",
        *(f"{each.sum():6} {said[each].mean():.0%} {right[each].mean():6.1%}" for each in bands),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--answers", type=Path)
    parser.add_argument("folders", nargs="*", type=Path)
    given = parser.parse_args()
    answers = json.loads(given.answers.read_bytes()) if given.answers and given.answers.exists() else {}
    cases, others = (
        gather_all(all_cases(), answers),
        gather_all(all_cases(given.folders), answers) if given.folders else [],
    )
    if given.answers:
        given.answers.write_text(json.dumps(answers))
    fit_and_report(cases, others, write=given.write)


def fit_and_report(cases: list[Case], others: list[Case], *, write: bool) -> None:
    model, left_out = fit(cases), {}
    print("As fitted, and with the group left out of the fitting:")
    for group in dict.fromkeys(case.group for case in cases):
        own, rest = ([case for case in cases if (case.group == group) == wanted] for wanted in (True, False))
        without = improve(rest, model, 8)
        report(group, own, model, without)
        left_out[group] = [(case, without.chances(case)[0]) for case in own]
    report("folders", others, model)
    sharpness = best_sharpness(list(left_out.values()))
    print(f"Fields, their confidence and the share that is right, left out, at sharpness {sharpness}.")
    print("Up to 0.7, up to 0.9, sure, and sure of a column:")
    for group, own in [
        *left_out.items(),
        *[("folders", [(c, model.chances(c)[0]) for c in others])] * bool(others),
    ]:
        report_confidence(group, own, sharpness)
    if write:
        lines = ["# Written by benchmarks/mapping_weights.py.", f"sharpness = {sharpness}"]
        for part in ("odds", "second"):
            lines += [
                "",
                f"[{part}]",
                *(f'"{name}" = {weight}' for name, weight in model.table(part).items()),
            ]
        scoring.WEIGHTS_PATH.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
