from decimal import Decimal

import pytest

from annotation.engine.rows import Cell, Conventions, Rule, build_row, guess_rules

ENGLISH, PORTUGUESE = Conventions("."), Conventions(",", portuguese=True)


@pytest.fixture
def cell(marked):
    def cell(markup, rule, conventions=ENGLISH):
        ad = marked(markup)
        return build_row(ad.text, ad.spans, {"x": rule}, conventions).cells["x"]

    return cell


def test_a_whole_row(marked):
    ad = marked("Nice [2|beds][br|beds:meta]/[1|baths][ba|baths:meta] $[950|rent]/mo, [pool|pool:meta]!")
    row = build_row(ad.text, ad.spans, guess_rules([ad]), Conventions())
    assert {name: cell.value for name, cell in row.cells.items()} == {
        "beds": 2,
        "baths": 1,
        "rent": 950,
        "pool": True,
    }
    assert row.extra == "Nice /mo,"


@pytest.mark.parametrize(
    ("markup", "conventions", "value", "raw"),
    [
        ("[R$ 1.250,00|x]", Conventions(), 1250, "R$ 1.250,00"),
        ("[$1,250.00|x]", Conventions(), 1250, "$1,250.00"),
        ("[180 mil|x]", PORTUGUESE, 180000, "180 mil"),
        ("[175k|x]", ENGLISH, 175000, "175k"),
        ("[180|x] [mil|x:meta]", PORTUGUESE, 180000, "180"),
        ("[80|x] [m2|x:meta]", PORTUGUESE, 80, "80"),
        ("[1.250|x]", PORTUGUESE, 1250, "1.250"),
        ("[1.250|x]", ENGLISH, Decimal("1.25"), "1.250"),
        ("[ask me|x]", ENGLISH, None, "ask me"),
    ],
)
def test_numbers_keep_their_raw_text(cell, markup, conventions, value, raw):
    assert cell(markup, Rule("number"), conventions) == Cell(value, raw)


@pytest.mark.parametrize("kind", ["boolean", "number", "text"])
@pytest.mark.parametrize(
    ("markup", "conventions", "value"),
    [
        ("casa com [garagem|x:meta]", PORTUGUESE, True),
        ("casa sem [garagem|x:meta]", PORTUGUESE, False),
        ("s/ [garagem|x:meta]", PORTUGUESE, False),
        ("não aceita [animais|x:meta]", PORTUGUESE, False),
        ("[garagem|x:meta]: não.", PORTUGUESE, False),
        ("churrasqueira no [quintal|x:meta]", PORTUGUESE, True),
        ("No [pets|x:meta]", ENGLISH, False),
        ("[no|x] [pets|x:meta]", ENGLISH, False),
        ("[no pets|x:meta]", ENGLISH, False),
        ("no smoking or [pets|x:meta]", ENGLISH, False),
        ("we don't allow [pets|x:meta]", ENGLISH, False),
        ("[Pets|x:meta] are not allowed", ENGLISH, False),
        ("no smoking, [pets|x:meta] welcome", ENGLISH, True),
        ("casino [parking|x:meta]", ENGLISH, True),
        ("[Parking|x:meta]: no charge", ENGLISH, True),
        ("Pool: no [Garage|x:meta]: yes", ENGLISH, True),
        ("Pool: no\n[garage|x:meta]", ENGLISH, True),
        ("两室无[车位|x:meta]", ENGLISH, False),
    ],
)
def test_metadata_alone_is_true_unless_denied(cell, kind, markup, conventions, value):
    assert cell(markup, Rule(kind), conventions).value is value


@pytest.mark.parametrize(
    ("repeat", "value"), [("first", 2), ("last", 3), ("sum", 11), ("min", 1), ("max", 5), ("all", 2)]
)
def test_repeated_numbers(cell, repeat, value):
    assert cell("[2|x], [5|x], [1|x], [3|x], [beds|x:meta]", Rule("number", repeat)) == Cell(
        value, "2; 5; 1; 3"
    )


@pytest.mark.parametrize(
    ("repeat", "value"), [("first", "Ford  Ka"), ("last", "FORD  KA"), ("all", "Ford  Ka; No Way")]
)
def test_repeated_text(cell, repeat, value):
    assert cell("[Ford  Ka|x] or [No Way|x] or [FORD  KA|x]", Rule("text", repeat)).value == value


def test_guesses_types(marked):
    ad = marked(
        "[R$ 1.250,00|rent] [dois|beds] [V6|engine] [3176-0313|phone] [02134|zip] [pool|pool:meta] "
        "[no|pets] [pets|pets:meta] [12 High Street|street]"
    )
    by_type = {
        "number": {"rent", "beds"},
        "boolean": {"pool", "pets"},
        "text": {"engine", "phone", "zip", "street"},
    }
    rules = guess_rules([ad])
    assert {kind: {name for name in rules if rules[name].type == kind} for kind in by_type} == by_type


def test_learns_conventions():
    assert Conventions.learn(["Casa com quintal, R$ 900,50"]) == PORTUGUESE
    assert Conventions.learn(["House with a yard, $900.50, see a.com"]) == ENGLISH
