"""A saved address follows a renamed column."""

from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser


def rename(cars, **names):
    cars.header = [replace(each, name=names.get(each.id, each.name)) for each in cars.header]


@pytest.fixture
def lines(client):
    return lambda address: client.get(address).getvalue().decode().splitlines()


def test_the_pages_address_keeps_its_columns_when_they_trade_names(cars, client, url, lines):
    dialog = client.get(url("choose_download", "cars"), {"column": "@year", "from:year": 2000}).text
    address = LexborHTMLParser(dialog).css_first('a[href*="/download/xlsx/"]').attributes["href"]
    rename(cars, year="price", price="year")
    assert lines(address.replace("/xlsx/", "/csv/")) == ["price", "2009"]


def test_an_address_by_name_finds_the_column_that_had_it(cars, url, lines):
    address = url("download", "cars", "csv") + "?column=year"
    before = lines(address)
    rename(cars, year="built")
    assert lines(address) == before


def test_a_column_that_is_gone_is_named_and_not_left_out(cars, client, url, lines):
    address = url("download", "cars", "csv") + "?column=make&column=year"
    lines(address)
    del cars.header[1]
    assert "no column “year”" in client.get(address, follow=True).text
