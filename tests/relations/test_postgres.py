import io
import json
import socket
import traceback
from datetime import datetime
from decimal import Decimal

import pytest

from labelwright.errors import LabelwrightError
from labelwright.files.schemas import Column
from labelwright.relations import connections, remote_tables
from labelwright.relations.models import Access
from tests.relations.toy import Car

services = pytest.mark.services


@services
def test_a_new_table_is_typed_and_never_replaced(shop, push, cars):
    cars.body.append(Car(['\\N\t"a"\r\n\\.', -5, None]))
    made = push('order"; --')
    rows = [
        ("Ford", 2009, Decimal("1250.50")),
        ("<b>Fiat</b>", None, None),
        ('\\N\t"a"\r\n\\.', -5, None),
    ]
    assert shop('SELECT make, year, price FROM "order""; --"') == rows
    assert (made.rows, made.file, len(made.notices)) == (3, None, 0)
    assert "exists, and was left as it is" in push('order"; --').job.error
    assert shop('SELECT * FROM "order""; --"') == rows


@services
def test_a_table_is_read_as_a_target(shop, project):
    shop(
        "CREATE TABLE books (id serial PRIMARY KEY, isbn text UNIQUE NOT NULL, tags text[], price money, "
        '"sold %" timestamptz, new boolean NOT NULL DEFAULT true);'
        "INSERT INTO books VALUES (2, '02', NULL, NULL, NULL), (1, '01', '{a,b}', 1.5, '2020-01-02 09:30-03')"
    )
    assert remote_tables.list_tables(project, "shop") == ["public.books"]
    rows = io.BytesIO()
    target = remote_tables.read_target(project, "shop", "public.books", rows).target
    assert target.columns == (
        Column("id", "integer"),
        Column("isbn", required=True, key=True),
        Column("tags", repeats=True),
        Column("price", "number"),
        Column("sold %", "datetime"),
        Column("new", "boolean"),
    )
    first, second = (list(json.loads(line).values()) for line in rows.getvalue().splitlines())
    assert datetime.fromisoformat(first.pop(4)) == datetime.fromisoformat("2020-01-02 09:30-03:00")
    assert (first, second) == (["1", "01", "a; b", 1.5, "true"], ["2", "02", "", "", "", "true"])


@services
def test_the_tables_of_a_labelwright_site_and_of_postgres_are_out_of_reach(shop, push, project):
    shop("CREATE TABLE projects_uploadchunk (); CREATE TABLE auth_user (make text, year int, price text)")
    assert remote_tables.list_tables(project, "shop") == []
    for table in ("public.auth_user", "pg_catalog.pg_authid"):
        with pytest.raises(LabelwrightError, match="no table"):
            remote_tables.read_target(project, "shop", table, io.BytesIO())
    assert "no table" in push("auth_user", append="on").job.error


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("postgresql://keeper:hush@127.0.0.1:{port}/vault", "does not answer"),
        ("postgresql://keeper:hush%zz@127.0.0.1:{port}/vault", "not valid"),
        ("mysql://keeper:hush@127.0.0.1:{port}/vault", "not valid"),
    ],
)
def test_no_part_of_the_url_is_shown_or_logged(
    client, url, project, granted, push, monkeypatch, caplog, address, cause
):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        monkeypatch.setenv("LABELWRIGHT_CONNECTION_SHOP", address.format(port=port))
        assert cause in push().job.error
        with pytest.raises(LabelwrightError) as raised, connections.connect(project, "shop", Access.READ):
            pass
    seen = (
        client.get(url("choose_download", "cars")).text
        + caplog.text
        + "".join(traceback.format_exception(raised.value))
    )
    assert "<option>shop</option>" in seen
    assert not [part for part in ("keeper", "hush", "vault", str(port)) if part in seen]
