import csv
import gzip
import io
import json
from contextlib import suppress
from pathlib import Path

import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from labelwright.files.errors import UnreadableFile
from labelwright.files.tables import TableOptions, read_table
from tests.files.workbooks import ods, raw_xlsx, xlsx

CHARACTERS = st.sampled_from(list(',;\t|"\\\r\n =a1é')) | st.characters(min_codepoint=32, codec="utf-8")
CELLS = st.text(CHARACTERS, max_size=8).filter(lambda cell: "\ufeff" not in cell)
TABLES = st.integers(1, 4).flatmap(
    lambda width: st.lists(
        st.lists(CELLS, min_size=width, max_size=width).filter(lambda row: row[0].strip()),
        min_size=1,
        max_size=6,
    )
)
SAMPLES = [
    b'Title\n\na,"b\nc",1\nd,e,2\n',
    "a\tb\nc\td\n".encode("utf-16"),
    gzip.compress(b"a;b\nc;d\n", mtime=0),
    b'{"a": [1, {"b": "\\ud83d"}]}\n{"a": 2}\n',
    b'{"data": [["a", 1], ["b", 2]]}',
    b"<table><tr><td rowspan=2>a<td colspan=2>b<tr><td>c</table>",
    xlsx({"S": [["a", 1], ["b", 2.5]]}),
    Path(__file__).with_name("albums.xls").read_bytes(),
]
AS_IT_IS = {"start_line": "1", "first_row": "data", "totals": "keep"}
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), st.binary(max_size=4)), max_size=4)


def cells_of(content, **options):
    return [row.cells for row in read_table(io.BytesIO(content), options=TableOptions(**options)).rows()]


def edited(content, edits):
    for share, removed, added in edits:
        place = int(share * len(content))
        content = content[:place] + added + content[place + removed :]
    return content


def assert_storable_or_refused(content):
    with suppress(UnreadableFile):
        assert b"\0" not in "".join(cell for row in cells_of(content) for cell in row).encode()


@settings(max_examples=300)
@given(st.binary(max_size=60) | st.builds(edited, st.sampled_from(SAMPLES), EDITS))
def test_no_bytes_crash_the_reader(content):
    assert_storable_or_refused(content)


@given(EDITS)
def test_no_edit_inside_a_workbook_crashes_the_reader(edits):
    row = b'<w><row r="1"><c r="B1" t="s"><v>0</v></c><c s="1"><f>A1</f><v>1.5</v></c></row></w>'
    assert_storable_or_refused(raw_xlsx(edited(row, edits), "<si><t>a</t></si>"))
    row = b'<t:table-row><t:table-cell office:value-type="float" office:value="1"/></t:table-row>'
    assert_storable_or_refused(ods({"S": edited(row, edits).decode("latin-1")}))


@settings(max_examples=150)
@given(TABLES, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.booleans())
def test_what_the_csv_module_writes_reads_back(rows, separator, encoding, quote_all):
    out = io.StringIO()
    rows = [["first"] * len(rows[0]), *rows]
    csv.writer(out, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(
        rows
    )
    assert cells_of(out.getvalue().encode(encoding), separator=separator, **AS_IT_IS) == rows


@given(TABLES, st.sampled_from([None, 1]))
def test_json_reads_back(rows, indent):
    assert cells_of(json.dumps(rows, indent=indent).encode(), **AS_IT_IS) == rows


@given(TABLES)
def test_xlsx_reads_back(rows):
    out = io.BytesIO()
    rows = [*rows, ["last"] * len(rows[0])]
    with xlsxwriter.Workbook(out, {"in_memory": True, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    assert cells_of(out.getvalue(), **AS_IT_IS) == rows
