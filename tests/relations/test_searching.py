import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.relations.toy import Car, column
from tests.support.relations import ids_of

TEXTS = [
    "Casa com vista para o MAR, em São José",
    "Marble floors and a smart market",
    "The owner’s garden, near   the station",
    "2qtos. 100% novo",
    "東京タワーの近く",
    "'; DROP TABLE x; -- \\ (",
]


@pytest.fixture(autouse=True)
def _texts(cars, project):
    cars.header, cars.body = [column('a" OR "b')], [Car([text]) for text in TEXTS]


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("mar", [1]),
        ("mar*", [1, 2]),
        ("SAO jose", [1]),
        ("owner's", [3]),
        ("“near the station”", [3]),
        ('"station the"', []),
        ("qtos 2", [4]),
        ("10", []),
        ("%", [4]),
        ("タワー", [5]),
        ("'; \\ (", [6]),
        ('" *', []),
        ("  ", [1, 2, 3, 4, 5, 6]),
    ],
)
def test_it_finds_whole_words_whatever_their_case_and_accents(cars, search, found):
    assert ids_of(cars, search=search) == found


def test_a_hit_is_shown_among_its_words_however_late_it_comes(cars, client, url):
    cars.body = [Car(["é" * 500 + " perto da Estação de trem " + "x" * 500])]
    page = LexborHTMLParser(client.get(url("table", "cars"), {"search": "estacao"}).text)
    assert page.css_first(".hits mark").text() == "Estação"
    assert "perto da Estação de trem" in page.css_first(".hits q").text()


def test_a_columns_name_stays_text_in_a_filter_and_an_order(shown):
    name = 'a" OR "b'
    assert shown(**{f"is:{name}": TEXTS[5], "sort": name}) == [[TEXTS[5]]]
