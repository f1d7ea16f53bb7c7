"""Each format is read back by something other than what wrote it."""

import codecs
import errno
import io
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import psycopg
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from labelwright.errors import LabelwrightError
from labelwright.files.writers import WRITERS, Column, xlsx
from labelwright.files.writers.sql import table_name
from labelwright.values.types import ColumnType

TYPED = [Column(kind, ColumnType(kind)) for kind in ("text", "integer", "number", "boolean", "date")]
TYPED_ROWS = [["02134", -5, Decimal("1250.50"), True, date(2009, 3, 1)], [None] * 5]
# Row 18 of the inputs that broke similar tools.
TRAPS = [Column("order"), Column("change", ColumnType.INTEGER)]
TRAP_ROWS = [["=1+1", -5], ['Leeds, "LS1"\nUK', 7]]
AWKWARD = [
    "a\r\nb\rc",
    "back\\slash\\",
    "\\.",
    "it's'); DROP TABLE t; --",
    ":name %s $$",
    "<r><t>&amp;</t></r>",
    "_x0041_",
    " padded ",
    "\x01\x1a\x1f\t",
    "🚗 Citroe\u0308n\u2028",
    "NULL",
    "{=SUM(A1)}",
    "https://example.org/",
]
STRAYS = [Column("price", ColumnType.NUMBER), Column("year", ColumnType.INTEGER), Column("price_text")]
STRAY_ROWS = [[Decimal("9.5"), 2**70, "x"], ["on request", 1999, "y"], ["", "007", None]]


def written(file_format, columns, rows, name="t"):
    out = io.BytesIO()
    WRITERS[file_format].write(out, columns, iter(rows), name)
    return out.getvalue()


def from_csv(content):
    table = pyarrow.csv.read_csv(
        io.BytesIO(content),
        pyarrow.csv.ReadOptions(autogenerate_column_names=True),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types={f"f{n}": pa.string() for n in range(9)}),
    )
    return [list(row.values()) for row in table.to_pylist()]


def from_jsonl(content):
    return [json.loads(line, parse_float=Decimal) for line in content.decode().splitlines()]


def from_xlsx(content):
    return list(openpyxl.load_workbook(io.BytesIO(content)).active.iter_rows())


def from_parquet(content):
    return pyarrow.parquet.read_table(io.BytesIO(content))


def from_sqlite(content, query="SELECT * FROM t ORDER BY rowid"):
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(content)
        return database.execute(query).fetchall()


FIRST_COLUMN = {
    "csv": lambda content: [row[0] for row in from_csv(content)[1:]],
    "exact-csv": lambda content: [row[0] for row in from_csv(content)[1:]],
    "jsonl": lambda content: [row["text"] for row in from_jsonl(content)],
    "xlsx": lambda content: [unescape(row[0].value) for row in from_xlsx(content)[1:]],
    "parquet": lambda content: from_parquet(content)["text"].to_pylist(),
    "sqlite": lambda content: [row[0] for row in from_sqlite(content)],
}


@pytest.mark.parametrize("file_format", FIRST_COLUMN)
def test_awkward_text_comes_back_unchanged(file_format):
    content = written(file_format, [Column("text")], [[text] for text in AWKWARD])
    assert FIRST_COLUMN[file_format](content) == AWKWARD


@pytest.mark.parametrize("file_format", ["exact-csv", "jsonl", "parquet", "sqlite"])
@given(texts=st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1), max_size=5))
def test_any_text_comes_back_unchanged(file_format, texts):
    assert FIRST_COLUMN[file_format](written(file_format, [Column("text")], [[t] for t in texts])) == texts


@pytest.mark.parametrize("file_format", ["csv", "jsonl", "parquet", "sqlite", "xlsx"])
def test_order_holds_across_batches(file_format):
    texts = [f"{number * 7919 % 600} {'x' * 5000}" for number in range(600)]
    assert FIRST_COLUMN[file_format](written(file_format, [Column("text")], [[t] for t in texts])) == texts


def test_types_in_csv_and_jsonl():
    assert from_csv(written("csv", TYPED, TYPED_ROWS))[1:] == [
        ["02134", "-5", "1250.50", "true", "2009-03-01"],
        [""] * 5,
    ]
    assert [list(row.values()) for row in from_jsonl(written("jsonl", TYPED, TYPED_ROWS))] == [
        ["02134", -5, Decimal("1250.50"), True, "2009-03-01"],
        [None] * 5,
    ]


def test_a_year_is_whole_and_a_time_keeps_its_zone_in_every_format():
    kinds = {
        "year": "year",
        "make": "category",
        "local": "datetime",
        "zoned": "datetime",
        "mixed": "datetime",
    }
    columns = [Column(name, ColumnType(kind)) for name, kind in kinds.items()]
    local, zoned = datetime(2024, 3, 1, 23, 30, 5), datetime.fromisoformat("2024-03-01 23:30:05-03:00")
    rows = [[2010, "Ford", local, zoned, local], [None, None, None, None, zoned]]
    texts = ["2024-03-01 23:30:05", "2024-03-01 23:30:05-03:00", "2024-03-01 23:30:05"]
    assert from_csv(written("csv", columns, rows))[1] == ["2010", "Ford", *texts]
    assert list(from_jsonl(written("jsonl", columns, rows))[0].values()) == [2010, "Ford", *texts]
    assert repr(from_sqlite(written("sqlite", columns, rows))[0]) == repr((2010, "Ford", *texts))
    assert [cell.value for cell in from_xlsx(written("xlsx", columns, rows))[1]] == [
        2010,
        "Ford",
        local,
        texts[1],
        local,
    ]
    parquet = from_parquet(written("parquet", columns, rows))
    assert parquet.schema.types[:3] == [pa.int64(), pa.string(), pa.timestamp("us")]
    assert list(parquet.to_pylist()[0].values()) == [2010, "Ford", local, zoned.astimezone(UTC), texts[2]]
    assert b'"local" timestamp,\n  "zoned" timestamptz,\n  "mixed" text' in written("sql", columns, rows)


def test_types_in_xlsx():
    cells = from_xlsx(written("xlsx", TYPED, TYPED_ROWS))[1]
    assert [cell.value for cell in cells] == ["02134", -5, 1250.5, True, datetime(2009, 3, 1)]
    assert [cell.data_type for cell in cells] == ["s", "n", "n", "b", "d"]


@pytest.mark.parametrize("rows", [TYPED_ROWS, []])
def test_types_in_parquet(rows):
    table = from_parquet(written("parquet", TYPED, rows))
    assert table.schema.types == [pa.string(), pa.int64(), pa.float64(), pa.bool_(), pa.date32()]
    assert [list(row.values()) for row in table.to_pylist()] == rows


def test_types_in_sqlite():
    content = written("sqlite", TYPED, TYPED_ROWS)
    assert from_sqlite(content) == [("02134", -5, 1250.5, 1, "2009-03-01"), (None,) * 5]
    assert from_sqlite(content, "SELECT sum(number) + sum(integer), date(max(date), '+1 day') FROM t") == [
        (1245.5, "2009-03-02")
    ]


def test_spreadsheets_get_text_as_text_and_numbers_as_numbers():
    cells = [cell for row in from_xlsx(written("xlsx", TRAPS, TRAP_ROWS))[1:] for cell in row]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=1+1", "s"),
        (-5, "n"),
        ('Leeds, "LS1"\nUK', "s"),
        (7, "n"),
    ]
    assert from_csv(written("safe-csv", TRAPS, TRAP_ROWS)) == [
        ["order", "change"],
        ["'=1+1", "-5"],
        ['Leeds, "LS1"\nUK', "7"],
    ]
    assert from_csv(written("exact-csv", TRAPS, TRAP_ROWS))[1] == ["=1+1", "-5"]
    assert from_sqlite(written("sqlite", TRAPS, TRAP_ROWS), 'SELECT "order" FROM t')[0] == ("=1+1",)


@pytest.mark.parametrize("file_format", ["csv", "safe-csv"])
def test_csv_defuses_names_and_every_formula_mark_but_no_negative_number(file_format):
    formulas = ["=1+1", "+1", "-2+3", " =x", "\tx", "-1e1+A1", "-A1", "＝1"]
    harmless = ["-5", "-1.250,50", "-.5", "-1e-3", "-5%", "-", "a=b"]
    content = written(file_format, [Column("@name")], [[text] for text in formulas + harmless])
    assert [row[0] for row in from_csv(content)] == ["'@name", *(f"'{text}" for text in formulas), *harmless]
    assert content.startswith(codecs.BOM_UTF8) == (file_format == "safe-csv")


@pytest.mark.parametrize("file_format", ["csv", "safe-csv", "exact-csv"])
def test_csv_quotes_every_usual_separator_and_a_lone_empty_cell(file_format):
    content = written(file_format, [Column("a")], [["x;=2"], ["x\t=2"], ["x|=2"], ["x,=2"], [None], ["x y"]])
    assert content.splitlines()[1:] == [b'"x;=2"', b'"x\t=2"', b'"x|=2"', b'"x,=2"', b'""', b"x y"]


def test_a_value_that_fits_no_typed_column_is_kept_beside_it():
    out = io.BytesIO()
    notices = WRITERS["parquet"].write(out, STRAYS, STRAY_ROWS)
    assert from_parquet(out.getvalue()).to_pydict() == {
        "price": [9.5, None, None],
        "price_text_2": [None, "on request", None],
        "year": [None, 1999, None],
        "year_text": [str(2**70), None, "007"],
        "price_text": ["x", "y", None],
    }
    assert "on request" in notices[0]
    assert "2 of its values" in notices[1]
    assert from_sqlite(written("sqlite", STRAYS, STRAY_ROWS), "SELECT year_text FROM t")[2] == ("007",)


def test_digits_that_a_float_drops_are_kept():
    columns, long = [Column("n", ColumnType.NUMBER)], Decimal("0.12345678901234567891")
    assert from_parquet(written("parquet", columns, [[long]])).to_pylist() == [
        {"n": float(long), "n_text": str(long)}
    ]
    assert from_xlsx(written("xlsx", columns, [[long]]))[1][0].value == str(long)


@pytest.mark.parametrize(
    ("columns", "rows", "complaint"),
    [
        ([Column("a")], [["x" * 32_768]], "32,767 characters in a cell"),
        ([Column("a")], [["🚗" * 16_384]], "32,767 characters in a cell"),
        ([Column("a")] * 16_385, [], "16,384 columns"),
        ([Column("a")], [["x"]] * 4, "at most 3 rows"),
    ],
)
def test_what_excel_cannot_hold_is_refused(monkeypatch, columns, rows, complaint):
    monkeypatch.setattr(xlsx, "_MOST_ROWS", 3)
    out = io.BytesIO()
    with pytest.raises(LabelwrightError, match=complaint):
        WRITERS["xlsx"].write(out, columns, rows)
    assert not out.getvalue()


@pytest.mark.parametrize(("name", "complaint"), [("é" * 32, "63 bytes"), ("xmin", "for itself")])
def test_a_name_that_postgres_cannot_take_is_refused(name, complaint):
    with pytest.raises(LabelwrightError, match=complaint):
        written("sql", [Column(name)], [])


def test_table_names():
    titles = ["Used cars (2024)", "2024", "sqlite_master", "?", "Imóveis"]
    assert [*map(table_name, titles)] == [
        "used_cars_2024",
        "table_2024",
        "table_sqlite_master",
        "data",
        "imóveis",
    ]


@pytest.mark.parametrize("file_format", WRITERS)
def test_a_failed_write_keeps_its_cause(file_format):
    class Full:
        def write(self, content):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space") as raised:
        WRITERS[file_format].write(Full(), TYPED, TYPED_ROWS)
    assert raised.value.errno == errno.ENOSPC


def _by_driver(url, script):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(script)


def _by_psql(url, script):
    if not shutil.which("psql"):
        pytest.skip("psql is not on the PATH.")
    subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", url], input=script, check=True)


@pytest.mark.services
@pytest.mark.parametrize("load", [_by_driver, _by_psql])
def test_the_script_loads_into_postgres_and_replaces_nothing(postgres_url, load):
    tables = {
        "typed": (TYPED, TYPED_ROWS),
        "order": (TRAPS, TRAP_ROWS),
        "awkward": ([Column('a "b"; :c\n')], [[text] for text in AWKWARD]),
        "empty": (TYPED, []),
    }
    load(postgres_url, b"".join(written("sql", *table, name) for name, table in tables.items()))
    load(postgres_url, written("sql", STRAYS, STRAY_ROWS, "strays"))
    with pytest.raises((psycopg.errors.DuplicateTable, subprocess.CalledProcessError)):
        load(postgres_url, written("sql", TYPED, TYPED_ROWS, "typed"))

    with psycopg.connect(postgres_url) as connection:
        for name, (columns, rows) in tables.items():
            result = connection.execute(f'SELECT * FROM "{name}"')
            assert [each.name for each in result.description] == [column.name for column in columns]
            assert [list(row) for row in result] == rows
        kinds = [each.type_display for each in connection.execute("SELECT * FROM typed").description]
        assert kinds == ["text", "int8", "numeric", "bool", "date"]
        assert connection.execute("SELECT price, price_text_2 FROM strays").fetchall()[:2] == [
            (Decimal("9.5"), None),
            (None, "on request"),
        ]
