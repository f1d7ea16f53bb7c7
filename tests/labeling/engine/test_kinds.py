import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeling.engine import language
from labeling.engine.sampling import sample_rows
from labelwright.learning.names import checksums, kinds
from labelwright.values import loose

VALID = {
    "isbn": ["978-0-306-40615-7", "0-306-40615-2", "080442957X"],
    "issn": ["0378-5955"],
    "barcode": ["4006381333931", "036000291452"],
    "card": ["4111 1111 1111 1111", "378282246310005"],
    "iban": ["GB82 WEST 1234 5698 7654 32"],
    "cpf": ["529.982.247-25"],
    "cnpj": ["11.222.333/0001-81"],
    "vin": ["1M8GDM9AXKP042788"],
}


@pytest.mark.parametrize(("kind", "cells"), VALID.items())
def test_check_digits_pass_and_catch_a_wrong_digit(kind, cells):
    assert kinds.recognise(cells).name == kind
    for cell in cells:
        wrong = cell[:-2] + str((int(cell[-2]) + 1) % 10 if cell[-2].isdigit() else 0) + cell[-1]
        assert getattr(checksums, kind)(cell)
        assert not getattr(checksums, kind)(wrong)


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("email", "ana@example.com|bo@example.org"),
        ("url", "https://example.com/a|www.example.org"),
        ("year", "1959|2004|1871"),
        ("count", "1959|2004|1871|1200|5400"),
        ("sequence", "1|2|3|5|6"),
        ("date", "2021-03-04|4 de março de 2021|Mar 04, 2021|04/03/21"),
        ("timestamp", "2021-03-04T10:00:00Z|2021-03-04 10:00"),
        ("time", "18:30|9:05 pm"),
        ("money", "$1,200.50|R$ 1.250,00|€3.5M"),
        ("percent", "12%|3,5 %"),
        ("length", "48 m|1,200 ft"),
        ("phone", "(11) 91234-5678|+44 20 7946 0000"),
        ("postcode", "01310-100|SW1A 1AA"),
        ("ip", "192.0.2.1|2001:db8::1"),
        ("flag", "Sim|não"),
        ("country", "Brazil|Tuvalu|Japão"),
        ("number", "4.5|-22,9068"),
        ("code", "AB-12|XK-99"),
        ("text", "Miles Davis|John Coltrane"),
    ],
)
def test_kinds(kind, cells):
    assert kinds.recognise(cells.split("|")).name == kind


def test_only_numbers_in_range_could_be_latitudes():
    assert "latitude" in kinds.recognise(["-22.9068", "51.5072"]).possible
    assert "latitude" not in kinds.recognise(["-122.4194", "51.5072"]).possible


def test_a_pair_of_fine_degrees_is_a_position_but_a_run_of_them_is_not():
    east, north = ["-122.4194", "2.3522"], ["37.7749", "48.8566"]
    assert [kind.name for kind in kinds.recognise_all({0: east, 1: north}).values()] == [
        "longitude",
        "latitude",
    ]
    assert {kind.name for kind in kinds.recognise_all({0: east, 1: north, 2: north}).values()} == {"number"}


@given(st.lists(st.text(min_size=1) | st.text("0123456789.,- ٣²", min_size=1, max_size=300)))
def test_any_cells_have_a_kind(cells):
    kind = kinds.recognise(cells)
    assert kind.possible <= kinds.KINDS
    assert not kind.name or kind.name in kind.possible


@pytest.mark.parametrize(
    ("cell", "number"),
    [("1,250", 1250), ("R$ 1.250,5", 1250.5), ("3,5 kg", 3.5), ("1.2.3", None), ("A4", None)],
)
def test_numbers(cell, number):
    assert loose.number(cell) == number


@pytest.mark.parametrize(
    ("expected", "rows"),
    [
        ("pt", [["Pão de queijo", "R$ 4,50"], ["Suco de laranja", "R$ 8,00"], ["Café", "R$ 5,00"]]),
        ("en", [["São Paulo", "The largest city"], ["Rio de Janeiro", "Known for its beaches"]]),
        ("en", [["1", "2"]]),
    ],
)
def test_language(expected, rows):
    assert language.detect(sample_rows(rows)) == expected
