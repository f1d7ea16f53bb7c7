"""Another reading of a table's upload gives the same table, and keeps what people decided."""

import pytest
from django.urls import reverse

from labeling.models import Suggestion, Table
from labeling.selectors.tables import columns_of
from labeling.services import decisions
from labelwright.errors import OutOfDate
from tests.labeling.web.conftest import row_ids
from tests.labeling.web.test_uploading import rows_of, workbook
from tests.support.site import HTMX

CARS = b"model,year\nKa,2009\nUno,1998\nUno,1998\n"


@pytest.fixture
def read_again(press, accept, run_jobs):
    def read(table, **options):
        press("read_again", Table.objects.get(pk=table.pk).file)
        assert accept(**options).context["table"] == table
        run_jobs()
        return Table.objects.get(pk=table.pk)

    return read


@pytest.fixture
def table(add_table, act):
    table = add_table(CARS, first_row="data")
    act("name", table, 2, name="built")
    return table


def test_with_a_header_it_keeps_its_ids_and_decisions_and_is_typed_again(api, table, read_again, download):
    rows, columns = list(row_ids(table)), list(columns_of(table))
    table = read_again(table, first_row="header")
    assert rows_of(download(table)) == [["column_1", "built"], ["Ka", "2009"], *[["Uno", "1998"]] * 2]
    assert (list(row_ids(table)), list(columns_of(table))) == (rows[1:], columns)
    assert len(set(rows)) == 4
    assert Suggestion.objects.get(column=columns[0]).label == "model"
    listed = api("get", f"/projects/{table.project_id}/relations/{table.key}/rows").json()["items"]
    assert listed[0]["built"] == 2009


def test_a_decision_can_still_be_undone(table, read_again, act, download):
    act("undo", read_again(table, first_row="header"))
    assert rows_of(download(table))[0] == ["column_1", "column_2"]


def test_another_encoding_keeps_the_decisions(add_table, act, read_again, download):
    table = add_table("Łódź,1\nKraków,2\n".encode("cp1250"), encoding="cp1252")
    act("name", table, 1, name="city")
    assert rows_of(download(read_again(table, encoding="cp1250")))[:2] == [
        ["city", "column_2"],
        ["Łódź", "1"],
    ]


def test_a_decision_follows_its_cells_and_never_names_others(client, add_table, act, read_again, download):
    table = add_table(b"Ka;red,2009\nUno;blue,1998\n", separator="comma", first_row="data")
    act("name", table, 1, name="car")
    act("name", table, 2, name="built")
    assert rows_of(download(read_again(table, separator="semicolon")))[0] == ["column_1", "column_2"]
    assert "1 table · 0 of 2 columns decided" in client.get("/").text
    assert "0 of 2" in client.get(reverse("labeling:tables", args=[table.project_id])).text
    assert '<option value="car">' not in client.get(table.get_absolute_url()).text
    assert rows_of(download(read_again(table, separator="comma")))[0] == ["car", "built"]


def test_another_sheet_takes_none_of_them_and_an_undo_brings_them_back(
    client, project, add_table, act, read_again, download
):
    book = workbook(Cars=[["Ka", 1], ["Uno", 2]], Towns=[["Oslo", 1], ["Lima", 2]])
    table = add_table(book, "book.xlsx", sheet="Cars")
    act("name", table, 2, name="doors")
    table = read_again(table, sheet="Towns")
    assert (table.name, rows_of(download(table))[0]) == ("book – Towns", ["column_1", "column_2"])
    client.post(reverse("projects:undo", args=[project.pk, project.history.latest("pk").pk]))
    assert rows_of(download(table))[:2] == [["column_1", "doors"], ["Ka", "1"]]


def test_a_page_of_the_earlier_reading_decides_nothing(client, user, table, read_again, act):
    card = client.get(table.get_absolute_url()).context["page"][0]
    read_again(table, separator="none")
    assert act("name", table, 1, name="model", version=card.version).status_code == 409
    with pytest.raises(OutOfDate):
        decisions.name_column(card.column, user, "model")


def test_meanwhile_and_if_it_fails_the_table_stays(
    client, table, press, accept, run_jobs, download, monkeypatch
):
    press("read_again", table.file)
    assert accept(first_row="header").context["job"].kind == "imports.import"
    monkeypatch.setenv("LABELWRIGHT_MAX_ROWS", "2")
    run_jobs(may_fail=True)
    table.refresh_from_db()
    poll = client.get(table.get_absolute_url(), {"revision": table.revision}, headers=HTMX)
    assert "more than 2 rows" in poll.text
    assert rows_of(download(table))[:2] == [["column_1", "built"], ["model", "year"]]
