"""Stores the engine's suggestions, and ranks them again when a decision or a setting changes."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any

from labeling.engine import choosing, whole_table
from labeling.engine.ranking import Ranking
from labeling.engine.results import ColumnResult
from labeling.models import Decision, Setup, Suggestion, Table
from labeling.selectors.tables import columns_of
from labelwright.learning.names import vocabulary

_RANKED = ("label", "confidence", "confident", "weak", "candidates", "other_points")


def store(
    column_id: int, result: ColumnResult, ranking: Ranking | None, file_id: int, *, early: bool
) -> None:
    """Call it with the table's row locked. An early suggestion never replaces the model's."""
    if early and Suggestion.objects.filter(column=column_id, early=False).exists():
        return
    fields = _ranked_fields(result, is_sure=not early and (not ranking or ranking.has_model)) | {
        "early": early,
        "kind": result.kind,
        "evidence": [asdict(evidence) for evidence in result.evidence],
        "ranking": ranking and ranking.as_json(),
        "group": f"{file_id}/{result.index // whole_table.GROUP}" if ranking else "",
    }
    Suggestion.objects.update_or_create(column_id=column_id, defaults=fields)


def rank_again(table: Table, near: Collection[int] | None = None) -> None:
    """Call it with the table's row locked. `near` limits it to the groups of the columns with these ids."""
    suggestions = Suggestion.objects.filter(column__in=columns_of(table)).exclude(group="")
    if near is not None:
        suggestions = suggestions.filter(group__in=suggestions.filter(column__in=near).values("group"))
    groups = defaultdict(list)
    for suggestion in suggestions.only("column", "group", "ranking", "early").order_by("column__position"):
        groups[suggestion.group].append(suggestion)
    decisions = Decision.objects.filter(column__in=columns_of(table))
    names, setup = dict(decisions.values_list("column", "name")), Setup.of(table.project)
    for group in groups.values():
        rankings = [Ranking.from_json(suggestion.ranking) for suggestion in group]
        index = {each.column_id: ranking.index for each, ranking in zip(group, rankings, strict=True)}
        # A column outside the group only holds its name, so any index that the group lacks will do.
        decided = {index.get(column, -column): name for column, name in names.items()}
        whole_table.weigh(rankings, decided, vocabulary.load(vocabulary.configured()))
        results = choosing.choose(rankings, decided, method=setup.assignment, style=setup.style)
        changed = [
            Suggestion(pk=each.pk, **_ranked_fields(result, is_sure=not (table.without_model or each.early)))
            for each, result in zip(group, results, strict=True)
        ]
        Suggestion.objects.bulk_update(changed, _RANKED)


def _ranked_fields(result: ColumnResult, *, is_sure: bool) -> dict[str, Any]:
    """Without the model that was asked for, not even a name that was approved before is confident."""
    if not is_sure:
        ceiling = choosing.CEILING_WITHOUT_MODEL
        result = replace(result, confident=False, confidence=min(result.confidence, ceiling))
    fields = asdict(replace(result, evidence=())) | {"label": result.label or ""}
    return {name: fields[name] for name in _RANKED}
