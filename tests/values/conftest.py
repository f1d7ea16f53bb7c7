import pytest

from labelwright.values.formats import Evidence
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules
from labelwright.values.types import as_text
from labelwright.values.units import unit_in_header


@pytest.fixture(scope="session")
def read():
    def read(texts, kind="number", name="x", header="", **rules):
        """A column's cells as text, with the name of its cause for one that is flagged."""
        source = Evidence().add(texts).format(unit=unit_in_header(header))
        cells = map(Reader(Rules(name, kind, **rules), source).read, texts)
        return [cell.flag.cause.name if cell.flag else as_text(cell.value) for cell in cells]

    return read
