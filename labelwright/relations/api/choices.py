"""Which relation a request means, and which of its rows."""

from decimal import Decimal
from typing import Any

from ninja import Field, Schema

from labelwright.api.schemas import Text
from labelwright.relations import columns
from labelwright.relations.address import read_filters
from labelwright.relations.relation import Column, Relation
from labelwright.relations.selection import Selection
from labelwright.values.types import Value, as_text
from labelwright.web.requests import Request

RELATION = "/{int:project_id}/relations/{slug:key}"


class ChoicesIn(Schema):
    """A column is given by its name, or as @ and its id, which outlasts a rename."""

    min_confidence: float | None = Field(
        None, ge=0, le=1, description="Adds model rows of at least this confidence to the approved ones."
    )
    max_confidence: float | None = Field(None, ge=0, le=1, description="Keeps only model rows up to this.")
    origin: bool = Field(False, description="Adds four columns that say where each row came from.")
    search: Text = Field("", max_length=2000, description='Whole words, "a phrase" or a start*.')
    flagged: Text = Field("", description="Keeps the rows with a flag in this column, or in @any.")
    source: Text = Field("", description="Keeps the rows of this file or site.")
    state: Text = Field("", description="For ads: person, model, none, flagged, skipped and so on.")
    sort: Text = Field("", description="A column, or @row-confidence.")
    descending: bool = False

    def selection(self, **more: Any) -> Selection:
        return Selection(**self.model_dump(include=set(ChoicesIn.model_fields)), **more)

    def with_filters(self, request: Request) -> Selection:
        return self.selection(filters=read_filters(request.GET))


def get_column(relation: Relation, column_id: str) -> Column:
    return columns.find(relation, relation.columns(), f"@{column_id}")


def for_json(value: Value) -> object:
    """Django would write every Decimal as a string. Here only one that a float would round is."""
    if not isinstance(value, Decimal):
        return value
    return float(value) if Decimal(repr(float(value))) == value else as_text(value)
