"""What history entries call the things that they change or need."""

from collections.abc import Iterable

TARGET = "target"
REVIEW = "review"
"""The subject of the entries that the review's undo key takes back."""


def columns(ids: Iterable[int | None]) -> list[str]:
    return [f"column/{column_id}" for column_id in ids if column_id]


def open_site(site_id: int) -> str:
    """Approving a site removes it and reopening makes it. A choice for one of its fields needs it."""
    return f"site/{site_id}/open"


def field(site_id: int, slot: int) -> str:
    return f"site/{site_id}/field/{slot}"


def record(row_id: int) -> str:
    return f"record/{row_id}"


def reshape(site_id: int, column_id: int) -> str:
    return f"site/{site_id}/rule/{column_id}"
