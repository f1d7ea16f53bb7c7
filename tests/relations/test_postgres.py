import socket
import traceback
from decimal import Decimal

import psycopg
import pytest

from labelwright.errors import LabelwrightError
from labelwright.files.schemas import Column
from labelwright.jobs.models import Job, State
from labelwright.relations import connections, remote_tables
from labelwright.relations.models import Export
from labelwright.relations.relation import Origin, Row

services = pytest.mark.services


@pytest.fixture
def shop(postgres_url, monkeypatch):
    """Runs SQL in the database behind the connection "shop"."""
    monkeypatch.setenv("LABELWRIGHT_CONNECTION_SHOP", postgres_url)
    with psycopg.connect(postgres_url, autocommit=True) as connection:

        def run(query):
            result = connection.execute(query)
            return result.fetchall() if result.description else None

        yield run


@pytest.fixture
def push(export):
    return lambda table="cars", **more: export(
        format="postgres", connection="shop", table=table, may_fail=True, **more
    )


@services
def test_a_new_table_is_typed_and_never_replaced(shop, push, cars):
    cars.body.append(Row(['\\N\t"a"\r\n\\.', -5, None], Origin("ad 5")))
    made = push('order"; --')
    rows = [
        ("Ford", 2009, Decimal("1250.50"), None),
        ("<b>Fiat</b>", None, None, "on request"),
        ('\\N\t"a"\r\n\\.', -5, None, None),
    ]
    assert shop('SELECT make, year, price, price_text FROM "order""; --"') == rows
    assert (made.rows, made.file, len(made.notices)) == (3, None, 1)
    assert "exists, and was left as it is" in push('order"; --').job.error
    assert shop('SELECT * FROM "order""; --"') == rows


@services
def test_appending_goes_by_name_and_leaves_empty_columns_to_their_defaults(shop, push, cars):
    shop("CREATE SCHEMA s; CREATE TABLE s.cars (price text, year serial, MAKE text[], note text DEFAULT 'n')")
    cars.body = [Row(["Ford; Ka", None, "on request"], Origin("ad 1"))]
    for _time in range(2):
        assert push("s.cars", append="on").job.error == ""
    assert shop("SELECT * FROM s.cars") == [("on request", n, ["Ford", "Ka"], "n") for n in (1, 2)]


@services
@pytest.mark.parametrize(
    ("columns", "complaint"),
    [
        ("make text, year int", "no column “price”"),
        ("make text, year int, price numeric", "on request"),
        ("make text, year int, price numeric(9, 0), price_text text", "1250.50 has more"),
        ("make text, year int NOT NULL, price text", "violates not-null"),
        ("make varchar(4), year int, price text", "too long"),
    ],
)
def test_an_append_that_does_not_fit_adds_nothing(shop, push, columns, complaint):
    shop(f"CREATE TABLE cars ({columns})")
    made = push(append="on")
    assert complaint in made.job.error
    assert (shop("SELECT * FROM cars"), made.finished_at) == ([], None)


@services
def test_a_worker_that_dies_after_the_commit_does_not_append_twice(shop, push, run_jobs):
    assert "no table “cars”" in push(append="on").job.error
    shop("CREATE TABLE cars (make text, year int, price text)")
    made = push(append="on")

    def run_again(**fields):
        Export.objects.filter(pk=made.pk).update(finished_at=None, **fields)
        Job.objects.filter(pk=made.job.pk).update(state=State.QUEUED)
        run_jobs()
        return len(shop("SELECT * FROM cars"))

    assert run_again() == 2
    shop("BEGIN")
    [(aborted,)] = shop("SELECT pg_current_xact_id()::text")
    shop("ROLLBACK")
    assert run_again(transaction_id=aborted) == 4


@services
def test_a_table_is_read_as_a_target(shop):
    shop(
        "CREATE TABLE books (id serial PRIMARY KEY, isbn text UNIQUE NOT NULL, tags text[], price money, "
        '"sold %" timestamptz, new boolean NOT NULL DEFAULT true);'
        "INSERT INTO books VALUES (2, '02', NULL, NULL, NULL), (1, '01', '{a,b}', 1.5, '2020-01-02')"
    )
    assert remote_tables.list_tables("shop") == ["public.books"]
    target = remote_tables.read_target("shop", "public.books", most_rows=1)
    assert target.columns == (
        Column("id", "integer"),
        Column("isbn", required=True, key=True),
        Column("tags", repeats=True),
        Column("price", "number"),
        Column("sold %", "date"),
        Column("new", "boolean"),
    )
    assert target.rows == [["1", "01", "a; b", "1.50", "2020-01-02", "true"]]


@services
def test_the_tables_of_a_labelwright_site_and_of_postgres_are_out_of_reach(shop, push):
    shop("CREATE TABLE projects_uploadchunk (); CREATE TABLE auth_user (make text, year int, price text)")
    assert remote_tables.list_tables("shop") == []
    for table in ("public.auth_user", "pg_catalog.pg_authid"):
        with pytest.raises(LabelwrightError, match="no table"):
            remote_tables.read_target("shop", table)
    assert "no table" in push("auth_user", append="on").job.error


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("postgresql://keeper:hush@127.0.0.1:{port}/vault", "does not answer"),
        ("postgresql://keeper:hush%zz@127.0.0.1:{port}/vault", "not valid"),
        ("mysql://keeper:hush@127.0.0.1:{port}/vault", "not valid"),
    ],
)
def test_no_part_of_the_url_is_shown_or_logged(client, url, push, monkeypatch, caplog, address, cause):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        monkeypatch.setenv("LABELWRIGHT_CONNECTION_SHOP", address.format(port=port))
        assert cause in push().job.error
        with pytest.raises(LabelwrightError) as raised, connections.connect("shop"):
            pass
    seen = (
        client.get(url("browse", "cars")).text
        + caplog.text
        + "".join(traceback.format_exception(raised.value))
    )
    assert "<option>shop</option>" in seen
    assert not [part for part in ("keeper", "hush", "vault", str(port)) if part in seen]
