"""Where a file shows what is right, that is done. Where it does not, the reader has a question."""

import io
import subprocess
import sys

import pytest

from labelwright.files.errors import UnreadableFile
from labelwright.files.records import read_records
from labelwright.files.schemas import read_target
from labelwright.files.tables import read_table
from labelwright.values.types import NumberText
from tests.files.test_tables import CARS, CARS_CSV, read
from tests.files.workbooks import ods, raw_xlsx, xlsx

BOOKS = "Dracula,Bram Stoker,$12.50\nUlysses,James Joyce,$11.00\nKim,Rudyard Kipling,$4.00\n"


@pytest.mark.parametrize(
    ("top", "body", "header"),
    [
        ("Title,Author", "Emma,Jane Austen\nKim,Kipling", ["Title", "Author"]),
        ("title,author,", "Emma,Austen,\nKim,Kipling,", ["title", "author"]),
        ("Título;Editora", "Iracema;Ática", ["Título", "Editora"]),
        ("title,note,note", BOOKS, ["title", "note", "note"]),
        ("Opus,Penman,Price", BOOKS, ["Opus", "Penman", "Price"]),
        ("Kind,Mass,Girth", "Oak,4,5\nElm,6,7", ["Kind", "Mass", "Girth"]),
        ("Country,2019,2020", "Peru,4.5,5\nChad,6,7", ["Country", "2019", "2020"]),
        (",name,age", "0,Ann,31\n1,Bob,44", ["", "name", "age"]),
        ("make,model,price\n-,-,$", CARS_CSV, ["make", "model", "price ($)"]),
        ("Title,Price,\n,Net,Gross", "Oak,10,12\nElm,20,24", ["Title", "Price Net", "Price Gross"]),
        (
            "Stock list\n\n,Price,\nTitle,Net,Gross",
            "Oak,10,12\nElm,20,24",
            ["Title", "Price Net", "Price Gross"],
        ),
    ],
)
def test_a_clear_header_is_read_as_one(top, body, header):
    table, rows = read(f"{top}\n{body}")
    assert (table.header, len(rows), table.doubts) == (header, len(body.splitlines()), {})


@pytest.mark.parametrize(
    "first",
    ["Emma,Jane Austen,free", "Emma,Jane Austen,Sold out", "Emma,Jane Austen,n/a", "Time,Sarah Price,$3"],
)
def test_a_first_record_stays_a_record(first):
    table, rows = read(f"{first}\n{BOOKS}")
    assert (table.header, rows[0], table.doubts) == (None, first.split(","), {})


def test_a_first_row_that_could_be_either_is_a_question():
    content = "Emma,Jane Austen,haggle\n" + BOOKS
    table, rows = read(content)
    assert (list(dict(table.doubts["first_row"].choices)), len(rows)) == (["data", "header"], 4)
    assert not read(content, first_row="data")[0].doubts
    assert "first_row" in read("Time,Pink Floyd\nHelp,The Beatles\n")[0].doubts


@pytest.mark.parametrize("repeats", [1, 100])
@pytest.mark.parametrize(
    "last", ["Total,,{}", "Grand total,3,{}", ",TOTAL,{}", "Total,1,{}\nMade by a script"]
)
def test_totals_are_set_aside_and_listed_and_can_be_taken_back(last, repeats):
    content = CARS_CSV * repeats + last.format(6011 * repeats)
    table, rows = read(content)
    assert (rows, table.doubts) == (CARS * repeats, {})
    assert "Set aside as totals" in next(iter(table.problems)).message
    assert len(read(content, totals="keep")[1]) == table.rows_read == len(content.splitlines())


@pytest.mark.parametrize("end", [",,6011", "Total,all makes,6011", "Total,,6011\nAverage,,2004"])
def test_other_summaries_are_set_aside(end):
    assert read(CARS_CSV + end)[1] == CARS


def test_each_subtotal_is_set_aside():
    assert read((CARS_CSV + "Total cars,,6011\n") * 2)[1] == CARS * 2


def test_a_firm_named_total_is_kept_or_asked_about():
    table, rows = read("Shell,1907\nTotal,1924\nEni,1953\n")
    assert (len(rows), table.doubts) == (3, {})
    content = "Shell,1907\nEni,1953\nTotal,1924\n"
    assert list(dict(read(content)[0].doubts["totals"].choices)) == ["keep", "skip"]
    assert len(read(content, totals="skip")[1]) == 2


FIRMS = "Shell,10,50\nEni,5,51\n"


@pytest.mark.parametrize(
    "rest",
    [
        "Total Wine,12,101\nRepsol,3,8\n",
        "Total,12,101\n",
        ",12,101\n",
        "\nRoyal Dutch,,\n",
        "Repsol,,8\nTotal,,7\n",
        "Subtotal,15,101\nMedia Markt,4,9\n",
    ],
)
def test_a_row_that_may_be_data_is_a_question(rest):
    table, rows = read(FIRMS + rest)
    assert (list(table.doubts), len(rows)) == (["totals"], len(read(FIRMS + rest, totals="skip")[1]) + 1)
    assert not read(FIRMS + rest, totals="keep")[0].doubts


@pytest.mark.parametrize(
    "rest", ["Total,200,101\n", "Total,,101\nRepsol,3,8\n", "Total,9,9\nRepsol,3,8\n", "\nRoyal Dutch,,\n"]
)
def test_far_down_a_row_that_may_be_data_is_kept(rest):
    table, rows = read(FIRMS * 150 + rest)
    assert rows == [line.split(",") for line in (FIRMS * 150 + rest).splitlines() if line]
    assert (table.rows_kept, list(table.rows())[-1].cells) == (len(rows), rows[-1])


@pytest.mark.parametrize(
    ("label", "repeats"), [("Total", 1), ("Total", 150), ("North total", 60), ("Subtotal", 150)]
)
def test_subtotals_with_a_mean_are_set_aside_however_far_down(label, repeats):
    table, rows = read((FIRMS * repeats + f"{label},{15 * repeats},50.5\n") * 3)
    assert (len(rows), table.rows_set_aside, table.problems.total, table.doubts) == (6 * repeats, 3, 3, {})


@pytest.mark.parametrize("repeats", [1, 150])
@pytest.mark.parametrize(
    "note", ["Source: the census", "* An estimate", "Made on 2024-01-31", "All in tons of oil"]
)
def test_a_clear_note_is_set_aside(note, repeats):
    table, rows = read(f"{FIRMS * repeats}\n{note},,\n")
    assert (len(rows), table.doubts) == (2 * repeats, {})


def test_a_broken_line_is_given_once_though_the_table_is_added_up():
    content = '["Eni", 5]\n' * 250 + "[broken\n" + '["Total", 1250]\n["Shell", 1]\n'
    table = read_table(io.BytesIO(content.encode()), "a.jsonl")
    assert [item.line for item in table.items()] == [*range(1, 252), 253]


def test_a_second_sheet_or_table_is_a_question():
    book = xlsx({"North": CARS, "South": CARS[1:], "About": [["Made by hand"]]})
    assert list(dict(read(book)[0].doubts["sheet"].choices)) == ["North", "South"]
    table, rows = read(book, sheet="South")
    assert (rows, table.doubts) == (CARS[1:], {})
    assert "sheet" in read("<table><tr><td>a<td>1<tr><td>b<td>2</table>" * 2)[0].doubts


def test_a_cell_given_both_inline_and_as_a_value_is_read_once():
    assert read(raw_xlsx('<row><c t="inlineStr"><v>Sofa</v><is><t>Sofa</t></is></c></row>'))[1] == [["Sofa"]]


def parquet():
    import pyarrow
    import pyarrow.parquet

    out = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"a": ["1.250"], "b": [1.125], "c": [7]}), out)
    return out.getvalue()


ODS_ROW = "<t:table-cell><text:p>1.250</text:p></t:table-cell>" + "".join(
    f'<t:table-cell office:value-type="float" office:value="{number}"/>' for number in (1.125, 7)
)


@pytest.mark.parametrize(
    "make",
    [
        parquet,
        lambda: xlsx({"S": [["1.250", 1.125, 7]]}),
        lambda: ods({"S": f"<t:table-row>{ODS_ROW}</t:table-row>"}),
        lambda: '{"a": "1.250", "b": 1.125, "c": 7}\n' * 2,
    ],
    ids=["parquet", "xlsx", "ods", "json"],
)
def test_a_stored_number_stays_a_number(make):
    last = read(make())[1][-1]
    assert (last, list(map(type, last))) == (["1.250", "1.125", "7"], [str, NumberText, NumberText])


def test_a_float_of_32_bits_gains_no_digits():
    import pyarrow
    import pyarrow.parquet

    out = io.BytesIO()
    prices = pyarrow.array([19.99, None, float("nan"), 3, 1e-7], pyarrow.float32())
    pyarrow.parquet.write_table(pyarrow.table({"id": list("abcde"), "price": prices}), out)
    assert [price for _id, price in read(out.getvalue())[1]] == ["19.99", "", "", "3", "0.0000001"]


def test_records_under_their_ids_keep_both_the_id_and_a_field_called_key():
    table, rows = read('{"s1": {"title": "So What", "key": "Dm"}, "s2": {"title": "Naima", "key": "Ab"}}')
    assert (table.header, rows[0]) == (["key_", "title", "key"], ["s1", "So What", "Dm"])


def test_parquet_names_its_columns_and_a_damaged_file_is_refused():
    assert read(parquet())[0].header == ["a", "b", "c"]
    with pytest.raises(UnreadableFile, match="damaged"):
        read(parquet()[:-20])


@pytest.mark.parametrize("name", ["label", "map"])
def test_a_command_with_an_open_question_writes_nothing(name, tmp_path):
    (tmp_path / "good.csv").write_text(BOOKS)
    (tmp_path / "open.csv").write_text("Emma,Jane Austen,haggle\n" + BOOKS)
    (tmp_path / "t.sql").write_text("CREATE TABLE t (title text, author text, price numeric);")
    flags = ["--model", "none"] if name == "label" else ["--target", "t.sql", "--no-embeddings"]
    arguments = [sys.executable, "-m", "labelwright", name, "good.csv", "open.csv", "--format=jsonl", *flags]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert "--first-row data or --first-row header" in done.stderr


def test_a_question_about_the_target_has_its_own_flag(tmp_path):
    (tmp_path / "a.csv").write_text(BOOKS)
    sheets = {"Cars": [["make", "model", "year"], *CARS], "Books": [["title", "price"], ["Emma", 8]]}
    (tmp_path / "t.xlsx").write_bytes(xlsx(sheets))
    arguments = [sys.executable, "-m", "labelwright", "map", "a.csv", "--target=t.xlsx", "--no-embeddings"]
    asked, answered = (
        subprocess.run([*arguments, *flags], cwd=tmp_path, capture_output=True, text=True, check=False)
        for flags in ([], ["--target-sheet=Books"])
    )
    assert (asked.returncode, "--target-sheet Cars or --target-sheet Books" in asked.stderr) == (2, True)
    assert "title,price" in answered.stdout.splitlines()[0]


UNCLEAR = [["Emma", "Jane Austen", "haggle"], *(line.split(",") for line in BOOKS.splitlines())]
PAGE = "<ul>" + "<li><p>3</p><h2>\nCafé\n</h2></li><li><p>4</p><h2>Tea</h2></li>" + "</ul>"


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("\n".join(map(",".join, UNCLEAR)).encode(), "first_row"),
        (xlsx({"Cars": CARS, "Books": UNCLEAR}), "first_row"),
        (PAGE.encode("cp850"), "encoding"),
    ],
    ids=["csv", "second sheet", "page"],
)
def test_a_question_comes_before_any_record(content, option):
    assert next(read_records(io.BytesIO(content), "shop")).doubt.option == option


def test_a_target_asks_even_if_only_its_first_row_is_read():
    content = xlsx({"Cars": [["make", "model", "year"], *CARS], "Books": UNCLEAR})
    target = read_target(io.BytesIO(content), "t.xlsx", most_rows=1)
    assert ([each.doubt.option for each in target.problems], len(target.rows)) == (["sheet"], 1)


def test_a_schema_asks_for_its_encoding():
    content = "CREATE TABLE t (\nCafé\nint);".encode("cp850")
    assert [each.doubt.option for each in read_target(io.BytesIO(content), "t.sql").problems] == ["encoding"]


def test_a_table_in_a_page_is_read_in_the_encoding_that_the_page_declares():
    page = '<html><meta charset="windows-1250"><table><tr><td>Kraków<td>1<tr><td>Łódź<td>2</table>'
    table, rows = read(page.encode("cp1250"))
    assert (rows, table.doubts) == ([["Kraków", "1"], ["Łódź", "2"]], {})
