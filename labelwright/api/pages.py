"""How every list is paged."""

from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination

MOST_ITEMS = 1000


class PageIn(Schema):
    limit: int = Field(100, ge=1, le=MOST_ITEMS)
    offset: int = Field(0, ge=0, lt=2**31)


class Pages(LimitOffsetPagination):
    Input = PageIn  # type: ignore[assignment]
