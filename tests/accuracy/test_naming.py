import csv
import json
import random
from statistics import mean

import pytest

from labeling.notebook import label_rows

pytestmark = pytest.mark.model


def read_table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def test_the_columns_of_whole_tables_are_named(data):
    folder = data / "tables" / "domains"
    headers, synonyms = read_json(folder / "gold.json"), read_json(folder / "synonyms.json")
    right = []
    for table in random.Random(0).sample(sorted(headers), 3):
        columns = label_rows(read_table(folder / table))["columns"]
        for column, names, others in zip(columns, headers[table], synonyms[table], strict=True):
            right.append(column["label"] in [*names, *others])
    assert 100 * mean(right) >= 80


def test_a_lone_column_is_given_its_class(data):
    folder = data / "tables" / "t2d-classes"
    classes = (folder / "labels.txt").read_text("utf-8").splitlines()
    tables = read_json(folder / "gold.json")
    columns = [
        (table, at, names) for table in sorted(tables) for at, names in enumerate(tables[table]) if names
    ]
    right = []
    for table, at, names in random.Random(0).sample(columns, 12):
        cells = [[row[at]] for row in read_table(folder / table) if row[at]]
        right.append(label_rows(cells, labels=classes)["columns"][0]["label"] in names)
    assert 100 * mean(right) >= 90
