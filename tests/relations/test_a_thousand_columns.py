import pytest

from labelwright.relations.table import current
from tests.relations.toy import Car, column

pytestmark = pytest.mark.django_db


def test_a_table_as_wide_as_a_file_may_be_can_be_made(project, cars):
    cars.header = [column(f"c{place}") for place in range(1000)]
    cars.body = [Car([f"{row} {place}" for place in range(1000)]) for row in range(20)]
    assert len(current(cars).files) == 1
