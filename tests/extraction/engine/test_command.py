import csv
import io
import json
import stat
import sys
from decimal import Decimal

import pytest

from extraction import notebook
from labelwright.__main__ import main
from labelwright.errors import LabelwrightError
from labelwright.files.records import record_as_json


@pytest.fixture
def run(shops, tmp_path, monkeypatch, capfd):
    """Writes the usual files, and runs `labelwright map` beside them."""
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "target.csv").open("w", newline="") as file:
        csv.writer(file).writerows([[column.name for column in shops.columns], *shops.rows])
    (tmp_path / "train.jsonl").write_text(lines(shops.labelled()))

    def call(arguments, flags=("--no-embeddings",), **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text)
        monkeypatch.setattr(sys, "argv", ["labelwright", "map", *arguments.split(), *flags])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capfd.readouterr()

    return call


def lines(records):
    return "".join(json.dumps(record_as_json(record)) + "\n" for record in records)


def test_jsonl_has_a_line_for_each_record_in_order_across_sites_and_files(shops, run):
    keyed = shops.site("keyed", ["{price}", "{product}"], keys=['pri"ce', "product"])
    records = [record for pair in zip(shops.unseen(), keyed, strict=True) for record in pair]
    bare = shops.bare(records)
    status, out, _ = run(
        "a.jsonl b.jsonl --target target.csv --train train.jsonl --format jsonl",
        a_jsonl=lines(bare[:7]),
        b_jsonl=lines(bare[7:]),
    )
    found = [json.loads(line) for line in out.splitlines()]
    assert all(0 < element.pop("confidence") <= 1 for record in found for element in record["elements"])
    assert (status, found) == (0, [record_as_json(record) for record in records])


def test_csv_is_the_clean_table_and_needs_no_labelled_record(shops, run):
    records = shops.unseen()
    status, out, _ = run("a.jsonl --target target.csv", a_jsonl=lines(shops.bare(records)))
    price, size, product, _, wood, _ = (element.text for element in records[0].elements)
    header, first, *rest = csv.reader(io.StringIO(out))
    assert (status, header, len(rest)) == (0, ["product", "material", "size", "price", "flags"], 19)
    assert first == [product, wood.removeprefix("Wood: "), size, price.removeprefix("Now only $"), ""]


def test_rows_with_a_missing_value_a_wrong_type_or_a_repeated_key_are_reported(run):
    status, out, errors = run(
        "a.csv --target t.sql",
        t_sql="CREATE TABLE t (name text PRIMARY KEY, price numeric NOT NULL)",
        a_csv="name,price\nCot,5\nDesk,ask\nCot,7\nStool,\nBench,8\nSofa,9\nBed,10\n",
    )
    assert status == 0
    assert list(csv.reader(io.StringIO(out)))[1:5] == [
        ["Cot", "5", ""],
        ["Desk", "", "price: “ask” is not a number that can be read for sure"],
        ["Cot", "7", "name: “Cot” is the key of another row too"],
        ["Stool", "", "price: is required, but missing"],
    ]
    assert (
        "price: 1 cell is flagged, as it is not a number that can be read for sure: “ask” (a.csv:3)."
        in errors
    )
    assert "name: 1 cell is flagged, as it is the key of another row too: “Cot” (a.csv:4)." in errors
    assert "price: 1 cell is flagged, as it is required, but missing: a.csv:5." in errors


def test_what_the_values_do_not_show_is_flagged_until_a_flag_says_it(run):
    fields = [{"name": "weight", "type": "number", "unit": "kg"}, {"name": "day", "type": "date"}]
    files = {
        "t_json": json.dumps({"fields": fields}),
        "a_csv": "weight,day\n1.250,01/02/2024\n2.500,03/04/2024\n",
    }
    _, out, errors = run("a.csv --target t.json", **files)
    assert out.splitlines()[1].startswith(",,")
    assert "--decimal comma" in errors
    assert "--date-order dmy" in errors
    _, out, errors = run("a.csv --target t.json --decimal comma --date-order dmy --unit weight=g")
    assert (out.splitlines()[1], errors) == ("1.25,2024-02-01,", "")
    assert "no column “day” with a unit" in run("a.csv --target t.json --unit day=g")[2]


def test_a_dump_of_several_tables_asks_which(run):
    files = {"t_sql": "CREATE TABLE a (x int);\nCREATE TABLE b (price numeric);", "a_csv": "price\n$5\n$6\n"}
    status, _, errors = run("a.csv --target t.sql", **files)
    assert (status, "Choose one of: a, b. Name it with --table." in errors) == (2, True)
    assert run("a.csv --target t.sql --table b")[1].split() == ["price,flags", "5,", "6,"]


def test_the_reading_flags_say_how_a_table_is_read(run):
    files = {"t_csv": "name,town\nCot,Leeds\n", "a_csv": "Stock\nname:town\nBed:York\nDesk:Hull\n"}
    _, out, _ = run("a.csv --target t.csv --separator : --start-line 2 --first-row header", **files)
    assert out.split() == ["name,town,flags", "Bed,York,", "Desk,Hull,"]


BOOKS = "title,author,price\nPersuasion,Jane Austen,$7.25\nBeloved,Toni Morrison,$11.00\n"
ON_SALE = {"Emma": "$8.99", "Dracula": "<s>$15.00</s> $12.50", "Walden": "$6.40", "Kim": "$7.15"}


def test_a_page_gives_its_headings_as_titles_and_the_price_to_pay(run):
    items = [f"<li><h2>{title}</h2><p>{price}</p></li>" for title, price in ON_SALE.items()]
    _, out, _ = run("a.html --target t.csv", t_csv=BOOKS, a_html=f"<ul>{''.join(items)}</ul>")
    assert out.split()[1:] == ["Emma,,8.99,", "Dracula,,12.50,", "Walden,,6.40,", "Kim,,7.15,"]


def test_a_bad_record_is_named_and_keeps_its_place(shops, run):
    text = lines(shops.unseen(2)) + '{"source": "s", "elements": []}\n{broken\n' + lines(shops.unseen(1))
    status, out, errors = run("a.jsonl --target target.csv --format jsonl", a_jsonl=text)
    assert (status, ["error" in json.loads(line) for line in out.splitlines()]) == (1, [0, 0, 1, 1, 0])
    assert "a.jsonl: line 3: The record is empty" in errors


def test_a_labelled_record_with_a_stray_label_is_named_and_left_out(shops, run):
    text = lines(shops.labelled()).replace('"label": "size"', '"label": "weight"', 1)
    status, out, errors = run("train.jsonl --target target.csv --train a.jsonl", a_jsonl=text)
    assert (status, len(out.splitlines())) == (1, 17)
    assert "a.jsonl: line 1: The label “weight” is no column" in errors


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        ("gone.jsonl --target target.csv", "", "gone.jsonl: No such file"),
        ("train.jsonl --target x", "a,b,a\n1,2,3\n", "“a”"),
        (
            "train.jsonl --target target.csv --train x",
            '{"elements": [{"text": "a", "label": "b"}]}',
            "“b” is no",
        ),
        ("train.jsonl --target target.csv --train x", '{"elements": [{"text": "a"}]}', "has no labels"),
        ("train.jsonl --target target.csv --features x", "colour", "“colour” is no template"),
        ("train.jsonl --target target.csv --model skip-chain", "", "needs labelled records"),
    ],
)
def test_an_unusable_input_gets_one_plain_message(run, arguments, text, message):
    status, out, errors = run(arguments, x=text)
    assert (status, out, len(errors.splitlines())) == (2, "", 1)
    assert message in errors


def test_without_the_embeddings_it_stops_and_names_the_way_round(run):
    status, out, errors = run("train.jsonl --target target.csv", flags=())
    assert (status, out, len(errors.splitlines())) == (2, "", 1)
    assert "--no-embeddings" in errors


@pytest.mark.parametrize("output_format", ["csv", "jsonl"])
def test_it_says_which_fields_with_varied_values_it_left_out(run, output_format):
    shelves = "".join(f"Cot {n},{n}5,Q-{n}/z,Add to basket\n" for n in range(1, 7))
    _, _, errors = run(
        f"a.csv --target t.sql --first-row header --format {output_format}",
        t_sql="CREATE TABLE t (name text, price numeric)",
        a_csv="name,price,shelf,button\n" + shelves,
    )
    assert errors == "a: The field “shelf” was left out, with values such as “Q-1/z” and “Q-2/z”.\n"


@pytest.mark.filterwarnings("ignore:.*was left out")
class TestNotebook:
    def test_a_mapper_labels_makes_rows_and_is_the_same_once_loaded(self, shops, tmp_path):
        names, records = [column.name for column in shops.columns], shops.unseen()
        rows = [dict(zip(names, row, strict=True)) for row in shops.rows]
        mapper = notebook.train_mapper(rows, labelled=map(record_as_json, shops.labelled()), embeddings=False)
        plain = [[element.text for element in record.elements] for record in records]
        labelled = mapper.label(plain, source="shop")
        assert [[e["label"] for e in record["elements"]] for record in labelled] == shops.truth(records)
        assert mapper.rows(plain)[0]["price"] == Decimal(plain[0][0].removeprefix("Now only $"))
        mapper.save(tmp_path / "saved")
        assert notebook.load_mapper(tmp_path / "saved").label(plain, source="shop") == labelled

    def test_plain_dicts_need_only_the_columns(self):
        mapper = notebook.train_mapper(columns={"name": "text", "price": "number"}, embeddings=False)
        record = {"Name": "Cot", "Price": "$5", "tags": [{"tag": "new"}]}
        assert mapper.rows([record]) == [{"name": "Cot", "price": 5, "flags": None}]
        assert mapper.rows([]) == []

    def test_without_the_embeddings_it_raises_and_names_the_way_round(self):
        with pytest.raises(LabelwrightError, match="embeddings=False"):
            notebook.train_mapper(columns=["name"])

    def test_rows_warn_of_a_field_that_was_left_out(self):
        mapper = notebook.train_mapper(columns={"name": "text", "price": "number"}, embeddings=False)
        with pytest.warns(match="shop: The field “shelf” was left out"):
            mapper.rows(
                [{"name": f"Cot {n}", "price": n, "shelf": f"Q-{n}/z"} for n in range(6)], source="shop"
            )

    def test_a_saved_mapper_is_for_its_owner_only_and_replaces_only_a_model(self, tmp_path):
        mapper = notebook.train_mapper([{"name": "Cot"}], embeddings=False)
        saved, target = tmp_path / "saved", tmp_path / "target.csv"
        for _ in range(2):
            mapper.save(saved)
            assert stat.S_IMODE(saved.stat().st_mode) == 0o600
            saved.chmod(0o644)
        target.write_text("name\nCot\n")
        with pytest.raises(LabelwrightError, match="not a saved model"):
            mapper.save(target)
        assert target.read_text() == "name\nCot\n"

    def test_mistakes_are_named(self):
        with pytest.raises(LabelwrightError, match="“money” is no type"):
            notebook.train_mapper(columns={"price": "money"})
        with pytest.raises(LabelwrightError, match="Each row must be a dict"):
            notebook.train_mapper([["Cot", 5]])
        with pytest.raises(LabelwrightError, match="Record 2: The record is empty"):
            notebook.train_mapper(columns=["name"], embeddings=False).label([["Cot"], []])


@pytest.mark.parametrize(
    ("arguments", "sites"),
    [
        ("a/export.csv", ["export"]),
        ("a/export.csv b/export.csv", ["a/export.csv", "b/export.csv"]),
        ("a/export.csv a/export.csv", ["export"]),
        ("a/export.csv own.jsonl", ["a/export.csv", "export"]),
        ("own.jsonl also.jsonl", ["export"]),
        ("a/export.csv b/export.csv --site shop", ["shop"]),
        ("a/export.csv own.jsonl --site export", ["export"]),
    ],
)
def test_a_files_name_alone_never_makes_one_site_of_two_files(run, tmp_path, arguments, sites):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "export.csv").write_text("product,price\nOak chair,$8.50\nPine desk,$9.50\n")
    own = json.dumps({"source": "export", "elements": ["Oak bed", "$3.50"]}) + "\n"
    arguments += " --target target.csv --first-row header --format jsonl"
    status, out, _ = run(arguments, own_jsonl=own, also_jsonl=own)
    assert not status
    assert list(dict.fromkeys(json.loads(line)["source"] for line in out.splitlines())) == sites
