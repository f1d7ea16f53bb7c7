from decimal import Decimal

import pytest

from annotation.engine.rows.attributes import AttributeRules, Conventions, guess_rules, with_schema
from annotation.engine.rows.maker import RowMaker
from annotation.engine.rows.mentions import mentions_by_attribute
from labelwright.errors import LabelwrightError
from labelwright.files.ads.types import Span
from labelwright.values.rules import Rules

ENGLISH, PORTUGUESE = Conventions("."), Conventions(",", portuguese=True)


@pytest.fixture
def cell(marked):
    def cell(markup, kind, conventions=ENGLISH, confidences=(), **rules):
        ad = marked(markup)
        maker = RowMaker({"x": AttributeRules("x", kind, **rules)}, conventions)
        return maker.cells(ad.text, ad.spans, confidences)["x"]

    return cell


def outcome(cell):
    return cell.value, cell.flag and cell.flag.cause.name


def test_a_whole_row(marked):
    ad = marked("Nice [2|beds][br|beds:meta]/[1|baths][ba|baths:meta] $[950|rent]/mo, [pool|pool:meta]!")
    row = RowMaker(guess_rules([ad]), Conventions()).row(ad.text, ad.spans)
    assert {name: cell.value for name, cell in row.cells.items()} == {
        "beds": 2,
        "baths": 1,
        "rent": 950,
        "pool": True,
    }
    assert row.extra == "Nice /mo,"


def test_words_within_overlapping_spans_are_not_extra():
    spans = [Span(0, 13, "a", False), Span(0, 3, "b", False), Span(4, 8, "c", False)]
    assert RowMaker({}, ENGLISH).row("Old Town flat now", spans).extra == "now"


@pytest.mark.parametrize(
    ("markup", "conventions", "value", "raw"),
    [
        ("[R$ 1.250,00|x]", Conventions(), 1250, "R$ 1.250,00"),
        ("[$1,250.00|x]", Conventions(), 1250, "$1,250.00"),
        ("[175k|x]", ENGLISH, 175000, "175k"),
        ("[180|x] [mil|x:meta]", PORTUGUESE, 180000, "180 mil"),
        ("R$ [180|x] mil à vista", PORTUGUESE, 180000, "R$ 180 mil"),
        ("[80|x] [m2|x:meta]", PORTUGUESE, 80, "80 m2"),
        ("[2|x] in good order", ENGLISH, 2, "2"),
        ("[4500|x] ALL POWER", ENGLISH, 4500, "4500"),
        ("has [64|x],xxx miles", ENGLISH, 64000, "64,xxx miles"),
        ("[1|x] 1/2 [baths|x:meta]", ENGLISH, Decimal("1.5"), "1 1/2"),
        ("[1.250|x]", PORTUGUESE, 1250, "1.250"),
        ("[1.250|x]", ENGLISH, Decimal("1.25"), "1.250"),
        ("[120.000|x]", ENGLISH, None, "120.000"),
        ("[ask me|x]", ENGLISH, None, "ask me"),
        ("[rent|x:meta] on request", ENGLISH, None, "rent"),
    ],
)
def test_a_number_is_read_with_what_stands_beside_it(cell, markup, conventions, value, raw):
    found = cell(markup, "number", conventions)
    assert (found.value, found.raw, bool(found.flag)) == (value, raw, value is None)


@pytest.mark.parametrize(
    ("markup", "conventions", "value"),
    [
        ("casa com [garagem|x:meta]", PORTUGUESE, True),
        ("casa sem [garagem|x:meta]", PORTUGUESE, False),
        ("s/ [garagem|x:meta]", PORTUGUESE, False),
        ("não aceita [animais|x:meta]", PORTUGUESE, False),
        ("o prédio não conta com [elevador|x:meta]", PORTUGUESE, False),
        ("é proibido [animais|x:meta]", PORTUGUESE, False),
        ("sem elevador nem [garagem|x:meta]", PORTUGUESE, False),
        ("sem condomínio, com [garagem|x:meta]", PORTUGUESE, True),
        ("[garagem|x:meta]: não.", PORTUGUESE, False),
        ("churrasqueira no [quintal|x:meta]", PORTUGUESE, True),
        ("No [pets|x:meta]", ENGLISH, False),
        ("[no|x] [pets|x:meta]", ENGLISH, False),
        ("[no pets|x:meta]", ENGLISH, False),
        ("no smoking or [pets|x:meta]", ENGLISH, False),
        ("no parties, [dogs|x:meta], cats or smoking", ENGLISH, False),
        ("we don't allow [pets|x:meta]", ENGLISH, False),
        ("the flat does not come with a [garage|x:meta]", ENGLISH, False),
        ("[Pets|x:meta] are not allowed", ENGLISH, False),
        ("[Dogs|x:meta] strictly forbidden", ENGLISH, False),
        ("no smoking, [pets|x:meta] welcome", ENGLISH, True),
        ("no smoking but [pets|x:meta] are fine", ENGLISH, True),
        ("not only a [pool|x:meta]", ENGLISH, True),
        ("no large [dogs|x:meta]", ENGLISH, None),
        ("no smoking, [pets|x:meta].", ENGLISH, None),
        ("casino [parking|x:meta]", ENGLISH, True),
        ("[Parking|x:meta]: no charge", ENGLISH, True),
        ("[Parking|x:meta]: [0|x]", ENGLISH, False),
        ("Pool: no [Garage|x:meta]: yes", ENGLISH, True),
        ("Pool: no\n[garage|x:meta]", ENGLISH, True),
        ("两室无[车位|x:meta]", ENGLISH, False),
    ],
)
def test_metadata_alone_is_yes_unless_denied_and_flagged_if_it_may_be(cell, markup, conventions, value):
    assert outcome(cell(markup, "boolean", conventions)) == (value, "DENIAL" if value is None else None)


@pytest.mark.parametrize("kind", ["number", "text", "year"])
@pytest.mark.parametrize("markup", ["with [garage|x:meta]", "no [garage|x:meta]"])
def test_a_column_of_another_type_never_holds_yes_or_no(cell, kind, markup):
    assert outcome(cell(markup, kind)) == (None, "NO_VALUE")


@pytest.mark.parametrize(
    ("repeat", "value"), [("first", 2), ("last", 3), ("sum", 11), ("min", 1), ("max", 5)]
)
def test_repeated_numbers(cell, repeat, value):
    found = cell("[2|x], [5|x], [1|x], [3|x], [beds|x:meta]", "number", repeat=repeat)
    assert found[:3] == (value, "2; 5; 1; 3", None)


def test_text_that_is_often_metadata_alone_says_yes_or_no_in_words(cell, marked):
    learnt = ENGLISH.with_tags([marked("[pets|x:meta]: [cats|x]"), marked("no [pets|x:meta]")])
    markups = ["[pets|x:meta] welcome", "no [pets|x:meta]", "[pets|x:meta]: [cats|x]"]
    assert [cell(markup, "text", learnt).value for markup in markups] == ["yes", "no", "cats"]


def test_a_mention_that_only_says_less_is_no_conflict(cell):
    assert outcome(cell("[44,408|x] miles, [44k|x]", "number")) == (44408, None)
    assert outcome(cell("[1,400|x] or [1,000|x]", "number")) == (1400, "CONFLICT")
    assert outcome(cell("[Civic|x], a [Honda Civic|x]", "text")) == ("Civic", None)


def test_a_sum_that_lacks_a_part_is_flagged(cell):
    assert outcome(cell("[2|x] and [some|x]", "number", repeat="sum")) == (None, "NOT_A_NUMBER")


@pytest.mark.parametrize(
    ("repeat", "value"),
    [("first", "Ford  Ka"), ("last", "FORD  KA"), ("all", "Ford  Ka; No Way"), ("best", "Ford  Ka")],
)
def test_repeated_text(cell, repeat, value):
    assert outcome(cell("[Ford  Ka|x] or [No Way|x] or [FORD  KA|x]", "text", repeat=repeat)) == (value, None)


def test_the_cell_is_the_best_mention_under_the_rules(cell):
    rent = {"unit": "USD", "minimum": "400"}
    assert outcome(cell("fee $[35|x], rent $[950|x]", "number", confidences=[0.9, 0.5], **rent)) == (
        950,
        None,
    )
    assert outcome(cell("$[950|x], or $[1,100|x]", "number", confidences=[0.8, 0.7], **rent)) == (
        950,
        "CONFLICT",
    )
    assert outcome(cell("€[950|x]", "number", **rent)) == (None, "OTHER_UNIT")
    assert outcome(cell("$[950|x]", "number", confidences=[0.2], **rent)) == (None, "UNSURE")
    assert outcome(cell("not a [salvage|x] title", "text", allowed=["salvage"])) == (None, "DENIAL")


def test_tagged_values_show_the_usual_unit_and_size(cell, marked):
    learnt = ENGLISH.with_tags([marked(f"[{90 + n}000|x] miles") for n in range(10)])
    assert outcome(cell("[80000|x] km", "number", learnt)) == (None, "MIXED_UNITS")
    both = "[2000|x] miles on the tyres, [95000|x] in all"
    assert outcome(cell(both, "number", learnt, confidences=[0.9, 0.6])) == (95000, None)
    assert outcome(cell("[2000|x] miles", "number", learnt)) == (2000, None)


def test_size_alone_flags_a_number_but_keeps_it(cell, marked):
    learnt = ENGLISH.with_tags([marked(f"$[{55 + 3 * n}00|x]") for n in range(10)])
    assert outcome(cell("$[995|x] obo", "number", learnt, [0.9])) == (995, "UNUSUAL_SIZE")
    assert outcome(cell("$[995|x] obo", "number", learnt, [0.2])) == (None, "UNSURE")
    assert outcome(cell("$[9950000|x]", "number", learnt, [0.9])) == (None, "UNUSUAL_SIZE")


@pytest.mark.parametrize(
    ("markup", "value", "cause"),
    [
        ("Audi [A|x]6 wagon", "A6", None),
        ("[CX|x]-5", "CX-5", None),
        ("[300|x]zx", "300zx", None),
        ("[4|x]Runner", "4Runner", None),
        ("[flat B|x]12", "flat B12", None),
        ("lx[470|x]", "lx470", "UNSURE"),
        ("[b|x][2200|price]", "b2200", "UNSURE"),
        ("lx[470|x], an [LX470|x]", "LX470", None),
        ("[4|x][dr|x:meta]", "4", None),
        ("[Leeds|x]2 beds", "Leeds", None),
        ("2008[Kia|x]", "Kia", None),
        ("[QNG 12|x]Linda casa", "QNG 12", None),
        ("[oak|x]-framed", "oak", None),
        ("[北京|x]3室", "北京", None),
    ],
)
def test_the_models_text_takes_in_the_rest_of_a_code(cell, markup, value, cause):
    assert outcome(cell(markup, "text", confidences=[0.9] * markup.count("["))) == (value, cause)


@pytest.mark.parametrize(
    ("markup", "value"),
    [
        ("Chevrolet C[3500|x]", None),
        ("F-[150|x]", None),
        ("[335|x]i", None),
        ("call 480 635 [4034|x]", None),
        ("call ([480|x]) 635-4034", None),
        ("(61) [99876|x]-5432", None),
        ("C[3500|x], asking [900|x]", 900),
        ("[2|x]qtos", 2),
        ("[3|x]br", 3),
        ("[120|x]k", 120000),
        ("[3500|x]obo", 3500),
        ("ok\n[3500|x]obo", 3500),
        ("R$[180|x]mil", 180000),
        ("Rs[500|x]", 500),
        ("2bed/[1|x]bath", 1),
        ("2bd[1|x]ba", 1),
        ("[apt|x:meta][12|x]", 12),
        ("garagem[2|x] quartos", 2),
        ("2004 [4500|x]", 4500),
        ("租金[3500|x]每月", 3500),
    ],
)
def test_the_models_number_is_none_if_it_is_part_of_a_code(cell, markup, value):
    found = cell(markup, "number", confidences=[0.9] * markup.count("["))
    assert (found.value, bool(found.flag)) == (value, value is None)


def test_part_of_a_code_is_a_value_only_if_a_person_tagged_it(cell):
    assert outcome(cell("335i e[92|x]", "year", confidences=[0.9])) == (None, "NOT_A_YEAR")
    assert outcome(cell("335i e[92|x]", "year")) == (1992, None)
    assert outcome(cell("[A|x]6", "text")) == ("A", None)


@pytest.mark.parametrize(
    ("markup", "value"),
    [
        ("every [2800|x] miles", None),
        ("[8,000|x] Miles\n2012", None),
        ("[900|x] sqft", None),
        ("$[2800|x] miles are low", 2800),
        ("asking [2800|x] miles: 120k", 2800),
    ],
)
def test_a_number_in_another_unit_is_no_money(cell, markup, value):
    found = cell(markup, "number", confidences=[0.9], unit="USD")
    assert outcome(found) == (value, None if value else "OTHER_UNIT")


def test_guesses_types(marked):
    ad = marked(
        "[R$ 1.250,00|rent] [dois|beds] [V6|engine] [3176-0313|phone] [02134|zip] [pool|pool:meta] "
        "[no|pets] [pets|pets:meta] [12 High Street|street] [2010|year] "
        "[1 May 2020|from] [gym|has], [spa|has]"
    )
    by_type = {
        "number": {"rent", "beds"},
        "boolean": {"pool", "pets"},
        "text": {"engine", "phone", "zip", "street", "has"},
        "year": {"year"},
        "date": {"from"},
    }
    rules = guess_rules([ad])
    assert {kind: {name for name in rules if rules[name].type == kind} for kind in by_type} == by_type
    assert {name for name in rules if rules[name].repeat != "best"} == {"has"}


def test_a_schema_overrules_the_guesses_and_must_name_an_attribute():
    guessed = {"rent": AttributeRules("rent"), "town": AttributeRules("town")}
    rules = with_schema(guessed, [Rules("RENT", "integer")])
    assert rules == {"rent": AttributeRules("RENT", "integer"), "town": guessed["town"]}
    with pytest.raises(LabelwrightError, match="none of the tagged attributes, which are rent, town"):
        with_schema(guessed, [Rules("price")])


def test_learns_conventions():
    assert Conventions.learn(["Casa com quintal, R$ 900,50"]) == PORTUGUESE
    assert Conventions.learn(["House with a yard, $900.50, see a.com"]) == ENGLISH
    assert Conventions.learn(["Free from 25/03/2024"]).date_order == "dmy"


def test_a_value_that_the_model_cut_in_two_is_one_but_a_persons_two_are_two(cell):
    assert outcome(cell("[Arctic|x] [Silver|x]", "text", confidences=[0.6, 0.9])) == ("Arctic Silver", None)
    assert outcome(cell("[Arctic|x] [Silver|x]", "text"))[1] == "CONFLICT"
    assert cell("[2|x] [3|x]", "number", confidences=[0.9, 0.9], repeat="sum").value == 5


@pytest.mark.parametrize(("between", "mentions"), [(" ", 1), (". ", 1), (", ", 2), ("\n", 2), (" " * 13, 2)])
def test_near_spans_of_one_attribute_are_one_mention(marked, between, mentions):
    ad = marked(f"[2|x]{between}[beds|x:meta]")
    assert len(mentions_by_attribute(ad.text, ad.spans)["x"]) == mentions


def test_a_required_attribute_that_an_ad_lacks_is_flagged(cell):
    assert outcome(cell("nothing", "text", required=True)) == (None, "REQUIRED")
