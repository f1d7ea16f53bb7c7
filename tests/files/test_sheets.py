import io
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from labelwright.files.errors import UnreadableFile
from labelwright.files.tables import TableOptions, is_workbook, read_table, xlsx_strings
from tests.files.workbooks import ods, raw_xlsx, xlsx, zipped

XLS = Path(__file__).with_name("albums.xls").read_bytes()
ALBUMS = [
    ["Miles Davis", "Kind of Blue", "1959", "1959-08-17", "02134", "TRUE"],
    ["Miles Davis", "Milestones", "1958.5", "1958-09-02", "00501", "FALSE"],
]


def read(content, **options):
    table = read_table(io.BytesIO(content), "named-wrongly.csv", TableOptions(**options))
    return table, [row.cells for row in table.rows()]


def albums_xlsx():
    def change(book):
        book["Albums"].merge_cells("A1:F1")
        book["Albums"].merge_cells("A3:A4")
        book["Albums"]["E3"].number_format = book["Albums"]["E4"].number_format = "00000"

    rows = [
        ["Miles Davis", "Kind of Blue", 1959.0, date(1959, 8, 17), 2134, True],
        [None, "Milestones", 1958.5, date(1958, 9, 2), 501, False],
    ]
    return xlsx({"Notes": [["Read me"]], "Albums": [["Jazz albums"], [], *rows]}, change)


def cell(text="", kind="string", more=""):
    return f'<t:table-cell office:value-type="{kind}" {more}><text:p>{text}</text:p></t:table-cell>'


def ods_row(*cells, repeats=1):
    return f'<t:table-row t:number-rows-repeated="{repeats}">{"".join(cells)}</t:table-row>'


def albums_ods():
    def rest(album, year, day, code, flag):
        return (
            cell(album),
            cell("rounded", "float", f'office:value="{year}"'),
            cell("local", "date", f'office:date-value="{day}"'),
            cell(code, "float", f'office:value="{int(code)}"'),
            cell("local", "boolean", f'office:boolean-value="{flag.lower()}"'),
            '<t:table-cell t:number-columns-repeated="16000"/>',
        )

    rows = [
        ods_row(cell("Jazz albums")),
        ods_row(),
        ods_row(cell("Miles Davis", more='t:number-rows-spanned="2"'), *rest(*ALBUMS[0][1:])),
        ods_row("<t:covered-table-cell/>", *rest(*ALBUMS[1][1:])),
        ods_row("<t:table-cell/>", repeats=1_048_000),
    ]
    return ods({"Notes": ods_row(cell("Read me")), "Albums": "".join(rows)})


@pytest.mark.parametrize(("kind", "make"), [("xlsx", albums_xlsx), ("ods", albums_ods), ("xls", lambda: XLS)])
def test_each_kind_of_workbook_reads_alike(kind, make):
    table, rows = read(make())
    assert rows == ALBUMS == [row.cells for row in table.rows()]
    assert (table.format, table.sheets, table.sheet) == (kind, ["Notes", "Albums"], "Albums")
    assert [problem.line for problem in table.problems] == [1, 1, 2]
    assert (table.doubts, any("Notes" in each.message for each in table.problems)) == ({}, True)
    assert read(make(), sheet="notes")[1] == read(make(), sheet="1")[1] == [["Read me"]]
    assert is_workbook(io.BytesIO(make()))
    with pytest.raises(UnreadableFile, match="'Notes', 'Albums'"):
        read(make(), sheet="Songs")
    with pytest.raises(UnreadableFile, match="damaged"):
        read(make()[: len(make()) // 2])


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.00000125, "0.00E+00", "0.00000125"),
        (9780141439587, "General", "9780141439587"),
        (1250.456, '"R$" #,##0.00;[Red]-"R$" #,##0.00', "1250.456"),
        (3, '0 "days"', "3"),
        (0.075, "0.0%", "7.5%"),
        (1310100, "00000\\-000", "01310-100"),
        (datetime(2024, 1, 31, 9, 30), "m/d/yy h:mm", "2024-01-31 09:30:00"),
        (date(1900, 1, 5), "[$-416]d\\ mmmm\\ yyyy", "1900-01-05"),
        (time(9, 30), "h:mm AM/PM", "09:30:00"),
        (timedelta(hours=26, seconds=5), "[h]:mm:ss", "26:00:05"),
        (1e12, "yyyy-mm-dd", "1000000000000"),
        ("#N/A", "General", "#N/A"),
    ],
)
def test_a_number_keeps_its_value_and_its_meaning(value, number_format, expected):
    content = xlsx({"S": [[value]]}, lambda book: setattr(book["S"]["A1"], "number_format", number_format))
    assert read(content)[1] == [[expected]]


def test_dates_counted_from_1904():
    content = xlsx({"S": [[date(2024, 1, 31)]]}, lambda book: setattr(book, "epoch", CALENDAR_MAC_1904))
    assert read(content)[1] == [["2024-01-31"]]


def test_hidden_and_empty_sheets_are_passed_over():
    sheets = {"Empty": [], "Old": [["x", 1], ["y", 2]], "New": [["a", 1], ["b", 2]]}
    table, _ = read(xlsx(sheets, lambda book: setattr(book["Old"], "sheet_state", "hidden")))
    assert (table.sheet, bool(table.doubts)) == ("New", False)


def test_a_hidden_ods_sheet_is_passed_over():
    rows = ods_row(cell("a"), cell("b"), repeats=2)
    table, _ = read(ods({"Old": rows, "New": rows}, hidden=["Old"]))
    assert (table.sheet, table.doubts) == ("New", {})


def test_an_empty_margin_is_dropped_but_a_late_note_in_it_is_not():
    table, rows = read(xlsx({"S": [[None, "a", 1]] * 250 + [["note", "b"]]}))
    assert (rows[0], rows[-1], table.width) == (["a", "1"], ["b", "", "note"], 3)
    assert [problem.line for problem in table.problems] == [251]


def test_a_formula_with_no_saved_result_is_flagged():
    table, rows = read(xlsx({"S": [["a", "=1+1", "b"]]}))
    assert rows == [["a", "", "b"]]
    assert "formula" in next(iter(table.problems)).message


@pytest.mark.parametrize("memory", [10**8, 100])
def test_strings_in_runs_with_guides_and_escapes(memory, monkeypatch):
    monkeypatch.setattr(xlsx_strings, "_MEMORY", memory)
    strings = (
        "<si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウ</t></rPh></si><si><t>a_x000D_b_x0000_</t></si>"
    )
    row = '<x:row><x:c t="s"><x:v>1</x:v></x:c><c t="s"><v>0</v></c>'
    row += '<c t="inlineStr"><is><t> é</t></is></c></x:row>'
    assert read(raw_xlsx(row, strings))[1] == [["a\rb\ufffd", "東京", " é"]]


def test_ods_text_keeps_its_spaces_and_lines_but_not_its_comments():
    note = "<office:annotation><text:p>Check</text:p></office:annotation>"
    text = '<text:p>a<text:s text:c="2"/><text:span>b</text:span></text:p><text:p>c</text:p>'
    row = ods_row(f'<t:table-cell t:number-columns-repeated="2">{note}{text}</t:table-cell>', repeats=2)
    assert read(ods({"S": row}))[1] == [["a  b\nc"] * 2] * 2


@pytest.mark.parametrize(
    "sheet",
    [
        b'<!DOCTYPE a [<!ENTITY b "c">]><worksheet><row><c t="str"><v>&b;</v></c></row></worksheet>',
        b'<worksheet><row><c t="s"><v>7</v></c></row></worksheet>',
        b'<worksheet><row><c t="s"><v>-1</v></c></row></worksheet>',
        b"<worksheet><row><c><v>seven</v></c></row></worksheet>",
        b"<worksheet><row><c><v>1</v></c></row>",
        b"<a>" * 1000,
    ],
    ids=range(6),
)
def test_a_damaged_sheet_is_refused(sheet):
    with pytest.raises(UnreadableFile, match="damaged"):
        read(raw_xlsx(sheet, "<si><t>a</t></si>"))


def test_a_zip_of_texts_is_no_workbook():
    assert not is_workbook(io.BytesIO(zipped({"a.txt": "Sofa"})))
