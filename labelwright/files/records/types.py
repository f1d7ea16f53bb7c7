"""A record: the ordered pieces of text that one item of a site is made of."""

from typing import NamedTuple

#: The key of an amount that a page shows struck out.
STRUCK_OUT = "list price"


class Element(NamedTuple):
    text: str
    label: str | None = None
    """The target column it belongs to. In a labelled record, None means that it belongs to none."""
    path: str = ""
    """Where it stood in the HTML, such as /html/body/ul/li/a."""
    key: str = ""
    """The site's own name for the field."""


class Record(NamedTuple):
    source: str
    """The site. Records of one source are taken to share a layout."""
    elements: tuple[Element, ...]
    line: int = 0
    """Its line in the file, or its number where the format has no lines."""
    labelled: bool = False
    """Whether the file gave labels, be they all null."""
    in_table: bool = False
    """Whether it is a row of a table, whose cells are values already."""
    columns: tuple[str, ...] = ()
    """The keys of that table's columns, with those that are empty here."""
