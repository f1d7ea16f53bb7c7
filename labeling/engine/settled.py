"""Columns that need no ranking: a person named them, now or in an earlier table."""

from collections.abc import Mapping
from dataclasses import replace

from labeling.engine import memory, text
from labeling.engine.memory import Recognition
from labeling.engine.options import Options
from labeling.engine.results import ColumnResult, RankedLabel
from labeling.engine.sampling import Sample
from labeling.engine.sources import APPROVED_BEFORE, DECIDED, Candidate

_CHANCE_ELSEWHERE = {True: 0.65, False: 0.3}
_SURE = 0.95
_UNSURE = 0.5


def recognitions(sample: Sample, options: Options) -> dict[int, Recognition]:
    """Where the user's list is the only one, a name that is not on it is not brought back."""
    listed = {text.key(candidate.label): candidate.label for candidate in options.labels}
    found = {}
    for column, item in memory.recognise(sample, options.remembered).items():
        label = item.remembered.label
        written = listed.get(text.key(label), None if options.only_labels else label)
        if written and column not in options.fixed and written not in options.fixed.values():
            found[column] = replace(item, remembered=replace(item.remembered, label=written))
    return found


def settled_columns(
    sample: Sample, options: Options, recognised: Mapping[int, Recognition]
) -> dict[int, ColumnResult]:
    """An unsure recognition is settled too if that leaves nothing for the model to do."""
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


def as_candidate(column: int, item: Recognition) -> tuple[Candidate, float]:
    """A recognition that is not settled competes with other names, starting from this share of the score."""
    candidate = Candidate(item.remembered.label, 1.0, APPROVED_BEFORE, item.reason, column)
    return candidate, _CHANCE_ELSEWHERE[item.sure]


def _recognised(column: int, item: Recognition, unsure: list[Recognition]) -> ColumnResult:
    label, confidence = item.remembered.label, _SURE if item.sure else _UNSURE
    rivals = {other.remembered.label: other.reason for other in unsure if other.remembered.label != label}
    ranked = [RankedLabel(label, confidence, APPROVED_BEFORE, item.reason)]
    ranked += [
        RankedLabel(name, (1 - confidence) / (len(rivals) + 1), APPROVED_BEFORE, why)
        for name, why in rivals.items()
    ]
    return ColumnResult(column, label, confidence, item.sure, False, ranked)
