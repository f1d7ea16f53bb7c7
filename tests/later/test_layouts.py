"""A mapping, and a table's names, belong to a layout."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extraction.models import Suggestion
from labeling.engine.table_rows import TableRows
from labelwright.later_files.sketches import sketch
from labelwright.later_files.sources import Known, match
from tests.later import stock
from tests.later.people import as_csv, as_jsonl, only
from tests.later.stock import COLUMNS, JANUARY

FIRST = [
    "Anna",
    "Boris",
    "Clara",
    "Denis",
    "Edith",
    "Felix",
    "Greta",
    "Hugo",
    "Irene",
    "Jonas",
    "Karin",
    "Louis",
]
LAST = [
    "Adler",
    "Brandt",
    "Castro",
    "Dumont",
    "Evans",
    "Fischer",
    "Garcia",
    "Horvat",
    "Ivanov",
    "Jansen",
    "Keller",
    "Lopez",
    "Moreau",
]
BOOK_COLUMNS = ["isbn", "author", "translator", "price"]
NUMBERED = [f"column {number}" for number in range(1, 5)]


def books(numbers):
    people = [f"{first} {last}" for first in FIRST for last in LAST]
    random.Random(0).shuffle(people)
    return [
        {
            "isbn": f"978-0-{1000 + n}",
            "author": people[2 * n],
            "translator": people[2 * n + 1],
            "price": f"{9 + n}.50",
        }
        for n in numbers
    ]


def start_books(analyst):
    is_mapped = analyst.project.workflow_key == "extraction"
    if is_mapped:
        analyst.set_target(isbn="text", author="text", translator="text", price="number")
    analyst.add("books-1.csv", as_csv(books(range(10)), BOOK_COLUMNS, False))
    analyst.approve(dict(zip(NUMBERED, BOOK_COLUMNS, strict=True))) if is_mapped else analyst.name_columns(
        BOOK_COLUMNS
    )
    return analyst


@pytest.mark.django_db
@pytest.mark.parametrize("workflow", ["labeling", "extraction"])
@pytest.mark.parametrize("mode", ["Add the rows", "Update by key"])
@pytest.mark.parametrize(
    ("columns", "headers", "said"),
    [
        (["product", "sku", "depot", "price"], {}, "in another order"),
        ([*COLUMNS, "note"], {}, "“note” is a new column"),
        (COLUMNS, {"price": "cost"}, "“price” is now called “cost”"),
        (COLUMNS[:3], {}, "no column “price”"),
    ],
    ids=["swapped", "added", "renamed", "dropped"],
)
def test_the_same_rows_in_another_layout_are_not_doubled(analyst_of, workflow, mode, columns, headers, said):
    analyst = stock.start(analyst_of(workflow))
    rows = [row | {"note": f"checked by {name}"} for row, name in zip(JANUARY, FIRST, strict=False)]
    preview = analyst.add("other.csv", as_csv(rows, columns, headers), mode=mode)
    assert said in preview
    assert "0 new 0 changed 0 gone 10 the same" in preview
    assert only(analyst.table(), COLUMNS) == only(JANUARY, COLUMNS)
    if workflow == "extraction":
        [site] = analyst.sites()
        assert (site["records"], site["open_records"]) == (10, 10 if "note" in columns else 0)


@pytest.mark.django_db
def test_a_script_that_sends_the_same_records_in_another_layout_doubles_none(analyst_of):
    analyst = stock.start(analyst_of("extraction"))
    analyst.send("/extraction/sources", "other.csv", as_csv(JANUARY, COLUMNS[::-1], {"price": "cost"}))
    assert only(analyst.table(), COLUMNS) == only(JANUARY, COLUMNS)
    assert len(analyst.sites()) == 1


@pytest.mark.django_db
def test_only_a_new_field_asks_for_a_look_and_that_can_be_undone(analyst_of):
    analyst = stock.start(analyst_of("extraction"))
    analyst.add("stock-mar.csv", stock.FILES["stock-mar.csv"][1])
    [site] = analyst.sites()
    assert site["layout_changes"] == ["“colour” is a new column."]
    assert analyst.api("post", "/extraction/approve-confident", {"threshold": 0})["approved"] == 0
    before = analyst.table()
    assert (len(before), {row["colour"] for row in before}) == (13, {""})
    analyst.approve({"colour": "colour"})
    assert {row["colour"] for row in analyst.table()} == {"", "red", "blue"}
    analyst.undo()
    assert (analyst.table(), analyst.sites()[0]["open_records"]) == (before, 11)


@pytest.mark.django_db
@pytest.mark.parametrize(
    "as_file",
    [
        as_csv,
        lambda rows, columns, _headers: as_jsonl(
            {"source": "s", "elements": [row[name] for name in columns]} for row in rows
        ),
    ],
    ids=["table", "elements"],
)
def test_records_whose_layout_nothing_proves_wait_and_are_credited_to_nobody(analyst_of, as_file):
    analyst = analyst_of("extraction")
    analyst.set_target(isbn="text", author="text", translator="text", price="number")
    analyst.add("books-1.txt", as_file(books(range(10)), BOOK_COLUMNS, False))
    analyst.approve(BOOK_COLUMNS)
    swapped = ["isbn", "translator", "author", "price"]
    said = analyst.add("books-2.txt", as_file(books(range(10, 20)), swapped, False))
    assert "Its rows will wait until you approve the site again." in said
    assert only(analyst.table(), BOOK_COLUMNS) == only(books(range(10)), BOOK_COLUMNS)
    assert analyst.sites()[0]["open_records"] == 10
    analyst.approve(swapped)
    assert only(analyst.table(), BOOK_COLUMNS) == only(books(range(20)), BOOK_COLUMNS)


@pytest.mark.django_db
@pytest.mark.parametrize("workflow", ["labeling", "extraction"])
def test_rows_that_both_files_have_prove_which_column_is_which(analyst_of, workflow):
    analyst = start_books(analyst_of(workflow))
    said = analyst.add(
        "books-2.csv", as_csv(books(range(6, 20)), ["price", "translator", "author", "isbn"], False)
    )
    assert "Nothing proves" not in said
    assert only(analyst.table(), BOOK_COLUMNS) == only(books(range(20)), BOOK_COLUMNS)


@pytest.mark.django_db
def test_a_person_says_which_column_of_a_table_is_which_and_a_script_is_refused(analyst_of):
    analyst = start_books(analyst_of("labeling"))
    content = as_csv(books(range(10, 20)), ["isbn", "translator", "author", "price"], False)
    assert (
        "Nothing proves"
        in analyst.send("/labeling/tables", "books-2.csv", content, status=422, later_of="auto")["detail"]
    )
    assert "Nothing proves that “column 2” is still “author”" in analyst.upload("books-2.csv", content)
    analyst.choose("column-column 2", "translator")
    assert analyst.menus()["column-column 3"] == "author"
    analyst.accept()
    assert only(analyst.table(), BOOK_COLUMNS) == only(books(range(20)), BOOK_COLUMNS)


@pytest.mark.django_db
def test_headers_that_the_values_contradict_prove_nothing(analyst_of):
    analyst = stock.start(analyst_of("extraction"))
    analyst.add(
        "stock-feb.csv",
        as_csv(stock.FEBRUARY, COLUMNS, {"product": "depot", "depot": "product"}),
        mode="Add the rows",
    )
    assert only(analyst.table(), COLUMNS) == only(JANUARY, COLUMNS)
    assert "The values of “depot” are not like those that it had." in analyst.sites()[0]["layout_changes"]


@pytest.mark.django_db
def test_a_column_in_another_unit_is_not_the_old_one_renamed(analyst_of):
    analyst = stock.start(
        analyst_of("extraction"),
        as_csv(JANUARY, COLUMNS, {"price": "price (USD)"}),
        [*COLUMNS[:3], "price (USD)"],
    )
    analyst.add("stock-feb.csv", as_csv(map(stock.item, range(10, 20)), COLUMNS, {"price": "price (EUR)"}))
    assert (len(analyst.table()), analyst.sites()[0]["open_records"]) == (10, 10)


@pytest.mark.django_db
def test_a_site_whose_every_field_is_none_is_not_confident(analyst_of):
    analyst = analyst_of("extraction")
    analyst.set_target(title="text")
    analyst.add("stock.csv", as_csv(JANUARY, COLUMNS))
    Suggestion.objects.update(ranked=[[(None, 1.0)]] * len(COLUMNS))
    assert analyst.api("post", "/extraction/approve-confident", {"threshold": 0.9})["approved"] == 0
    assert analyst.table() == []


@pytest.mark.django_db
def test_names_and_ignored_columns_hold_for_the_table_reversed(analyst_of):
    columns = ["sku", "a", "product", "b", "price", "c"]
    rows = [
        row | {"a": name, "b": f"2026-01-{n + 10}", "c": str(n % 2)}
        for n, (row, name) in enumerate(zip(JANUARY, FIRST, strict=False))
    ]
    names = ["stock code", None, "article", None, "fee", None]
    analyst = analyst_of("labeling")
    analyst.add("one.csv", as_csv(rows, columns, False))
    analyst.name_columns(names)
    before = analyst.table()
    analyst.add("two.csv", as_csv(rows, columns[::-1], False))
    assert analyst.table() == [row | {"file": "one.csv", "flags": ""} for row in before]

    other = analyst_of("labeling")
    other.add("two.csv", as_csv(rows, columns[::-1], False))
    found = other.api("get", f"/labeling/tables/{other.project.tables.get().pk}/columns")["items"]
    assert [(each["proposed"], each["candidates"][0]["score"] > 0.6) for each in found[1::2]] == [
        (name, True) for name in ["fee", "article", "stock code"]
    ]


def test_a_rank_that_runs_on_is_not_taken_for_another_column_of_numbers():
    kind = TableRows()
    before = [[str(n), f"{FIRST[n % 12]} {LAST[n % 13]}", str(100 + 3 * n % 97)] for n in range(1, 99)]
    after = [[str(n), f"{FIRST[n % 12]} {LAST[n % 11]}", str(n * 7 % 89 + 10)] for n in range(100, 198)]
    known = Known("t", [], sketch(dict.fromkeys(kind.columns(before), ()), kind.fields(before)))
    assert not match(known, kind, after, "t").is_proved


def test_one_row_that_is_alike_by_chance_proves_no_swap():
    kind, rows = TableRows(), [[each["author"], each["translator"]] for each in books(range(60))]
    known = Known("t", [], sketch(dict.fromkeys(kind.columns(rows), ()), kind.fields(rows[:30])))
    assert not match(known, kind, [rows[0][::-1], *rows[30:]], "t").is_proved


def random_table(seed):
    chance = random.Random(seed)
    makers = [
        lambda: chance.choice(["yes", "no"]),
        lambda: chance.choice(["yes", "no"]),
        lambda: f"{chance.choice(FIRST)} {chance.choice(LAST)}",
        lambda: f"{chance.choice(FIRST)} {chance.choice(LAST)}",
        lambda: f"{chance.uniform(1, 99):.2f}",
        lambda: f"{chance.uniform(1, 99):.2f}",
        lambda: chance.choice(["", "", "late", "damaged"]),
        lambda: f"2026-03-{chance.randint(10, 28)}",
    ]
    chosen = chance.sample(makers, chance.randint(2, len(makers)))
    return [[f"N{row}", *(make() for make in chosen)] for row in range(chance.randint(40, 80))]


@given(st.integers(0, 10_000), st.randoms(use_true_random=False), st.booleans())
def test_any_order_of_columns_is_followed(seed, chance, has_header):
    rows = random_table(seed)
    header = [f"h{place}" for place in range(len(rows[0]))] * has_header
    kind, order = TableRows(header), chance.sample(range(len(rows[0])), len(rows[0]))
    known = Known(
        "t", [], sketch({name: [own] for name, own in kind.columns(rows).items()}, kind.fields(rows[:-10]))
    )
    moved = [[row[place] for place in order] for row in rows[5:]]
    found = match(known, TableRows([header[place] for place in order] if header else []), moved, "other")
    assert (found.likeness.is_sure, found.is_proved) == (True, True)
    assert [kind.arranged(row, found.following.names(), {}) for row in moved] == rows[5:]


@pytest.mark.django_db
@pytest.mark.parametrize("workflow", ["labeling", "extraction"])
@settings(max_examples=5)
@given(order=st.permutations(COLUMNS), headers=st.sampled_from([None, False]))
def test_any_order_of_a_files_columns_gives_the_same_rows_and_names(analyst_of, workflow, order, headers):
    fields = NUMBERED if headers is False else COLUMNS
    analyst = stock.start(analyst_of(workflow), as_csv(JANUARY, COLUMNS, headers), fields)
    analyst.save_recipe()
    analyst.add("stock-feb.csv", as_csv(stock.FEBRUARY, order, headers))
    assert only(analyst.table(), COLUMNS) == only(
        stock.worked_out([JANUARY, stock.FEBRUARY], "update"), COLUMNS
    )
    assert only(analyst.apply("stock-feb.csv")[0], COLUMNS) == only(stock.FEBRUARY, COLUMNS)
