"""Mapping onto a target with few rows or none."""

from importlib.resources import files

import pytest

from extraction.engine.layouts.layout import learn_layout
from extraction.engine.mapping.mapper import train
from extraction.engine.mapping.questions import Questions
from labelwright.files.records import Element, Record, read_records
from labelwright.files.schemas import Column, read_target
from labelwright.learning import embeddings
from labelwright.learning.language_model import model as language_model
from labelwright.learning.pretrained import ModelUnavailable

pytestmark = pytest.mark.model

CAFES = [
    "The Copper Kettle|14 Mill Lane|Dayton|45402|(937) 555-0114|Add a review",
    "Blue Door Bakery|220 Harbor Street|Portland|97204|(503) 555-0190|Add a review",
    "Luigi's Corner|8 Elm Avenue|Albany|12207|(518) 555-0133|Add a review",
    "Morning Tide|91 Ocean Road|Tampa|33602|(813) 555-0172|Add a review",
    "Fig and Thistle|305 King Street|Denver|80202|(303) 555-0148|Add a review",
]
FILMS = [
    "Vertigo|Alfred Hitchcock|Thriller|Romance|1958",
    "Alien|Ridley Scott|Horror|Thriller|1979",
    "Annie Hall|Woody Allen|Comedy|Romance|1977",
    "Unforgiven|Clint Eastwood|Western|Drama|1992",
    "Fargo|Joel Coen|Crime|Comedy|1996",
]


@pytest.fixture(autouse=True)
def _models():
    embeddings.load()
    language_model.load("smollm2-360m")


def site(rows, keys=()):
    keys = keys or [""] * 9
    return [
        Record("s", tuple(Element(text, key=key) for text, key in zip(row.split("|"), keys, strict=False)))
        for row in rows
    ]


def labels(names, records, rows=()):
    return train([*map(Column, names.split())], rows, []).map_site(records).labels[0]


def test_an_address_in_three_parts_goes_to_its_column():
    assert labels("name address phone", site(CAFES)) == ["name", *["address"] * 3, "phone", None]


def test_a_second_genre_goes_to_its_column():
    rows = [
        ["Jaws", "Steven Spielberg", "Thriller; Horror", "1975"],
        ["Heat", "Michael Mann", "Crime; Drama", "1995"],
    ]
    assert labels("title director genre year", site(FILMS), rows) == [
        "title",
        "director",
        "genre",
        "genre",
        "year",
    ]


@pytest.mark.parametrize("flip", [False, True])
def test_price_and_list_price_are_told_apart_by_how_they_compare(flip):
    prices = [[f"${price}.50", f"${price + 4}.00"][:: -1 if flip else 1] for price in (9, 14, 11, 21, 17)]
    rows = ["|".join([film.split("|")[0], *own]) for film, own in zip(FILMS, prices, strict=True)]
    assert labels("title price list_price", site(rows))[1:] == ["price", "list_price"][:: -1 if flip else 1]


def test_a_question_is_asked_once_and_never_of_columns_with_many_rows(shops, monkeypatch):
    records, answers = site(FILMS), {}
    mapper, layout = train([Column("title"), Column("year")], [], []), learn_layout(records)
    first = mapper.suggest(layout, records, answers=answers)
    monkeypatch.delattr(Questions, "_ask")
    assert mapper.suggest(layout, records, answers=answers) == first
    assert train(shops.columns, shops.rows, []).map_site(shops.unseen()).labels == shops.truth(shops.unseen())


def test_without_the_language_model_it_maps_and_says_what_is_missing(monkeypatch):
    def refuse(name, progress, resident):
        raise ModelUnavailable(language_model.MODELS[name], "no network")

    monkeypatch.setattr(language_model, "load", refuse)
    mapper = train([Column("name"), Column("phone")], [], [])
    for _site in range(2):
        assert mapper.map_site(site(CAFES, ["Title", "a", "b", "c", "Tel", "d"])).labels[0][4] == "phone"
    [warning] = mapper.warnings
    assert "without the language model" in warning
    assert "SmolLM2-360M" in warning


def test_three_rows_keep_their_titles_on_the_sample_of_books():
    folder = files("extraction") / "sample"
    with (folder / "books.csv").open("rb") as stream:
        target = read_target(stream, "books.csv")
    with (folder / "labelled.jsonl").open("rb") as stream:
        labelled = list(read_records(stream, "labelled.jsonl"))
    rows = ["Dune|Frank Herbert|9.99", "Beloved|Toni Morrison|12.50", "Neuromancer|William Gibson|8.25"]
    for keys in (["Book", "Writer", "Cost"], ()):
        assert train(target.columns, target.rows, labelled).map_site(site(rows, keys)).labels[0][:2] == [
            "title",
            "author",
        ]
