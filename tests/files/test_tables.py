import gzip
import io
from itertools import islice

import pytest

from labelwright.files.errors import UnreadableFile
from labelwright.files.tables import TableOptions, read_table
from tests.files.workbooks import zipped

CARS = [["Ford", "Ka", "2009"], ["Fiat", "Uno", "1998"], ["Opel", "Astra", "2004"]]
CARS_CSV = "Ford,Ka,2009\nFiat,Uno,1998\nOpel,Astra,2004\n"


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    table = read_table(io.BytesIO(content), options=TableOptions(**options))
    return table, [row.cells for row in table.rows()]


def flagged(table):
    return [problem.line for problem in table.problems]


def test_a_byte_order_mark_is_no_part_of_the_first_cell():
    assert read(b"\xef\xbb\xbf2009\tFord\n2004\tOpel\n")[1] == [["2009", "Ford"], ["2004", "Opel"]]
    assert read(b'\xef\xbb\xbf["2009","Ford"]\n["2004","Opel"]\n')[1] == [["2009", "Ford"], ["2004", "Opel"]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("ascii_rows", [0, 5_000, 40_000])
def test_accents_are_read_however_late_they_come(encoding, ascii_rows):
    table, rows = read(("Opel,1200\n" * ascii_rows + "Citroën,€950\n").encode(encoding))
    assert rows[-1] == ["Citroën", "€950"]
    assert table.encoding.startswith(encoding)
    assert not table.problems


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("02134,NA,0\n00501,None,1\n", [["02134", "NA", "0"], ["00501", "None", "1"]]),
        ('TV,Sony 40",120\nSofa,blue,80\n', [["TV", 'Sony 40"', "120"], ["Sofa", "blue", "80"]]),
        ("Golf;1,6;4500,00\nPolo;1,2;3900,50\n", [["Golf", "1,6", "4500,00"], ["Polo", "1,2", "3900,50"]]),
        ("Roe, Ann;Leeds, UK\nLee, Bo;York, UK\n", [["Roe, Ann", "Leeds, UK"], ["Lee, Bo", "York, UK"]]),
        ('a,"two\r\nlines ""here""",b\r\nc,d,e\r\n', [["a", 'two\r\nlines "here"', "b"], ["c", "d", "e"]]),
        ('"40"" \rwide",1\n"a\\""\nb",2\n', [['40" \rwide', "1"], ['a\\"\nb', "2"]]),
        ('Ka, "Leeds, UK", 1\nUno, York, 2\n', [["Ka", "Leeds, UK", "1"], ["Uno", "York", "2"]]),
        ('"Weird Al" Yankovic,"Eat It"\nYes,Drama\n', [['"Weird Al" Yankovic', "Eat It"], ["Yes", "Drama"]]),
        ('"Sony 40\\" TV",1\nSofa,2\n', [['Sony 40" TV', "1"], ["Sofa", "2"]]),
        ('"C:\\temp\\",1\nSofa,2\n', [["C:\\temp\\", "1"], ["Sofa", "2"]]),
        ('="02134",a\n="00501",b\n', [["02134", "a"], ["00501", "b"]]),
        ("1,'sofa, blue',80\n2,'desk',45\n3,lamp,12\n",
         [["1", "sofa, blue", "80"], ["2", "desk", "45"], ["3", "lamp", "12"]]),
        ("'a';'it''s'\n'c';'d'\n", [["a", "it's"], ["c", "d"]]),
        ("'Heroes',1977\nLow,1977\nLodger,1979\n",
         [["'Heroes'", "1977"], ["Low", "1977"], ["Lodger", "1979"]]),
        ('"1","40\\", black"\n"2","C:\\temp"\n', [["1", '40", black'], ["2", "C:\\temp"]]),
        ("1,sofa\\, blue,80\n2,desk,45\n", [["1", "sofa, blue", "80"], ["2", "desk", "45"]]),
        ('a,"1;2;3;4;5"\nb,"6;7;8;9;0"\n', [["a", "1;2;3;4;5"], ["b", "6;7;8;9;0"]]),
        ("Austen, Jane\t1775\nEliot, George\t1819\n", [["Austen, Jane", "1775"], ["Eliot, George", "1819"]]),
        ("Ford  Ka     900\nFiat       1,700\n      Uno     12\n",
         [["Ford", "Ka", "900"], ["Fiat", "", "1,700"], ["", "Uno", "12"]]),
        ("Volkswagen Golf  1\nFiat       Uno   2\nOpel             3\nSeat       Leon  4\n",
         [["Volkswagen", "Golf", "1"], ["Fiat", "Uno", "2"], ["Opel", "", "3"], ["Seat", "Leon", "4"]]),
        ("a\u2028b,c\x0cd\ne,f\n", [["a\u2028b", "c\x0cd"], ["e", "f"]]),
        ("[SOLD] Ka,1\n[NEW] Uno,2\n", [["[SOLD] Ka", "1"], ["[NEW] Uno", "2"]]),
        ("<5,few\n>9,many\n", [["<5", "few"], [">9", "many"]]),
    ],
)  # fmt: skip
def test_cells_are_what_their_writer_meant(content, expected):
    table, rows = read(content)
    assert rows == expected
    assert not table.problems
    assert not table.doubts


@pytest.mark.parametrize(
    "content",
    [
        *(CARS_CSV.replace(",", separator) for separator in ["\t", ";", "|", ", ", "   "]),
        *(CARS_CSV.replace("\n", end) for end in ["\r\n", "\r", "\r\r\n", "\n\n", "\n,,\n"]),
        *(CARS_CSV.encode(encoding) for encoding in ["utf-16-le", "utf-16-be", "utf-32", "utf-32-be"]),
        "sep=^\n" + CARS_CSV.replace(",", "^"),
        CARS_CSV + "\x1a",
        f"```csv\n{CARS_CSV}```\n",
        "Used cars\n" + CARS_CSV,
        "".join(f"Note {number}\n" for number in range(40)) + CARS_CSV,
        "Account,123\nOwner,Ann Lee\n" * 8 + "make,model,year\n" + CARS_CSV,
        "make,model,year\n" + CARS_CSV.replace("Opel", "make,model,year\nOpel"),
        CARS_CSV + "\nSource: our own count\n",
        "<style>.key {display: none}</style><table>"
        + "".join("<tr><td><i hidden>0</i><b class=key>1</b>" + "<td>".join(row) for row in CARS),
        'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="B"\n\n--B\nContent-Type: text/html\n'
        "Content-Transfer-Encoding: quoted-printable\n\n<table border=3D1>"
        + "".join("<tr><td>=\n" + "<td>".join(row) for row in CARS)
        + "\n--B--\n",
        "Used cars in stock,,\n" + CARS_CSV,
        "Used cars\nLeeds, 2024\n\n" + CARS_CSV,
        "# Exported: today\n# By: a script\n" + CARS_CSV,
        gzip.compress(CARS_CSV.encode("utf-16")),
        zipped({"cars.csv": CARS_CSV, "__MACOSX/._cars.csv": "x"}),
        "| Ford | Ka | 2009 |\n|---|:--|--:|\n| Fiat | Uno | 1998 |\n| Opel | Astra | 2004 |\n",
        '[["Ford","Ka",2009],\n["Fiat","Uno",1998],\n["Opel","Astra",2004]]',
        "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in CARS),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert read(content)[1] == CARS


@pytest.mark.parametrize(
    "values",
    [
        ["New York", "São Paulo", "Leeds"],
        ["Leeds, UK", "Paris, France", "Porto, Portugal"],
        ["Emma", "Dune", "I, Robot", "Persuasion", "Eats, Shoots, Leaves"],
        ["Jan 5, 2020", "March 17, 2021"],
        ["R$ 4,50", "R$ 1.250,00"],
        ["1,250", "980", "12,400"],
        ["27,398", "n/a", "2,994,667"],
        ["1,768 ft (539 m)", "2,100 ft (640 m)"],
        ["4500,00", "3900,50"],
        ["Tom &amp; Jerry", "Rock &amp; Roll"],
    ],
)
def test_one_column_stays_one_column(values):
    assert read("\n".join(values))[1] == [[value] for value in values]


def test_a_doubtful_separator_is_told_and_can_be_chosen():
    doubt = read("Leeds, UK\nParis, France\n")[0].doubts["separator"]
    assert (list(dict(doubt.choices)), str(doubt)) == (["none", "comma"], doubt.message)
    assert read("1,6\n1,2\n")[0].doubts
    table, _ = read("Alien,Horror;SciFi,1979\nHeat,Crime;Drama,1995")
    assert (table.separator, bool(table.doubts)) == ("comma", True)
    table, rows = read("1,6\n1,2\n", separator="none")
    assert (rows, bool(table.doubts)) == ([["1,6"], ["1,2"]], False)
    assert read("a:b\nc:d\n", separator=":")[1] == [["a", "b"], ["c", "d"]]


def test_a_long_row_is_kept_and_flagged():
    table, rows = read("Volkswagen,Golf,2009\nFiat,Uno,1998\nOpel,Ami,2004\nFord,Ka,2009,red\n")
    assert (len(rows), rows[3][3], table.width) == (4, "red", 4)
    assert flagged(table) == [4]
    assert (table.header, table.doubts) == (None, {})


@pytest.mark.parametrize("later", ["Sofa,blue,80", 'Sofa,"blue",80'])
def test_an_unclosed_quote_swallows_nothing(later):
    table, rows = read(f'TV,"Sony 40 inch,120\n{later}\n')
    assert rows == [["TV", '"Sony 40 inch', "120"], ["Sofa", "blue", "80"]]
    assert [str(problem)[:31] for problem in table.problems] == ["line 1: A quote is never closed"]


def test_two_stray_quotes_that_join_whole_rows_are_pointed_out():
    table, rows = read('TV,"Sony 40,120\nSofa,blue,80\nTV,LG 32",90\nDesk,oak,50\n')
    assert len(rows) == 2
    assert flagged(table) == [1]


def test_quotes_that_were_not_doubled_are_kept_and_flagged():
    table, rows = read('"The "Best" of, live",1\nSofa,2\n')
    assert rows[0] == ['The "Best" of, live', "1"]
    assert flagged(table) == [1]


def test_every_row_is_accounted_for_at_each_reading():
    table = read_table(io.BytesIO(b'Stock\n\na,"x\ny",1\n\n\nb,z,2\nc,w,3\n'))
    for _ in range(2):
        assert [row.line for row in table.rows()] == [3, 7, 8]
        assert (table.rows_read, table.rows_kept, table.rows_set_aside) == (7, 3, 4)
        assert flagged(table) == [1, 2, 5]


def test_a_first_row_with_gaps_is_not_a_title():
    assert read("Seat,,\n" + CARS_CSV)[1][0] == ["Seat", "", ""]


def test_the_start_line_overrides_the_guess_about_titles():
    assert read("Used cars\n" + CARS_CSV, start_line="1")[1][0] == ["Used cars"]
    assert read(CARS_CSV, start_line="2")[1] == CARS[1:]


def test_a_header_is_read_as_one_unless_asked_otherwise():
    content = "Used cars\n\nmake,model,year\n" + CARS_CSV
    table, rows = read(content)
    assert (table.header, rows, table.doubts) == (["make", "model", "year"], CARS, {})
    table, rows = read(content, first_row="data")
    assert (table.header, len(rows)) == (None, 4)
    table, rows = read(content, first_row="header")
    assert (table.header, rows) == (["make", "model", "year"], CARS)
    table, rows = read(content, first_row="skip")
    assert (table.header, rows, flagged(table)) == (None, CARS, [1, 2, 3])


@pytest.mark.parametrize(
    ("content", "line", "word"),
    [
        (CARS_CSV.replace("\n", ",\n"), 1, "empty last column"),
        ("Cities\n\nLeeds\nYork\nPorto\n", 1, "may be a title"),
    ],
)
def test_what_may_not_be_data_is_kept_and_pointed_out(content, line, word):
    table, rows = read(content)
    assert len(rows) == len(content.split())
    assert [problem.line for problem in table.problems if word in problem.message] == [line]


def test_a_row_that_only_resembles_totals_or_units_is_not_pointed_out():
    assert not read("Shell,oil,1907\nBP,oil,n/a\nTotal,oil,1924\nEni,gas,1953\n")[0].problems


def test_json_lines_are_told_however_long_the_first():
    row = ["a" * 90_000] * 4
    assert read((str(row).replace("'", '"') + "\n") * 2)[1] == [row, row]


def test_problems_are_capped_but_counted():
    table, _ = read("a,b\n" * 300 + "a,b,c\n" * 250)
    assert (len(flagged(table)), table.problems.total, table.problems.unlisted) == (100, 250, 150)


def test_a_preview_reads_only_the_start():
    stream = io.BytesIO(CARS_CSV.encode() * 200_000)
    assert len(list(islice(read_table(stream).rows(), 20))) == 20
    assert stream.tell() < 1_000_000


@pytest.mark.parametrize(
    "content",
    [
        '[{"make": "Ford", "price": 1.50}, {"price": 20, "make": "Fiat"}]',
        '{"make": "Ford", "price": 1.50}\n{"make": "Fiat", "price": 20}',
        '{"count": 2, "data": [{"make": "Ford", "price": 1.50}, {"make": "Fiat", "price": 20}]}',
        '{"make": ["Ford", "Fiat"], "price": [1.50, 20]}',
        '{"make": {"0": "Ford", "1": "Fiat"}, "price": {"0": 1.50, "1": 20}}',
        '{"columns": ["make", "price"], "data": [["Ford", 1.50], ["Fiat", 20]]}',
    ],
)
def test_json_keys_are_the_header(content):
    table, rows = read(content)
    assert (table.header, rows) == (["make", "price"], [["Ford", "1.50"], ["Fiat", "20"]])


def test_json_keys_that_come_late_or_nested_are_kept():
    table, rows = read('{"a": null, "z": 1}\n' * 300 + '{"b": {"c": true}, "d": [1.0, "é"]}\n[1]\n')
    assert (table.header, table.width) == (["a", "z", "b.c", "d"], 4)
    assert rows[-1] == ["", "", "true", '[1.0, "é"]']
    assert table.problems.rejected == 1


def test_rows_wrapped_in_a_large_object_are_streamed(monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_MAX_LINE_CHARACTERS", "1000")
    rows = ",".join(['{"a": 1}'] * 70_000)
    table, cells = read(f'{{"meta": {{"tags": ["x"]}}, "none": [], "data": [{rows}], "end": 1}}')
    assert (table.header, len(cells), table.problems.total) == (["a"], 70_000, 1)


def test_html_gives_its_largest_table_as_a_browser_shows_it():
    page = """<html><table><tr><td>Menu</table><table><caption>Albums</caption>
      <tr><th>Artist<th>Album<th>Year
      <tr><td rowspan=2>Miles <b>D</b>avis<td>Kind of<br>Blue<script>x()</script><td> 1959
      <tr><td colspan=2>Bags&#39; &amp; Co</table>"""
    table, rows = read(page)
    assert rows == [["Miles Davis", "Kind of Blue", "1959"], ["Miles Davis", "Bags' & Co", ""]]
    assert (table.sheet, table.header, table.doubts) == ("2: Albums", ["Artist", "Album", "Year"], {})
    assert read(page, sheet="1")[1] == [["Menu"]]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"", {}, "empty"),
        (",,\n,,\n", {}, "empty"),
        ("[]", {}, "empty"),
        ("<html><p>Hello", {}, "no table"),
        ('<?xml version="1.0"?><cars/>', {}, "XML"),
        ('<?xml version="1.0"?><office:document><table:table/></office:document>', {}, "XML"),
        (zipped({"word/document.xml": "x"}), {}, "Word"),
        (zipped({"a.csv": "a", "b.csv": "b"}), {}, "ZIP archive"),
        (CARS_CSV, {"separator": "commas"}, "separator"),
        (CARS_CSV, {"first_row": "title"}, "first row"),
        (CARS_CSV, {"start_line": "x"}, "start line"),
        (CARS_CSV, {"start_line": "9"}, "no rows from line 9"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(content, options, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content, **options)


def test_a_quoted_cell_may_span_the_chunks_in_which_a_file_is_read():
    table, rows = read('a,"two\nlines\nmore",1\n' * 30_000)
    assert (rows, table.problems.total) == ([["a", "two\nlines\nmore", "1"]] * 30_000, 0)
