"""A mapping's target read from PostgreSQL, and its rows appended there."""

import psycopg
import pytest
from django.urls import reverse

from extraction.models import Target
from labelwright.relations.models import Access

pytestmark = pytest.mark.services


@pytest.fixture
def store(postgres_url, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_CONNECTION_STORE", postgres_url)
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute("CREATE TABLE books (title text, author text, price numeric)")
        yield connection


def grant(analyst, *kinds):
    for access in kinds:
        analyst.project.connection_grants.create(connection="store", access=access)


def take(analyst, table="public.books", **more):
    response = analyst.post("take_target", connection="store", table=table, **more)
    analyst.run_jobs()
    return response


def append(analyst, store, key="new-rows"):
    fields = {"format": "postgres", "connection": "store", "table": "books", "append": "on"}
    response = analyst.client.post(reverse("relations:start", args=[analyst.project.pk, key]), fields)
    assert response.status_code == 302, response.text
    analyst.run_jobs()
    return sorted(store.execute("SELECT title, author, price::text FROM books"))


def test_only_a_project_that_may_read_sees_the_connection_and_its_tables(newcomer, make_analyst, store):
    grant(make_analyst(), Access.READ)
    grant(newcomer, Access.WRITE)
    assert "PostgreSQL table" not in newcomer.text("target")
    listed = newcomer.client.get(newcomer.url("database_tables"), {"connection": "store"})
    assert (listed.status_code, "public.books" in listed.text) == (422, False)
    assert "may not read" in take(newcomer, status=422).text
    assert not Target.objects.exists()

    grant(newcomer, Access.READ)
    assert "PostgreSQL table" in newcomer.text("target")
    assert "public.books" in newcomer.text("database_tables", connection="store")
    take(newcomer)
    assert [column.name for column in newcomer.target.columns()] == ["title", "author", "price"]


def test_a_target_keeps_every_row_in_the_order_of_its_key(newcomer, store):
    store.execute(
        'CREATE TABLE many (id int PRIMARY KEY, "a;b" text);'
        "INSERT INTO many SELECT n, E'1,\"\\u2028' || n FROM generate_series(1500, 1, -1) n"
    )
    grant(newcomer, Access.READ)
    take(newcomer, "public.many")
    assert newcomer.table() == [(str(n), f'1,"\u2028{n}') for n in range(1, 1501)]
    assert newcomer.target.columns()[0].key


def test_a_table_past_the_limit_is_refused_and_not_cut(newcomer, store, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_MAX_ROWS", "2")
    store.execute("INSERT INTO books VALUES ('a'), ('b'), ('c')")
    grant(newcomer, Access.READ)
    assert "LABELWRIGHT_MAX_ROWS" in take(newcomer, status=422).text
    assert not Target.objects.exists()


def test_new_rows_go_in_once_whatever_is_added_or_corrected(analyst, store):
    grant(analyst, Access.WRITE)
    analyst.upload("rows", "own.csv", "title\nKim\n")
    first, later = analyst.books[:5], [(f"{t} II", a, p) for t, a, p in analyst.books[:5]]
    site = analyst.add("shop", first)
    analyst.approve(site)
    assert append(analyst, store) == sorted(first)
    analyst.add("shop", later)
    assert append(analyst, store) == sorted(first + later)

    analyst.post("reopen", site.pk)
    analyst.approve(site, ("author", "title", "price"))
    assert analyst.table(flags=True)[1][:3] != first[0]
    assert append(analyst, store) == sorted(first + later)


def test_the_whole_table_does_not_send_back_the_rows_that_it_took(newcomer, store):
    store.execute("INSERT INTO books VALUES ('Kim', 'Rudyard Kipling', 3.50)")
    grant(newcomer, *Access)
    take(newcomer)
    newcomer.approve(newcomer.add("shop"))
    assert append(newcomer, store, "table") == sorted([("Kim", "Rudyard Kipling", "3.50"), *newcomer.books])
