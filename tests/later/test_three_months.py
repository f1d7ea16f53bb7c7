"""In each workflow: columns move, come and are renamed, rows change and go, and files come twice and go."""

import pytest

from tests.later import ads, stock
from tests.later.people import only

pytestmark = pytest.mark.django_db

MODES = {"add": "Add the rows", "update": "Update by key", "replace": "Replace the rows"}
COUNTS = {
    "add": "4 new 0 changed 0 gone 7 the same",
    "update": "2 new 2 changed 0 gone 7 the same",
    "replace": "2 new 2 changed 1 gone 7 the same",
}


def go_through(analyst, files, mode, columns, key, *, after_march=lambda: None, own=lambda rows: rows):
    """January is in the project. `own` leaves out the rows that come from no month's file."""
    january, february, march = files

    def check(*names):
        table = own(analyst.table())
        assert only(table, columns) == only(
            stock.worked_out([files[name][0] for name in names], mode, key), columns
        )
        analyst.save_recipe()
        applied, _status, _said = analyst.apply(*names, flags=["--mode", mode, "--key", key])
        shared = [name for name in table[0] if name != "file" or len(names) > 1]
        assert only(applied, shared) == only(table, shared)

    check(january)
    ids = analyst.row_ids(key)
    said = analyst.upload(february, files[february][1])
    assert "This is a later file of" in said
    assert (analyst.menus()["mode"], analyst.menus()["key"]) == ("Update by key", key)
    analyst.choose("mode", MODES[mode])
    assert COUNTS[mode] in analyst.upload(february, files[february][1])
    check(january)
    analyst.accept()
    check(january, february)

    assert "very file already" in analyst.add("copy.csv", files[february][1])
    check(january, february)

    analyst.upload(march, files[march][1])
    assert analyst.menus()["mode"] == MODES[mode]
    analyst.accept()
    after_march()
    check(january, february, march)
    if mode != "add":
        assert all(ids.get(name, row) == row for name, row in analyst.row_ids(key).items())

    analyst.press("remove", february)
    check(january, march)
    analyst.undo()
    check(january, february, march)
    analyst.press("remove", march)
    check(january, february)
    analyst.press("remove", january)
    check(february)


@pytest.mark.parametrize("mode", MODES)
def test_tables(analyst_of, mode):
    analyst = stock.start(analyst_of("labeling"))
    columns = [*stock.COLUMNS, "colour"]
    go_through(
        analyst, stock.FILES, mode, columns, "sku", after_march=lambda: analyst.name_columns({5: "colour"})
    )
    assert analyst.project.tables.count() == 1


@pytest.mark.parametrize("mode", MODES)
def test_records(analyst_of, mode):
    analyst = stock.start(analyst_of("extraction"))
    columns = [*stock.COLUMNS, "colour"]
    go_through(
        analyst, stock.FILES, mode, columns, "sku", after_march=lambda: analyst.approve({"colour": "colour"})
    )
    assert len(analyst.sites()) == 1


@pytest.mark.parametrize("mode", ["update", "replace"])
def test_ads(analyst_of, mode):
    analyst = ads.start(analyst_of("annotation"))
    columns = ["id", "text", "town", "seller", "bedrooms", "rent"]
    go_through(analyst, ads.FILES, mode, columns, "id", own=ads.without_tagged)
