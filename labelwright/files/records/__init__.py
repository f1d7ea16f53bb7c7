"""Records from JSONL, JSON, tables and saved result pages."""

from labelwright.files.records.from_json import record_as_json
from labelwright.files.records.labels import check_labels
from labelwright.files.records.reading import read_records
from labelwright.files.records.types import STRUCK_OUT, Element, Record

__all__ = ["STRUCK_OUT", "Element", "Record", "check_labels", "read_records", "record_as_json"]
