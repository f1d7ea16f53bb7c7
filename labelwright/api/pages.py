"""How every list is paged."""

from typing import Annotated

from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination
from pydantic import AfterValidator

MOST_ITEMS = 1000


class PageIn(Schema):
    limit: int = Field(100, ge=1, le=MOST_ITEMS)
    # A larger one is as much past the end, but no database would take it.
    offset: Annotated[int, AfterValidator(lambda offset: min(offset, 2**31))] = Field(0, ge=0)


class Pages(LimitOffsetPagination):
    Input = PageIn  # type: ignore[assignment]
