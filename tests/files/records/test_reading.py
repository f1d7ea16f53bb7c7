import gzip
import io
import json

import pytest
import xlsxwriter

from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.records import Element, Record, check_labels, read_records, record_as_json
from labelwright.files.tables import TableOptions
from tests.files.workbooks import xlsx

LABELLED = {
    "source": "shop",
    "elements": [
        {"text": "Emma", "label": "title", "path": "/html/body/a"},
        {"text": "In stock", "label": None, "key": "stock"},
    ],
}


def read(content, name="site.txt", **options):
    data = content.encode() if isinstance(content, str) else content
    return list(read_records(io.BytesIO(data), name, **options))


def fields(items):
    return [[(e.key, e.text) for e in item.elements] for item in items if isinstance(item, Record)]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(LABELLED),
        json.dumps([LABELLED], indent=2),
        "\ufeff" + json.dumps(LABELLED) + "\r\n\r\n",
        json.dumps(LABELLED).encode("utf-16"),
        gzip.compress(json.dumps(LABELLED).encode(), mtime=0),
    ],
    ids=["line", "array", "bom", "utf-16", "gzip"],
)
def test_a_labelled_record_reads_back_as_it_was_written(content):
    [record] = read(content)
    assert record.labelled
    assert record_as_json(record) == LABELLED


def test_each_bad_record_is_rejected_in_its_place():
    lines = ['{"elements": ["Emma", 1.50]}', '{"source": "s", "elements": []}', "{broken", "7"]
    lines += ['{"source": "s", "elements": [{"txt": "a"}]}', '{"source": "s", "elements": "a"}', '{"a": " "}']
    first, *bad = read("\n".join(lines), "shop.jsonl")
    assert first == Record("shop", (Element("Emma"), Element("1.50")), 1)
    assert [(problem.line, problem.rejected) for problem in bad] == [(line, True) for line in range(2, 8)]
    assert "record is empty" in bad[0].message


def test_plain_objects_are_flattened():
    content = '[{"name": "Emma", "by": ["A", "B"], "offer": {"price": 8.50, "new": true}, "isbn": null}]'
    assert fields(read(content)) == [
        [("name", "Emma"), ("by", "A"), ("by", "B"), ("offer.price", "8.50"), ("offer.new", "true")]
    ]


def test_an_api_answer_is_unwrapped_with_a_warning():
    warning, *records = read('{"page": 1, "data": {"items": [{"a": "x"}, {"a": "y"}]}}')
    assert "data.items" in warning.message
    assert fields(records) == [[("a", "x")], [("a", "y")]]


def test_lists_filed_under_site_names_are_sites():
    _, *records = read('{"one": [{"a": "x"}], "two": [{"b": "y"}]}')
    assert [record.source for record in records] == ["one", "two"]


def test_a_header_names_the_fields():
    items = read("Title;Price\nEmma;8,99\nKim;\nLord Jim;4,50\n", "barn.csv")
    assert fields(items)[:2] == [[("Title", "Emma"), ("Price", "8,99")], [("Title", "Kim")]]
    assert {item.source for item in items} == {"barn"}


def test_a_table_without_a_header_keeps_its_first_row():
    records = read("Emma,8.99\nKim,4.50\n")
    assert fields(records)[0] == [("column 1", "Emma"), ("column 2", "8.99")]
    assert fields(read("Emma,8.99\nKim,4.50\n", options=TableOptions(first_row="header"))) == [
        [("Emma", "Kim"), ("8.99", "4.50")]
    ]


def test_each_sheet_is_a_site_and_an_empty_one_is_passed_over():
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        for name in ("north", "south"):
            sheet = book.add_worksheet(name)
            for number, row in enumerate([("title", "year"), ("Emma", 1815), ("Kim", 1901)]):
                sheet.write_row(number, 0, row)
        book.add_worksheet("notes")
    records = [item for item in read(out.getvalue(), "shops.xlsx") if isinstance(item, Record)]
    assert [record.source for record in records] == ["shops north"] * 2 + ["shops south"] * 2
    assert fields(records)[0] == [("title", "Emma"), ("year", "1815")]


@pytest.mark.parametrize(("charset", "word"), [("windows-1252", "Brontë"), ("koi8-r", "Гоголь")])
def test_a_page_is_read_in_its_own_encoding(charset, word):
    html = f"<meta charset={charset}><p><b>{word}</b> $8.99<p><b>Kipling</b> $4.50<p><b>Eliot</b> $3.00"
    assert read(html.encode(charset), "a.html")[0].elements[0].text == word


@pytest.mark.parametrize(("content", "message"), [("", "empty"), ("[]", "no records"), ("%PDF-1.4", "PDF")])
def test_files_without_records_are_refused(content, message):
    with pytest.raises(UnreadableFile, match=message):
        read(content, "a.json")


def test_labels_must_be_columns_but_letter_case_is_forgiven():
    record = Record("shop", (Element("Emma", "Title"), Element("New")), 3, labelled=True)
    assert check_labels(record, ["title"]).elements[0].label == "title"
    assert check_labels(record, ["name", "price"]) == Problem(
        3, "The label “Title” is no column of the target, which has name, price.", rejected=True
    )


def warnings(items):
    return [
        (item.line, item.doubt.option if item.doubt else item.message)
        for item in items
        if isinstance(item, Problem)
    ]


def test_units_join_the_header_and_totals_are_set_aside():
    items = read("name,weight\n,kg\nCot,5\nDesk,20\nBed,30\nTotal (3 items),55\n")
    assert (fields(items)[0], len(fields(items))) == ([("name", "Cot"), ("weight (kg)", "5")], 3)
    assert warnings(items) == [(6, "Set aside as totals: 'Total (3 items) 55'")]


@pytest.mark.parametrize(
    "content",
    [
        '{"results": [{"title": "Emma", "price": 8}], "facets": [{"name": "a"}, {"name": "b"}]}',
        '{"books": [{"title": "Emma", "price": 8}], "links": [{"rel": "next"}, {"rel": "last"}]}',
        '{"title": "Emma", "specs": [{"name": "price", "value": 8}]}',
        '{"title": "Emma", "specs": [["price", 8]]}',
        '{"columns": ["title", "price"], "data": [["Emma", 8]]}',
        '[["title", "price"], ["Emma", 8]]',
    ],
)
def test_json_of_any_shape_gives_the_same_record(content):
    items = read(content)
    assert fields(items) == [[("title", "Emma"), ("price", "8")]]
    assert not any(item.doubt for item in items if isinstance(item, Problem))


def test_a_search_without_results_does_not_give_its_facets():
    with pytest.raises(UnreadableFile, match="no records"):
        read('{"results": [], "facets": [{"name": "a", "count": 1}]}')


@pytest.mark.parametrize("longest", ["100", "10000000"], ids=["streamed", "held"])
def test_two_lists_that_could_be_the_records_are_a_question(longest, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_MAX_LINE_CHARACTERS", longest)
    content = json.dumps({"page": 1, "books": [{"a": "x"}] * 20, "films": [{"b": 1.5}]})
    assert list(dict(read(content)[0].doubt.choices)) == ["books", "films"]
    assert fields(read(content, options=TableOptions(sheet="films"))) == [[("b", "1.5")]]


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("Alien,Horror;SciFi,1979\nHeat,Crime;Drama,1995\n", "separator"),
        ("Emma,Jane Austen,haggle\nKim,Kipling,$4.50\n", "first_row"),
        ("Café,3\nTea,4\n".encode("cp850"), "encoding"),
    ],
)
def test_a_doubtful_guess_names_its_option(content, option):
    assert (1, option) in warnings(read(content))


def test_a_hidden_sheet_is_no_site_and_a_warning_names_its_sheet():
    rows = [["name", "price"], ["Cot", 5], ["Bed", 9]]
    sheets = {"Old": rows, "North": rows, "South": [*rows, ["Total", 14]]}
    content = xlsx(sheets, lambda book: setattr(book["Old"], "sheet_state", "hidden"))
    items = read(content)
    assert {item.source for item in items if isinstance(item, Record)} == {"site North", "site South"}
    assert warnings(items) == [(4, "South: Set aside as totals: 'Total 14'")]
    assert len(read(content, options=TableOptions(sheet="old", first_row=""))) == 2


def test_the_limit_on_rows_counts_every_sheet(monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_MAX_ROWS", "3")
    with pytest.raises(UnreadableFile, match="more than 3 rows"):
        read(xlsx({name: [["Cot", 5], ["Bed", 9]] for name in "AB"}))


def test_a_record_with_too_many_elements_is_rejected():
    wide, good = read(json.dumps(["a"] * 1001) + '\n["b"]\n')
    assert (wide.rejected, "LABELWRIGHT_MAX_COLUMNS" in wide.message, good.line) == (True, True, 2)


def test_nan_is_an_empty_field():
    assert fields(read('{"name": "NaN", "price": NaN}')) == [[("name", "NaN")]]
