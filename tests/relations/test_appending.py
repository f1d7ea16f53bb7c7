"""Which rows an append sends to a real PostgreSQL table."""

import uuid
from importlib import import_module
from types import SimpleNamespace

import psycopg
import pytest
from django.apps import apps
from django.db import connection

from labelwright.backup.restoring import restore
from labelwright.backup.saving import save
from labelwright.jobs import queue
from labelwright.relations import connections
from labelwright.relations.models import Delivery
from labelwright.relations.relation import Origin
from labelwright.values.types import ColumnType
from tests.relations.toy import Car, column

pytestmark = pytest.mark.services

_CREATE = "CREATE TABLE cars (make text, year int, price numeric)"


@pytest.fixture
def append(shop, push, cars):
    """Appends cars of these makes, and gives the makes that the table then holds."""
    shop(_CREATE)

    def run(makes, table="cars", **more):
        cars.body = [Car([make, 2000, 5]) for make in makes]
        run.export = push(table, append="on", **more)
        assert run.export.job.error == ""
        return "".join(make for (make,) in shop(f"SELECT make FROM {table} ORDER BY 1"))

    return run


@pytest.fixture
def limited(shop, postgres_url, monkeypatch):
    """Makes the connection that of a role with no rights, and gives the role's name."""
    role = f"labelwright_test_{uuid.uuid4().hex}"
    try:
        shop(f"CREATE ROLE {role}; GRANT {role} TO current_user")
    except psycopg.errors.InsufficientPrivilege:
        pytest.skip("The user of TEST_POSTGRES_URL may not create roles.")
    monkeypatch.setenv("LABELWRIGHT_CONNECTION_SHOP", f"{postgres_url}?options=-crole%3D{role}")
    yield role
    shop(f"DROP OWNED BY {role}; DROP ROLE {role}")


def test_columns_go_by_name_and_empty_ones_get_their_defaults(shop, push, cars):
    shop("CREATE SCHEMA s; CREATE TABLE s.cars (price text, year serial, MAKE text[], note text DEFAULT 'n')")
    cars.body = [Car(["Ford; Ka", None, "9.50"])] * 2
    assert push("s.cars", append="on").job.error == ""
    assert shop("SELECT * FROM s.cars") == [("9.50", n, ["Ford", "Ka"], "n") for n in (1, 2)]


@pytest.mark.parametrize(
    ("columns", "complaint"),
    [
        ("make text, year int", "no column “price”"),
        ("make int, year int, price numeric", "Ford"),
        ("make text, year int NOT NULL, price text", "violates not-null"),
    ],
)
def test_an_append_that_does_not_fit_adds_nothing_and_counts_nothing_as_sent(shop, push, columns, complaint):
    assert "no table “cars”" in push(append="on").job.error
    shop(f"CREATE TABLE cars ({columns})")
    made = push(append="on")
    assert complaint in made.job.error
    assert (shop("SELECT * FROM cars"), made.finished_at, Delivery.objects.count()) == ([], None, 0)


def test_only_added_rows_are_sent_in_any_order_and_equal_rows_are_counted(append):
    assert append("abcde") == "abcde"
    assert append("jihgfedcba") == "abcdefghij"
    assert append.export.rows == 5
    assert "has had 5 of these rows already" in append.export.notices[0]
    assert append("akka") == "aabcdefghijkk"
    assert append("kaak") == "aabcdefghijkk"
    assert append.export.rows == 0


def test_rows_are_told_apart_across_batches(append, shop):
    makes = [f"{number} {'x' * 5000}" for number in range(600)]
    append(makes[::2])
    assert append(makes) == append(makes[::-1])
    assert sorted(make for (make,) in shop("SELECT make FROM cars")) == sorted(makes)


def test_a_corrected_row_is_named_and_not_doubled(shop, push, cars):
    cars.body = [Car([make, 2000, 5], Origin("ad", 1, identity=ad)) for make, ad in ["a1", "b2", "b2"]]
    push()
    cars.body[1] = Car(["B", 2000, "on request"], Origin("ad", 1, identity="2"))
    cars.body.append(Car(["a", 2000, 5], Origin("ad", 1, identity="3")))
    made = push(append="on")
    assert shop("SELECT make FROM cars ORDER BY 1") == [("a",), ("a",), ("b",), ("b",)]
    assert made.notices[-1] == "1 row was sent earlier with other values, which the table keeps: row 2."


def test_other_columns_a_new_name_or_a_removed_export_send_nothing_twice(append, shop, client, url):
    append("ab")
    client.post(url("remove", append.export.pk))
    shop("ALTER TABLE cars RENAME TO autos")
    shop(_CREATE)
    assert append("ab") == "ab"
    assert append("abc", "public.autos", column=["make"]) == "abc"


def test_each_table_is_sent_its_own_rows_even_beside_equal_ones_of_others(append, shop):
    append("ab")
    shop("CREATE TABLE vans (LIKE cars); INSERT INTO vans VALUES ('a', 2000, 5)")
    assert append("ab", "vans") == "aab"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (f"DROP TABLE cars; {_CREATE}", "aabc"),
        (f"DROP TABLE cars; {_CREATE}; INSERT INTO cars VALUES ('z')", "aabcz"),
        ("CREATE TABLE dump AS TABLE cars; DROP TABLE cars; ALTER TABLE dump RENAME TO cars", "aabc"),
        ("TRUNCATE cars", "aabc"),
        ("DELETE FROM cars", "aabc"),
        ("DELETE FROM cars WHERE make = 'b'", "aac"),
        ("VACUUM FULL cars", "aabc"),
    ],
)
def test_a_table_that_was_made_again_or_emptied(append, shop, change, expected):
    append("ab")
    shop(change)
    assert append("abac") == append("abac") == expected


def test_rows_that_the_first_release_sent_are_not_sent_again(append, shop):
    append("ab")
    shop("UPDATE cars SET price = 5.00")
    Delivery.objects.all().delete()
    migration = import_module("labelwright.relations.migrations.0003_earlier_deliveries")
    migration.note_tables(apps, SimpleNamespace(connection=connection))
    assert append("abc") == "abc"
    assert append("abcca") == "aabcc"


def test_rows_sent_after_a_backup_are_not_sent_again_once_it_is_restored(
    transactional_db, append, tmp_path, client, user
):
    append("ab")
    save(tmp_path / "site.backup")
    append("abc")
    restore(tmp_path / "site.backup", replace=True)
    client.force_login(user)
    assert append("abcd") == "abcd"


def test_a_connection_that_may_only_insert(append, shop, push, limited):
    shop(f"GRANT INSERT ON cars TO {limited}")
    append("ab")
    assert append("abc") == "abc"
    shop("TRUNCATE cars")
    assert append("abc") == "abc"
    Delivery.objects.update(complete=False, digests=b"")
    assert "may hold some of these rows" in push(append="on").job.error


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("then", ["retry", "append again"])
def test_a_worker_that_dies_around_the_commit(
    append, shop, push, cars, user, run_jobs, monkeypatch, committed, then
):
    append("a")
    cars.body.append(Car(["b", 2000, 5]))

    class Dying(psycopg.Connection):
        def commit(self):
            super().commit() if committed else super().rollback()
            self.close()
            raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(connections.psycopg, "connect", Dying.connect)
        died = push(append="on")
    assert (died.finished_at, len(shop("TABLE cars"))) == (None, 1 + committed)
    if then == "append again":
        assert append("ab") == "ab"
    queue.retry(died.job, user)
    run_jobs()
    assert shop("SELECT make FROM cars ORDER BY 1") == [("a",), ("b",)]
    assert append("abc") == "abc"


def test_an_append_waits_for_another_to_the_same_table(append, shop, push, monkeypatch):
    monkeypatch.setattr(connections, "_SECONDS_TO_WAIT", 1)
    shop("SELECT pg_advisory_lock(hashtext('labelwright'), 'cars'::regclass::oid::int)")
    assert "lock timeout" in push(append="on").job.error


@pytest.mark.parametrize(
    ("declared", "following"),
    [
        ("serial", 8),
        ("int GENERATED ALWAYS AS IDENTITY", 8),
        ("int GENERATED BY DEFAULT AS IDENTITY (START 7)", 8),
        ("int GENERATED BY DEFAULT AS IDENTITY (START 100)", 100),
        ("int GENERATED BY DEFAULT AS IDENTITY (INCREMENT -1)", -4),
        ("bigint DEFAULT nextval('shared')", 8),
    ],
)
def test_a_sequence_moves_past_the_appended_ids_and_never_back(shop, push, cars, declared, following):
    shop(f'CREATE SEQUENCE shared; CREATE TABLE "Cars" ("Id" {declared} PRIMARY KEY)')
    cars.header = [column("id", ColumnType.INTEGER)]
    cars.body = [Car([number]) for number in (1, 7, -3, 2)]
    assert push("Cars", append="on").job.error == ""
    assert shop('INSERT INTO "Cars" DEFAULT VALUES RETURNING "Id"') == [(following,)]


def test_a_sequence_that_may_not_be_moved_adds_nothing(shop, push, cars, limited):
    shop(f"CREATE TABLE cars (make text, year serial, price text); GRANT ALL ON cars TO {limited}")
    del cars.body[1:]
    assert "permission denied for sequence" in push(append="on").job.error
    assert shop("TABLE cars") == []
