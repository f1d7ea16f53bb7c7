"""Records from JSONL, JSON, tables and saved result pages."""

from labelwright.files.records.types import Element, Record

__all__ = ["Element", "Record"]
