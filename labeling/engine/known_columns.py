"""Columns that need no ranking: a person named them, now or in an earlier table."""

from collections.abc import Mapping
from dataclasses import replace

from labeling.engine import approved_names, text
from labeling.engine.approved_names import Match
from labeling.engine.options import Options
from labeling.engine.results import ColumnResult, RankedLabel
from labeling.engine.sampling import Sample
from labeling.engine.sources import APPROVED_BEFORE, DECIDED, Candidate

_CHANCE_ELSEWHERE = {True: 0.65, False: 0.3}
_SURE = 0.95
_UNSURE = 0.5


def matches(sample: Sample, options: Options) -> dict[int, Match]:
    """Where the user's list is the only one, a name that is not on it is not brought back."""
    listed = {text.key(candidate.label): candidate.label for candidate in options.labels}
    found = {}
    for column, item in approved_names.recognise(sample, options.approved_names).items():
        label = item.approved.label
        written = listed.get(text.key(label), None if options.only_labels else label)
        if written and column not in options.fixed and written not in options.fixed.values():
            found[column] = replace(item, approved=replace(item.approved, label=written))
    return found


def results(sample: Sample, options: Options, recognised: Mapping[int, Match]) -> dict[int, ColumnResult]:
    """An unsure match counts too if that leaves nothing for the model to do."""
    results = {
        column: ColumnResult(column, None) for column in range(sample.width) if not sample.values[column]
    }
    for column, label in options.fixed.items():
        if 0 <= column < sample.width:
            results[column] = ColumnResult(
                column, label, 1.0, True, False, [RankedLabel(label, 1.0, DECIDED)]
            )
    whole = len({*results, *recognised}) == sample.width
    unsure = [item for item in recognised.values() if not item.sure]
    for column, item in recognised.items():
        if item.same_layout and (item.sure or whole):
            results[column] = _recognised(column, item, [] if item.sure else unsure)
    return results


def as_candidate(column: int, item: Match) -> tuple[Candidate, float]:
    """Any other match competes with other names, starting from this share of the score."""
    candidate = Candidate(item.approved.label, 1.0, APPROVED_BEFORE, item.reason, column)
    return candidate, _CHANCE_ELSEWHERE[item.sure]


def _recognised(column: int, item: Match, unsure: list[Match]) -> ColumnResult:
    label, confidence = item.approved.label, _SURE if item.sure else _UNSURE
    rivals = {other.approved.label: other.reason for other in unsure if other.approved.label != label}
    ranked = [RankedLabel(label, confidence, APPROVED_BEFORE, item.reason)]
    ranked += [
        RankedLabel(name, (1 - confidence) / (len(rivals) + 1), APPROVED_BEFORE, why)
        for name, why in rivals.items()
    ]
    return ColumnResult(column, label, confidence, item.sure, False, ranked)
