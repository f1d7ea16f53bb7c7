"""From the rankings of a table's columns to a name for each, with its confidence."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from labeling.engine import assignment
from labeling.engine.ranking import Entry, Ranking
from labeling.engine.results import ColumnResult, RankedLabel
from labeling.engine.sources import APPROVED_BEFORE, DECIDED, HEADER_ROW
from labeling.engine.styles import styled
from labelwright.learning.names import text

CONFIDENT = 0.9
WEAK = 0.25
CEILING_WITHOUT_MODEL = 0.7
BARS_SHOWN = 4
_CANDIDATES_KEPT = 20
CANDIDATES_EXPLAINED = 6
_ALWAYS_SHOWN = (APPROVED_BEFORE, DECIDED, HEADER_ROW)


def choose(
    rankings: Sequence[Ranking], decided: Mapping[int, str], *, method: str = "matched", style: str = "words"
) -> list[ColumnResult]:
    """A decided column gets the name that it would be proposed if it were reopened."""
    assign = assignment.greedy if method == "greedy" else assignment.matched
    held = [text.key(name) for name in decided.values()]
    undecided = [ranking for ranking in rankings if ranking.index not in decided]
    # The assignment makes a repeat pay for itself.
    scores = [_offered(ranking, ranking.scores(without=["taken"])) for ranking in undecided]
    chosen = dict(zip((ranking.index for ranking in undecided), assign(scores, taken=held), strict=True))
    holders = Counter([*held, *chosen.values()])
    results = []
    for ranking in rankings:
        own = _offered(ranking, ranking.scores())
        key = chosen.get(ranking.index, max(own, key=own.__getitem__, default=None))
        is_own = ranking.index in chosen or key == text.key(decided[ranking.index])
        results.append(_result(ranking, key, style, is_repeated=holders[key] > is_own))
    return results


def lead(ranking: Ranking, place: int) -> float:
    """The log-odds of an entry's score by the evidence alone, from which its confidence is worked out."""
    score = ranking.scores(without=["known"])[place]
    return math.log((score + 0.005) / (1.005 - score))


def _offered(ranking: Ranking, scores: np.ndarray) -> dict[str, float]:
    pairs = sorted(zip(ranking.entries, scores.tolist(), strict=True), key=lambda pair: pair[1])
    return {text.key(entry.label): score for entry, score in pairs if entry.is_offered}


def _result(ranking: Ranking, key: str | None, style: str, *, is_repeated: bool) -> ColumnResult:
    places = _shown(ranking, key)
    scores, points = ranking.scores(), ranking.points()
    candidates = [
        RankedLabel(
            _label(ranking.entries[place], style),
            round(float(scores[place]), 6),
            ranking.entries[place].origin,
            ranking.entries[place].reason,
            ranking.laa[place] if ranking.laa else None,
            {source: round(float(each[place]), 2) for source, each in points.items()}
            if rank < CANDIDATES_EXPLAINED
            else {},
            ranking.entries[place].label,
        )
        for rank, place in enumerate(places)
    ]
    others = np.delete(ranking.totals(), places[:CANDIDATES_EXPLAINED])
    confidence = _confidence(ranking, places[0]) if key else 0.0
    return ColumnResult(
        ranking.index,
        candidates[0].label if key else None,
        round(confidence, 4),
        confident=confidence >= CONFIDENT and not is_repeated,
        weak=confidence < WEAK,
        candidates=candidates,
        kind=ranking.kind,
        other_points=round(float(np.logaddexp2.reduce(others)), 2) if len(others) else None,
    )


def _shown(ranking: Ranking, key: str | None) -> list[int]:
    """The chosen name, then the others by score. A name that the column has had is among the first bars."""
    entries = ranking.entries
    places = [place for place in ranking.order() if entries[place].is_offered]
    if chosen := [place for place in places if text.key(entries[place].label) == key][:1]:
        places = chosen + [place for place in places if place not in chosen]
    lifted = [place for place in places[1:] if entries[place].origin in _ALWAYS_SHOWN]
    first = (
        places[:1] + [place for place in places[1:] if place not in lifted][: BARS_SHOWN - 1 - len(lifted)]
    )
    return sorted(places, key=lambda place: place not in first and place not in lifted)[:_CANDIDATES_KEPT]


def _label(entry: Entry, style: str) -> str:
    return styled(entry.label, style) if entry.is_found else entry.label


def _confidence(ranking: Ranking, place: int) -> float:
    offset, slope = ranking.curve or (0.0, 1.0)
    chance = 1 / (1 + math.exp(-offset - slope * lead(ranking, place)))
    if not ranking.has_model:
        has_evidence = ranking.curve or any(ranking.laa)
        chance = min(chance, CEILING_WITHOUT_MODEL) if has_evidence else 0.0
    return max(chance, ranking.entries[place].least_score)
