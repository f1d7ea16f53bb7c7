"""A column's rules, and what its cells suggest."""

from typing import Any

from ninja import Field, Router, Schema
from ninja.pagination import paginate

from labelwright.api.schemas import Constraints, Text
from labelwright.relations import proposals, rules
from labelwright.relations.api.choices import RELATION, get_column
from labelwright.relations.table import current
from labelwright.relations.views.lookup import get_relation
from labelwright.values.rules import Rules
from labelwright.values.types import ColumnType
from labelwright.web.requests import Request

router = Router()

_COLUMN = RELATION + "/columns/{slug:column_id}"


class ColumnRules(Constraints):
    type: ColumnType = ColumnType.TEXT
    required: bool = False
    key: bool = False


class ProposalOut(Schema):
    rules: ColumnRules | None = Field(description="Null if the column lacks none.")
    remarks: list[str]


class MergeOut(Schema):
    spelling: str
    value: str
    score: float
    count: int


class MergesIn(Schema):
    merges: list[tuple[Text, Text]] = Field(
        description="Pairs of a spelling and the value that it stands for."
    )


@router.get(_COLUMN + "/rules", response=ColumnRules)
def get_rules(request: Request, project_id: int, key: str, column_id: str) -> dict[str, Any]:
    return rules.as_json(get_column(get_relation(request, project_id, key), column_id).rules)


@router.put(_COLUMN + "/rules", response=ColumnRules)
def set_rules(request: Request, project_id: int, key: str, column_id: str, data: ColumnRules) -> Any:
    """They replace all that it had."""
    relation = get_relation(request, project_id, key)
    column = get_column(relation, column_id)
    rules.set_rules(relation, request.user, column, Rules(column.name, **data.model_dump()))
    return get_rules(request, project_id, key, column_id)


@router.get(_COLUMN + "/proposal", response=ProposalOut)
def propose_rules(request: Request, project_id: int, key: str, column_id: str) -> dict[str, Any]:
    relation = get_relation(request, project_id, key)
    column = get_column(relation, column_id)
    found = proposals.propose(current(relation), column) if column.own else None
    return {"rules": found and rules.as_json(found.rules), "remarks": found.remarks if found else []}


@router.get(_COLUMN + "/merges", response=list[MergeOut])
@paginate
def list_merges(request: Request, project_id: int, key: str, column_id: str) -> list[dict[str, Any]]:
    """Spellings that may be one value, the surest first."""
    relation = get_relation(request, project_id, key)
    column = get_column(relation, column_id)
    found = proposals.merges(current(relation), column) if column.own else []
    return [{name: getattr(merge, name) for name in MergeOut.model_fields} for merge in found]


@router.post(_COLUMN + "/merges", response=ColumnRules)
def merge_spellings(request: Request, project_id: int, key: str, column_id: str, data: MergesIn) -> Any:
    relation = get_relation(request, project_id, key)
    rules.merge(relation, request.user, get_column(relation, column_id), dict(data.merges))
    return get_rules(request, project_id, key, column_id)
