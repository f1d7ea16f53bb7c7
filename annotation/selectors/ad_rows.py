"""What the table needs of each ad. Most are untouched, and are read with no model instance."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from annotation.engine.types import StoredSpan
from annotation.models import ROW_ID, Ad, AdQuerySet, Amendment, State
from annotation.selectors.schema import Schema


class AdRow(NamedTuple):
    id: int
    number: int
    text: str
    extras: str
    duplicate: bool
    confidence: float | None
    spans: list[StoredSpan]
    is_by_model: bool
    has_row: bool
    state: str = State.NEW.value
    approver: str = ""
    #: The names of the attributes that nobody has looked for.
    unchecked: str = ""


def ad_rows(ads: AdQuerySet, schema: Schema) -> list[AdRow]:
    """In the order of their numbers."""
    touched = ads.filter(~Q(state=State.NEW) | Exists(Amendment.objects.tags().filter(ad=OuterRef("pk"))))
    worked_on = {ad.number: _worked_on(ad, schema) for ad in touched.with_spans()}
    fields = ROW_ID, "number", "text", "extras", "duplicate", "suggestion__confidence"
    listed = ads.order_by("number").values_list(*fields, Cast("suggestion__spans", TextField()))
    return [worked_on.get(each[1]) or _untouched(*each) for each in listed]


def _untouched(
    row_id: int,
    number: int,
    text: str,
    extras: str,
    duplicate: bool,
    confidence: float | None,
    spans: str | None,
) -> AdRow:
    has_row = spans is not None
    return AdRow(
        row_id, number, text, extras, duplicate, confidence, from_json(spans or "[]"), has_row, has_row
    )


def _worked_on(ad: Ad, schema: Schema) -> AdRow:
    return AdRow(
        ad.row_id,
        ad.number,
        ad.text,
        ad.extras,
        ad.duplicate,
        ad.confidence,
        schema.row_spans(ad),
        ad.is_by_model,
        ad.has_row,
        ad.state,
        ad.tagging.person.username if ad.tagging and ad.is_decided else "",
        ", ".join(each.name for each in schema.unchecked_in(ad.tagging)),
    )
