import io

import pytest

from labelwright.files.errors import UnreadableFile
from labelwright.files.schemas import Column, read_target


def target(text, name="books.csv"):
    return read_target(io.BytesIO(text.encode()), name)


def test_a_table_gives_names_types_and_rows():
    found = target("title,year,price,isbn,\nEmma,1815,$8.99,9789999910002,\nKim,1901,,9789999910378,\n")
    assert [(column.name, column.type) for column in found.columns] == [
        ("title", "text"),
        ("year", "year"),
        ("price", "number"),
        ("isbn", "text"),
    ]
    assert found.rows[1] == ["Kim", "1901", "", "9789999910378"]
    assert found.name == "books"


def test_a_header_alone_is_an_empty_target():
    found = target("title,author\n")
    assert (found.columns, found.rows) == ((Column("title"), Column("author")), [])


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("title,price,Title\na,1,b\n", "t.csv", "Columns 1 and 3 of the target are both named “Title”"),
        ("CREATE TABLE t (a int, a text)", "t.sql", "both named “a”"),
        ("title,,price\na,b,1\n", "t.csv", "Column 2 of the target has no name"),
        ("SELECT 1", "t.sql", "No CREATE TABLE"),
        ("CREATE TABLE t (a int,, 'b", "t.sql", "could not be read"),
        ("CREATE TABLE t AS SELECT 1", "t.sql", "must list its columns"),
    ],
)
def test_clear_refusals(text, name, message):
    with pytest.raises(UnreadableFile, match=message):
        target(text, name)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["474", "n/a", "#N/A", "412"], "integer"),
        (["kg", "4.5", "12"], "number"),
        (["474", "1,730"], "number"),
        (["8,99", "1\xa0250,50"], "number"),
        (["8.99E+00", "1.25E+03"], "number"),
        (["02134", "10001"], "text"),
        (["555 123 4567", "555 987 654"], "text"),
        (["1.2.3", "2.0"], "text"),
        (["n/a", "-"], "text"),
    ],
)
def test_a_type_is_told_however_its_values_are_spelt(cells, kind):
    rows = "".join(f"{'' if cell == 'kg' else 'Cot'};{cell}\n" for cell in cells)
    assert target(f"name;size\n{rows}").columns[1].type == kind
