import gzip
import io
import subprocess
import sys
from itertools import chain, repeat

import pytest
from django.utils import translation

from labelwright.environment import BadSetting
from labelwright.files import limits
from labelwright.files.tables import TableOptions, read_table
from tests.files.workbooks import ods, raw_xlsx, xlsx, zipped

MB = 1024 * 1024
# The command, in a process that may have 1 GB of memory and 30 seconds of processor time.
CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from labelwright.__main__ import main
main()
"""


def count_rows(content, **options):
    return sum(1 for _ in read_table(io.BytesIO(content), options=TableOptions(**options)).rows())


def as_csv(rows):
    return "\n".join(map(",".join, rows)).encode()


def as_html(rows):
    return ("<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows)).encode()


@pytest.mark.parametrize(
    "save",
    [as_csv, as_html, lambda rows: str(rows).replace("'", '"').encode(), lambda rows: xlsx({"S": rows})],
    ids=["csv", "html", "json", "xlsx"],
)
@pytest.mark.parametrize(
    ("limit", "rows_of"),
    [
        (limits.ROWS, lambda size: [["a", "b"]] * size),
        (limits.COLUMNS, lambda size: [["a"] * size] * 2),
        (limits.CELL_LENGTH, lambda size: [["a", "b" * size]] * 2),
    ],
    ids=["rows", "columns", "cell"],
)
def test_a_limit_is_exact_and_is_a_setting(limit, rows_of, save, monkeypatch):
    monkeypatch.setenv(limit.setting, "5")
    assert count_rows(save(rows_of(5))) == len(rows_of(5))
    with pytest.raises(limits.OverLimit, match=f"than 5 .*{limit.setting}"):
        count_rows(save(rows_of(6)))


def test_a_header_does_not_count_as_a_row(monkeypatch):
    monkeypatch.setenv(limits.ROWS.setting, "2")
    assert count_rows(b"make,year\nFord,1\nFiat,2\n", first_row="header") == 2


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv(limits.FILE_SIZE.setting, "lots")
    with pytest.raises(BadSetting, match=limits.FILE_SIZE.setting):
        count_rows(b"a")


def test_a_limit_is_written_as_the_language_writes_numbers():
    assert "100,000" in str(limits.CELL_LENGTH.refusal())
    with translation.override("pt-br"):
        assert "100.000" in str(limits.CELL_LENGTH.refusal())


def gzipped(piece, megabytes, start=b""):
    return gzip.compress(start) + gzip.compress(piece * (MB // len(piece))) * megabytes


def declaring_gigabytes(content):
    size = content.rindex(b"PK\x01\x02") + 24
    return content[:size] + (3 * 1024 * MB).to_bytes(4, "little") + content[size + 4 :]


def repeated_ods(rows, columns):
    cell = f'<t:table-cell t:number-columns-repeated="{columns}"><text:p>a</text:p></t:table-cell>'
    return ods({"S": f'<t:table-row t:number-rows-repeated="{rows}">{cell}</t:table-row>'})


ONE = b"<row><c><v>1</v></c></row>"
BOMBS = {
    "gzip of rows": (limits.UNPACKED_SIZE, lambda: gzipped(b"a" * 999 + b",b\n", 5000)),
    "zip": (limits.UNPACKED_SIZE, lambda: declaring_gigabytes(zipped({"a.csv": "a"}))),
    "xlsx": (limits.UNPACKED_SIZE, lambda: declaring_gigabytes(raw_xlsx(ONE.decode()))),
    "one long line": (limits.LINE_LENGTH, lambda: gzipped(b"a", 30)),
    "one long json item": (limits.LINE_LENGTH, lambda: gzipped(b"{},", 30, b'[{"a": [')),
    "csv rows": (limits.ROWS, lambda: b"a\n" * 1_000_001),
    "xlsx rows": (limits.ROWS, lambda: raw_xlsx(chain([b"<w>"], repeat(ONE * 1000, 1001), [b"</w>"]))),
    "ods rows": (limits.ROWS, lambda: repeated_ods(10**9, 2)),
    "ods cells": (limits.UNPACKED_SIZE, lambda: repeated_ods(10**6, 1000)),
    "csv columns": (limits.COLUMNS, lambda: b"a," * 4_000_000),
    "far-away cell": (
        limits.COLUMNS,
        lambda: raw_xlsx(ONE.decode() + '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
    ),
    "quoted cell": (limits.CELL_LENGTH, lambda: b'a,b\nc,"' + b"line\n" * 50_000 + b'"\n'),
    "xlsx cell": (limits.CELL_LENGTH, lambda: raw_xlsx(chain([b"<w><row><c><v>"], repeat(b"1" * MB, 30)))),
    "nesting": (limits.JSON_DEPTH, lambda: b"[" * MB),
    "html": (limits.HTML_SIZE, lambda: gzipped(b"<td>a", 30, b"<table>")),
    "zip of millions": (limits.ROWS, lambda: b"PK\x03\x04" + b"PK\x01\x02".ljust(46, b"\0") * 1_100_000),
    "html nesting": (limits.HTML_DEPTH, lambda: b"<html>" + b"<div>" * MB),
}


def assert_refused_when_capped(path, limit, command=("preview",)):
    arguments = [sys.executable, "-c", CAPPED, *command, path]
    result = subprocess.run(
        arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    assert limit.setting in result.stderr


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces RLIMIT_AS.")


@on_linux
@pytest.mark.parametrize("name", BOMBS)
def test_past_a_default_limit_the_refusal_needs_under_1_gb(name, tmp_path):
    limit, make = BOMBS[name]
    (tmp_path / "bomb").write_bytes(make())
    assert_refused_when_capped(tmp_path / "bomb", limit)


# `map` keeps every record, and a million of these would take more than 1 GB.
WIDE = b",".join([b"10"] * 12)


@on_linux
@pytest.mark.parametrize(
    ("command", "limit", "make"),
    [
        ("map", limits.ROWS, lambda: (WIDE + b"\n") * 1_000_002),
        ("map", limits.ROWS, lambda: (b"[%s]\n" % WIDE) * 1_000_002),
        ("map", limits.HTML_SIZE, BOMBS["html"][1]),
        ("map", limits.CELL_LENGTH, lambda: b'{"a": "%s"}' % (b"a" * 100_001)),
        ("tag", limits.ROWS, lambda: b'{"text": "Sofa"}\n' * 1_000_002),
        ("tag", limits.UNPACKED_SIZE, BOMBS["zip"][1]),
    ],
    ids=["csv records", "jsonl records", "page", "element", "ads", "zip of ads"],
)
def test_ads_and_records_are_refused_under_1_gb_too(command, limit, make, tmp_path):
    given = tmp_path / "given"
    given.write_text('{"text": "a", "label": [[0, 1, "x"]]}' if command == "tag" else "name,price\n")
    bomb = tmp_path / "bomb"
    bomb.write_bytes(make())
    assert_refused_when_capped(bomb, limit, [command, "--train" if command == "tag" else "--target", given])


@on_linux
def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(5000 * MB)
    assert_refused_when_capped(tmp_path / "huge", limits.FILE_SIZE)
