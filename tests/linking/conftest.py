import pytest

from tests.later.conftest import analyst_of  # noqa: F401
from tests.linking.suppliers import COLUMNS, sheet


@pytest.fixture
def buyer(analyst_of):  # noqa: F811
    """With two suppliers approved and linked."""
    buyer = analyst_of("extraction")
    buyer.set_target(sku="text", name="text", brand="text", price="number")
    for place, name in enumerate(["north", "east"]):
        buyer.send("/extraction/sources", f"{name}.csv", sheet(place), source=name)
        buyer.approve(COLUMNS)
    assert buyer.api("put", "/relations/table/linking", {"ignored": ["sku"]})["kind"] == "linking.link"
    buyer.run_jobs()
    buyer.ids = buyer.row_ids("sku")
    return buyer
