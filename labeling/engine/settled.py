"""Columns that need no ranking: a person named them, now or in an earlier table."""

from collections.abc import Mapping
from dataclasses import replace

from labeling.engine import memory, text
from labeling.engine.memory import Recognition
from labeling.engine.options import Options
from labeling.engine.results import ColumnResult, RankedLabel
from labeling.engine.sampling import Sample
from labeling.engine.sources import Candidate

_ORIGIN = "approved before"
_PREFERENCE = 30.0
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
                column, label, 1.0, True, False, [RankedLabel(label, 1.0, "decided")]
            )
    whole = len({*results, *recognised}) == sample.width
    unsure = [item for item in recognised.values() if not item.sure]
    for column, item in recognised.items():
        if item.same_layout and (item.sure or whole):
            results[column] = _recognised(column, item, [] if item.sure else unsure)
    return results


def as_candidate(column: int, item: Recognition) -> Candidate:
    return Candidate(item.remembered.label, _PREFERENCE, _ORIGIN, item.reason, column)


def _recognised(column: int, item: Recognition, unsure: list[Recognition]) -> ColumnResult:
    label, confidence = item.remembered.label, _SURE if item.sure else _UNSURE
    rivals = {other.remembered.label: other.reason for other in unsure if other.remembered.label != label}
    ranked = [RankedLabel(label, confidence, _ORIGIN, item.reason)]
    ranked += [
        RankedLabel(name, (1 - confidence) / (len(rivals) + 1), _ORIGIN, why) for name, why in rivals.items()
    ]
    return ColumnResult(column, label, confidence, item.sure, False, ranked)
