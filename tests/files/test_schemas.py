import io

import pytest

from labelwright.files.errors import UnreadableFile
from labelwright.files.schemas import Column, parse_create_table, read_target


def target(text, name="books.csv"):
    return read_target(io.BytesIO(text.encode()), name)


def test_a_table_gives_names_types_and_rows():
    found = target("title,year,price,isbn,\nEmma,1815,$8.99,9789999910002,\nKim,1901,,9789999910378,\n")
    assert [(column.name, column.type) for column in found.columns] == [
        ("title", "text"),
        ("year", "integer"),
        ("price", "number"),
        ("isbn", "text"),
    ]
    assert found.rows[1] == ["Kim", "1901", "", "9789999910378"]
    assert found.name == "books"


def test_a_header_alone_is_an_empty_target():
    found = target("title,author\n")
    assert (found.columns, found.rows) == ((Column("title"), Column("author")), [])


def test_postgresql():
    found = target(
        """-- A dump
        SET client_encoding = 'UTF8';
        CREATE TABLE IF NOT EXISTS public."My books" (
            id serial PRIMARY KEY, "Title" varchar(80) NOT NULL, authors text[], price numeric(8, 2) NULL,
            added timestamptz NOT NULL DEFAULT now(), used boolean, isbn char(13), UNIQUE (isbn)
        );
        CREATE TABLE other (a int);""",
        "dump.txt",
    )
    assert found.name == "My books"
    assert found.columns == (
        Column("id", "integer"),
        Column("Title", required=True),
        Column("authors", repeats=True),
        Column("price", "number"),
        Column("added", "date"),
        Column("used", "boolean"),
        Column("isbn", key=True),
    )
    assert "Only the first table" in found.problems[0].message


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TABLE `t` (`a b` int(11) unsigned, `c` text, PRIMARY KEY (`a b`), KEY `k` (`c`)) ENGINE=x",
        "CREATE TABLE [dbo].[t] ([a b] [int] NOT NULL, [c] nvarchar(max), CONSTRAINT pk PRIMARY KEY ([a b]))",
        'create table t ("a b" integer primary key, c)',
    ],
)
def test_other_dialects(sql):
    assert parse_create_table(sql).columns == (Column("a b", "integer", True, key=True), Column("c"))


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
