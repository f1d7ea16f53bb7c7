import pytest

from extraction.engine.layouts.layout import learn_layout
from extraction.engine.reshaping import rules
from extraction.engine.reshaping.learning import Example, learn
from extraction.engine.reshaping.words import describe
from extraction.engine.table.formats import SourceFormat
from extraction.engine.table.rows import Reshaping, RowMaker
from labelwright.errors import LabelwrightError
from labelwright.files.records import Element, Record
from labelwright.files.schemas import Column
from labelwright.values.types import as_text

TEXT, MM = Column("out"), Column("out", "number", unit="mm")
MISFIT = "DOES_NOT_FIT"


def reshaped(column, rows, typed, mapped=()):
    """Rows are cut at bars. Gives each row's value or its flag, and the rule in words."""
    records = [
        Record(
            "shop",
            tuple(Element(text, key=key) for text, key in zip(row.split("|"), "ABC", strict=False) if text),
            in_table=True,
        )
        for row in rows
    ]
    layout, written = learn_layout(records), SourceFormat()
    written.add_named(records)
    slots = layout.assign(records)
    fields = [rules.Fields.of(*each, "shop", "may.csv") for each in zip(records, slots, strict=True)]
    examples = [Example(own, text) for own, text in zip(fields, typed, strict=False) if text]
    rule = rules.from_json(rules.as_json(learn(column, examples, fields, mapped)[0]))
    rules.check(rule, len(layout.slots))
    maker = RowMaker([column], [], layout, written, reshaping=Reshaping({"out": rule}, "shop", "may.csv"))
    cells = (maker.row(record, own, [None] * len(own))[0] for record, own in zip(records, slots, strict=True))
    return [cell.flag.cause.name if cell.flag else as_text(cell.value) for cell in cells], describe(
        rule, layout.slots
    )


@pytest.mark.parametrize(
    ("column", "rows", "typed", "expected"),
    [
        (TEXT, ["a", "b"], ["EUR"], ["EUR", "EUR"]),
        (Column("out", "integer"), ["a|7", "b|9"], ["1"], ["1", "1"]),
        (TEXT, ["a", "b"], ["may.csv"], ["may.csv"] * 2),
        (
            TEXT,
            ["Austen, Jane", "Le Guin, Ursula K.", "Homer"],
            ["Jane Austen"],
            ["Jane Austen", "Ursula K. Le Guin", MISFIT],
        ),
        (TEXT, ["AUSTEN, JANE", "TWAIN, MARK"], ["Austen"], ["Austen", "Twain"]),
        (
            TEXT,
            ["Jane|Austen|x", "Mark|Twain|y", "|Homer|z", "||q"],
            ["Jane Austen"],
            ["Jane Austen", "Mark Twain", MISFIT, ""],
        ),
        (TEXT, ["Jane Austen", "Mary Ann Evans"], ["Austen"], ["Austen", MISFIT]),
        (
            TEXT,
            ["Jane Austen", "Mary Ann Evans", "H G Wells"],
            ["Austen", "Evans"],
            ["Austen", "Evans", "Wells"],
        ),
        (TEXT, ["12|Oak", "7|Ash"], ["SKU-12"], ["SKU-12", "SKU-7"]),
        (MM, ["12 x 8 x 3 cm", "20x9,5x1 mm", "4 x 2 in", ""], ["8"], ["80", "9.5", MISFIT, ""]),
        (MM, ["12 x 8 x 3 cm", "1 m x 2 m x 5 cm"], ["80"], ["80", "2000"]),
        (MM, ["8 x 8 x 3 cm", "5 x 6 x 7 cm", "1 x 2 x 3 cm"], ["8", "6"], ["80", "60", "20"]),
        (Column("out", "number"), ["12 x 8 cm", "5 x 4 in"], ["8"], ["8", MISFIT]),
        (Column("out", "integer"), ["6 x 330 ml", "24 x 1 l"], ["6"], ["6", "24"]),
        (Column("out", "date"), ["05|03|2024", "31|12|2023"], ["2024-03-05"], ["2024-03-05", "2023-12-31"]),
        (
            Column("out", "boolean"),
            ["a|In stock", "b|Sold out", "c|IN STOCK", "d|Soon"],
            ["yes", "no"],
            ["true", "false", "true", MISFIT],
        ),
        (
            Column("out", "boolean"),
            ["a|x", "a|", "a|x", "a|"],
            ["yes", "no"],
            ["true", "false", "true", "false"],
        ),
    ],
)
def test_a_rule_is_learnt_from_what_is_typed(column, rows, typed, expected):
    assert reshaped(column, rows, typed)[0] == expected


def test_one_word_for_yes_is_no_constant_where_a_field_goes_to_the_column():
    found = reshaped(Column("out", "boolean"), ["In stock", "Sold out"], ["yes"], mapped=[0])
    assert found == (["true", MISFIT], "the words of “A”: “in stock” → true")


def test_the_sites_name_is_recognised():
    assert reshaped(TEXT, ["a"], ["shop"])[1] == "the site's name"


def test_what_no_rule_gives_has_none_and_a_value_of_another_type_is_refused():
    fields = [rules.Fields({0: text}, "", "") for text in ("a b c d e f g h " * 9, "c")]
    assert (
        learn(TEXT, [Example(fields[0], "a b c d e f g h " * 5), Example(fields[1], "z")], fields, []) == []
    )
    with pytest.raises(LabelwrightError, match="out: “wide” is not a number"):
        learn(MM, [Example(fields[0], "wide")], fields, [])


@pytest.mark.parametrize(
    "rule",
    [
        (),
        (rules.Part("field", 3),),
        (rules.Part("piece", 0, ""),),
        (rules.Part("number", 0, place=2, count=2),),
    ],
)
def test_a_damaged_rule_is_refused(rule):
    with pytest.raises(ValueError, match="Part"):
        rules.check(rule, 3)
