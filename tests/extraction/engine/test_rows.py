import subprocess
import sys
from datetime import date
from decimal import Decimal

import pytest

from extraction.engine.layout import UNPLACED, learn_layout
from extraction.engine.rows import Cell, RowMaker
from labelwright.files.records import Element, Record
from labelwright.files.schemas import Column


def cells(column, texts, known=()):
    records = [Record("s", (Element(text, key="k"),)) for text in texts]
    maker = RowMaker([column], [[cell] for cell in known], learn_layout(records))
    return [maker.row(record, [0], [column.name]).cells[0] for record in records]


def joined(column, *texts):
    record = Record("s", tuple(map(Element, texts)))
    maker = RowMaker([column], [], learn_layout([]))
    return maker.row(record, [UNPLACED] * len(texts), [column.name] * len(texts))


@pytest.mark.parametrize(
    ("name", "known", "texts", "clean"),
    [
        ("author", [], ["by Jane Austen", "by Mary Shelley"], "Jane Austen"),
        ("author", [], ["by Jane Austen", "by Jane Porter"], "Jane Austen"),
        ("author", [], ["av Selma Lagerlöf", "av August Strindberg"], "Selma Lagerlöf"),
        ("publisher", [], ["Published by Penguin", "Published by Faber"], "Penguin"),
        ("price", [], ["Our Price:$8.99", "Our Price:$12.50"], "$8.99"),
        ("cost", ["$5"], ["Só hoje R$ 8,99", "Só hoje R$ 12,50"], "R$ 8,99"),
        ("publication_date", ["May 1990"], ["Published 1999", "Published 2004"], "1999"),
        ("year", ["1990"], ["(1999)", "(2004)"], "1999"),
        ("isbn", [], [": 0141439580", ": 0486282112"], "0141439580"),
        ("wood", ["oak", "ash"], ["Solid oak", "Solid ash"], "oak"),
        ("colour", [], ["Colour: red", "blue", "green"], "red"),
    ],
)
def test_captions_go_and_the_raw_text_stays(name, known, texts, clean):
    assert cells(Column(name), texts, known)[0] == Cell(clean, texts[0], clean)


@pytest.mark.parametrize(
    ("name", "known", "texts"),
    [
        ("credit", ["Gift of a friend"], ["Gift of the artist", "Gift of the city"]),
        ("title", ["Emma"], ["Harry Potter and the Goblet of Fire", "Harry Potter and the Cursed Child"]),
        ("title", ["Emma"], ["Apollo 11", "Apollo 13"]),
        ("title", ["Emma"], ["Frankenstein: or, The Modern Prometheus", "Emma", "Dune"]),
        ("title", ["Emma"], ["Frankenstein: or, The Modern Prometheus"]),
        ("title", ["Emma", "Dune: Messiah"], ["Star Wars: A New Hope", "Star Wars: Rogue One"]),
        ("date", ["2001-02-03"], ["June 1999", "June 2004"]),
        ("link", [], ["https://example.org/a", "https://example.org/b"]),
        ("time", [], ["10:30", "10:45"]),
        ("balance", ["5"], ["(12.50)", "7.00", "8.00"]),
    ],
)
def test_a_values_own_first_words_stay(name, known, texts):
    assert cells(Column(name), texts, known)[0].text == texts[0]


def test_values_are_typed_by_the_sites_conventions():
    assert cells(Column("price", "number"), ["Preço: 1.250", "Preço: 12,50"])[0].value == Decimal(1250)
    assert cells(Column("day", "date"), ["03/04/2020", "25/04/2020"])[0].value == date(2020, 4, 3)
    assert cells(Column("day", "date"), ["03/04/2020", "04/25/2020"])[0].value == date(2020, 3, 4)


@pytest.mark.parametrize(
    ("text", "kind"), [("call us", "number"), ("0141439580", "integer"), ("2.5", "integer")]
)
def test_a_value_of_another_type_is_kept_and_flagged(text, kind):
    row = joined(Column("n", kind), text)
    assert row.values == [text]
    assert row.problems[0].startswith(f"n: “{text}” is not a")


def test_a_missing_required_value_is_flagged():
    assert joined(Column("title", required=True), " ").problems == ["title is required, but missing."]
    assert joined(Column("title")).cells == [Cell()]


def test_repeats_are_joined_and_flagged_where_the_column_takes_one():
    assert joined(Column("a"), "x", "y", "x").cells == [Cell("x; y", "x; y; x", "x; y")]
    assert joined(Column("a", repeats=False), "x", "y").problems == ["a takes one value, but has 2."]
    assert joined(Column("a", "number"), "$5", "5.00").values == [5]
    assert joined(Column("a", "number"), "5", "6").cells[0].value is None


def test_the_web_process_can_make_rows_without_scipy_or_a_model():
    check = "import sys, extraction.engine.rows; print({'scipy', 'tokenizers', 'django'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
