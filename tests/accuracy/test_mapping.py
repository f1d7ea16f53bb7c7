import csv
from statistics import mean

import pytest

from extraction.notebook import train_mapper
from tests.accuracy.scores import macro_f1, read_lines

pytestmark = pytest.mark.model


def without_labels(record):
    elements = [{part: each[part] for part in each if part != "label"} for each in record["elements"]]
    return {"source": record["source"], "elements": elements}


def f1_on_other_sites(rows, known, others):
    mapper = train_mapper(rows, labelled=[record for site in known for record in site[:10]])
    records = [record for site in others for record in site[:30]]
    results = mapper.label(map(without_labels, records))
    true, given = ([each["label"] for one in side for each in one["elements"]] for side in (records, results))
    return macro_f1(list(zip(true, given, strict=True)))


# With the CRF off, book_lists loses over three points.
@pytest.mark.parametrize(("name", "floor"), [("book_lists", 86.5), ("artworks", 94)])
def test_three_labelled_sites_teach_the_mapper(data, name, floor):
    folder = data / "records" / name
    sites = [read_lines(path) for path in sorted(folder.glob("sites/*.jsonl"))]
    with (folder / "target.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    splits = [(sites[at : at + 3], sites[:at] + sites[at + 3 :]) for at in (0, 3, 6)]
    assert mean(f1_on_other_sites(rows, *split) for split in splits) >= floor


def test_names_alone_are_enough_for_result_pages(data):
    folder = data / "records" / "book_lists"
    sites = [read_lines(path) for path in sorted(folder.glob("sites/*.jsonl"))[3:7]]
    names = (folder / "target.csv").read_text("utf-8").partition("\n")[0].strip().split(",")
    records = [record for site in sites for record in site]
    results = train_mapper(columns=names).label(map(without_labels, records))
    true, given = ([each["label"] for one in side for each in one["elements"]] for side in (records, results))
    assert macro_f1(list(zip(true, given, strict=True))) >= 80
