import csv
import json
from collections import Counter

import pytest

from labelwright.linking.engine.link import Table, link


@pytest.mark.parametrize(("name", "by_source", "as_one"), [("abt-buy", 89, 78), ("fodors-zagats", 97, 92)])
def test_rows_are_linked_with_no_labels(data, name, by_source, as_one):
    with (data / "matches" / name / "rows.csv").open(encoding="utf-8", newline="") as file:
        sources, *cells = zip(*list(csv.reader(file))[1:], strict=True)
    items = json.loads((data / "matches" / name / "gold.json").read_text("utf-8"))
    truth = {row: number for number, rows in enumerate(items) for row in rows}
    for given, floor in ((sources, by_source), (None, as_one)):
        found = link(Table(cells, given)).items
        both = [(found[row], number) for row, number in truth.items()]
        said, true, right = (
            sum(n * (n - 1) for n in Counter(each).values()) for each in (found, truth.values(), both)
        )
        assert 200 * right / (said + true) >= floor
