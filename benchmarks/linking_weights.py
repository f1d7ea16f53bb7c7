"""Fits all the weights of linking, and scores each set with and without its part in that.

    python benchmarks/linking_weights.py [--write] [FOLDER...]

With --write it replaces labelwright/linking/engine/weights.toml. Each FOLDER is one more set to score,
laid out as the shared ones are.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from linking_sets import SETS, Trial, citations, members, namesakes, parts, people, read_set, scans
from measure import shared
from scipy.optimize import minimize
from scipy.special import expit

from labelwright.linking.engine import scoring
from labelwright.linking.engine.link import Linker, Table, link
from labelwright.progress import silent

L2 = 0.1
#: Each table has a small offset of its own, which is not kept, so that the weights need only rank its pairs.
L2_OF_OFFSETS = 20
NON_MATCHES_KEPT = 0.3
LARGE = ("citations", "parts of 9")
#: These teach the weights for large items what similar rows of different items look like.
WITH_LARGE = ("members", "namesakes")


@dataclass(frozen=True)
class Case:
    name: str
    scorer: scoring.Scorer
    truth: np.ndarray
    importance: float


def table_of(trial: Trial, *, by_source: bool) -> Table:
    return Table(list(zip(*trial.rows, strict=True)), trial.sources if by_source else None)


def cases(trials: list[Trial], setting: str) -> list[Case]:
    """Each table whole, with few rows that have a partner, and with 40 items only."""
    found = []
    for whole in trials:
        for importance, trial in ((100, whole), (60, whole.some(0.4)), (30, whole.some(items=40))):
            linker = Linker(table_of(trial, by_source=setting == scoring.BY_SOURCE), {}, silent)
            scorer, items = linker.scorer(by_source=setting == scoring.BY_SOURCE), np.array(trial.items)
            truth = items[scorer.pairs.first] == items[scorer.pairs.second]
            share = importance * (1 + (whole.name in LARGE)) / np.clip(truth.sum(), 20, len(items))
            found.append(Case(whole.name, scorer, truth, share))
    return found


def regression(data: list[Case], evidence: list[scoring.Evidence]) -> dict[str, float]:
    """Logistic. What differs can only count against a pair, and all else only for it."""
    names, truth = list(evidence[0]), np.concatenate([case.truth for case in data])
    owners = np.repeat(np.arange(len(data)), [len(case.truth) for case in data])
    kept = truth | (np.random.default_rng(0).random(len(truth)) < NON_MATCHES_KEPT)
    x = np.vstack([np.stack([own[name] for name in names], axis=1) for own in evidence]).astype(float)[kept]
    truth, owners, count = truth[kept], owners[kept], len(names)
    importance = np.array([case.importance for case in data])[owners] / np.where(truth, 1, NON_MATCHES_KEPT)
    centre, spread = x.mean(axis=0), x.std(axis=0) + 1e-9
    x = (x - centre) / spread
    penalty = np.array([L2] * count + [0] + [L2_OF_OFFSETS] * len(data))

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        odds = x @ point[:count] + point[count] + point[count + 1 :][owners]
        errors = importance * (expit(odds) - truth)
        slope = np.concatenate([x.T @ errors, [errors.sum()], np.bincount(owners, errors, len(data))])
        return importance @ (
            np.logaddexp(0, odds) - truth * odds
        ) + penalty @ point**2 / 2, slope + penalty * point

    bounds = [(None, 0) if "differ" in name else (0, None) for name in names] + [(None, None)] * (
        1 + len(data)
    )
    point = minimize(loss, 0 * penalty, jac=True, method="L-BFGS-B", bounds=bounds).x
    weights = point[:count] / spread
    found = dict(zip([*names, "any"], [*weights, point[count] - centre @ weights], strict=True))
    return {name: round(float(weight), 2) for name, weight in found.items() if abs(weight) >= 0.005}


def fit(data: list[Case]) -> scoring.Weights:
    evidence = [case.scorer.first_evidence() for case in data]
    weights = {"first": regression(data, evidence)}
    firsts = odds = [scoring.weighed(own, weights["first"]) for own in evidence]
    for _round in range(scoring.ROUNDS):
        evidence = [
            case.scorer.second_evidence(first, own, np.full(len(first), np.nan))
            for case, first, own in zip(data, firsts, odds, strict=True)
        ]
        weights["second"] = regression(data, evidence)
        odds = [scoring.weighed(own, weights["second"]) for own in evidence]
    return weights


def report(trial: Trial, *fits: dict[str, scoring.Weights]) -> None:
    for by_source in [True] * (len(set(trial.sources)) > 1) + [False]:
        results = [link(table_of(trial, by_source=by_source), weights=each) for each in fits]
        linked = results[-1]
        wrong = sum(
            (linked.items[a] == linked.items[b]) != (trial.items[a] == trial.items[b])
            for a, b, _ in linked.doubtful
        )
        print(
            f"{trial.name:18}{'by source' if by_source else 'one source':11}",
            *(f"{trial.f1(each.items):5.1f}" for each in results),
            f"  {len(linked.doubtful)} doubtful pairs, {wrong} of them wrong",
            flush=True,
        )


def main() -> None:
    invented = [
        people(3000),
        parts(2000),
        parts(2000, 9),
        citations(1500),
        members(2000),
        scans(2000),
        namesakes(4000),
    ]
    trials = [*(read_set(shared(f"data/matches/{name}")) for name in SETS), *invented]
    data = {
        scoring.BY_SOURCE: cases([each for each in trials if any(each.sources)], scoring.BY_SOURCE),
        scoring.SMALL_ITEMS: cases([each for each in trials if each.name not in LARGE], scoring.SMALL_ITEMS),
        scoring.LARGE_ITEMS: cases(
            [each for each in trials if each.name in LARGE + WITH_LARGE], scoring.LARGE_ITEMS
        ),
    }
    fitted = {setting: fit(own) for setting, own in data.items()}
    if "--write" in sys.argv:
        lines = ["# Written by benchmarks/linking_weights.py."]
        for setting, estimates in fitted.items():
            for estimate, weights in estimates.items():
                lines += [
                    "",
                    f"[{setting}.{estimate}]",
                    *(f'"{name}" = {each}' for name, each in weights.items()),
                ]
        scoring.WEIGHTS_PATH.write_text("\n".join(lines) + "\n", "utf-8")
    print("F1 over pairs, as fitted and with the set left out of the fitting:")
    for trial in trials:
        report(
            trial, fitted, {key: fit([c for c in own if c.name != trial.name]) for key, own in data.items()}
        )
    for folder in (each for each in sys.argv[1:] if each != "--write"):
        report(read_set(Path(folder)), fitted)


if __name__ == "__main__":
    main()
