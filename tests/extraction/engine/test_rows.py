import subprocess
import sys
from datetime import date
from decimal import Decimal

import pytest

from extraction.engine.layouts.layout import UNPLACED, learn_layout
from extraction.engine.table.formats import SourceFormat
from extraction.engine.table.rows import RowMaker
from labelwright.files.records import Element, Record
from labelwright.files.schemas import Column
from labelwright.values.flags import Cell


def cells(column, texts, known=(), key="", in_table=False):
    records = [Record("s", (Element(text, key=key),), in_table=in_table) for text in texts]
    layout, written = learn_layout(records), SourceFormat()
    slots = layout.assign(records)
    written.add_named(records)
    written.add_unnamed(records, slots)
    maker = RowMaker([column], [[cell] for cell in known], layout, written)
    return [maker.row(record, own, [column.name])[0] for record, own in zip(records, slots, strict=True)]


def joined(column, *texts):
    record = Record("s", tuple(map(Element, texts)))
    maker = RowMaker([column], [], learn_layout([]), SourceFormat())
    [cell] = maker.row(record, [UNPLACED] * len(texts), [column.name] * len(texts))
    return cell.value, cell.raw, cell.flag and cell.flag.cause.name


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
    assert cells(Column(name), texts, known, key="k")[0] == Cell(clean, texts[0])
    assert cells(Column(name), texts, known, key="k", in_table=True)[0] == Cell(texts[0], texts[0])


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
    assert cells(Column(name), texts, known, key="k")[0].value == texts[0]


@pytest.mark.parametrize("in_table", [True, False])
@pytest.mark.parametrize(
    ("name", "texts"), [("subject", ["Fwd: lunch", "Fwd: keys"]), ("gate", ["Gate 1", "Gate 2"])]
)
def test_a_named_field_keeps_its_opening_words(name, texts, in_table):
    assert cells(Column(name), texts, key=name, in_table=in_table)[0].value == texts[0]


def test_what_changes_a_number_is_no_caption():
    assert cells(Column("sum", "number"), ["(12.50)", "(7.00)"])[0].value == Decimal("-12.5")
    assert cells(Column("sum", "number"), ["Under 50", "Under 20"])[0].flag
    assert cells(Column("sum", "number", unit="USD"), ["EUR 50", "EUR 20"])[0].flag


def test_a_format_is_settled_on_all_the_records():
    weights = [f"{2 + n % 7}.{137 + n % 800}" for n in range(3000)]
    for key in ("", "weight"):
        assert cells(Column("w", "number"), [*weights, "0.750"], key=key)[0].value == Decimal("2.137")
        assert cells(Column("w", "number"), weights, key=key)[0].flag.detail == "2.137 / 2137"


def test_values_are_typed_by_the_sites_conventions():
    assert cells(Column("price", "number"), ["Preço: 1.250", "Preço: 12,50"])[0].value == Decimal(1250)
    assert cells(Column("day", "date"), ["03/04/2020", "25/04/2020"])[0].value == date(2020, 4, 3)
    assert cells(Column("day", "date"), ["03/04/2020", "04/25/2020"])[0].value == date(2020, 3, 4)


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        ("call us", "number", "NOT_A_NUMBER"),
        ("0141439580", "integer", "CODE"),
        ("2.5", "integer", "NOT_WHOLE"),
    ],
)
def test_a_value_of_another_type_is_flagged_with_its_text(text, kind, cause):
    assert joined(Column("n", kind), text) == (None, text, cause)


def test_a_missing_required_value_is_flagged():
    assert joined(Column("title", required=True), " ") == (None, " ", "REQUIRED")
    assert joined(Column("title")) == (None, "", None)


def test_repeats_are_joined_and_flagged_where_the_column_takes_one():
    assert joined(Column("a"), "x", "y", "x") == ("x; y", "x; y; x", None)
    assert joined(Column("a", max_length=3), "x", "y") == (None, "x; y", "LENGTH")
    assert joined(Column("a", repeats=False), "x", "y") == ("x", "x; y", "CONFLICT")
    assert joined(Column("a", "number"), "$5", "5.00") == (5, "$5; 5.00", None)
    assert joined(Column("a", "number"), "5", "5", "6") == (5, "5; 5; 6", "CONFLICT")
    assert joined(Column("a", "number"), "5", "ask") == (5, "5; ask", "CONFLICT")


def test_the_web_process_can_make_rows_without_scipy_or_a_model():
    loaded = "{'scipy', 'tokenizers', 'django'} & set(sys.modules)"
    check = f"import sys, extraction.engine.table.rows; print({loaded})"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
