"""A real PostgreSQL, behind a relay that stops answering."""

import socket

import psycopg
import pytest

from labelwright import configuration
from labelwright.errors import LabelwrightError
from labelwright.relations import connections
from labelwright.relations.models import Access
from tests.support.processes import service_url
from tests.support.relay import Relay


@pytest.fixture
def relay(monkeypatch):
    with psycopg.connect(service_url("TEST_POSTGRES_URL")) as direct:
        info = direct.info
        host, port, user, name, password = info.host, info.port, info.user, info.dbname, info.password

    def connect():
        if not host.startswith("/"):
            return socket.create_connection((host, port))
        local = socket.socket(socket.AF_UNIX)
        local.connect(f"{host}/.s.PGSQL.{port}")
        return local

    made = Relay(connect)
    url = f"postgresql://{user}:{password}@127.0.0.1:{made.port}/{name}"
    monkeypatch.setenv("LABELWRIGHT_CONNECTION_SHOP", url)
    yield made
    made.close()


@pytest.mark.services
def test_a_slow_statement_goes_on_and_a_silent_server_is_left(relay, project, granted, monkeypatch):
    monkeypatch.setattr(connections, "_SECONDS_TO_WAIT", 0.05)
    monkeypatch.setitem(configuration.POSTGRES_TIMEOUTS, "connect_timeout", 2)  # The least that libpq takes.
    answers = []

    def ask_twice():
        with connections.connect(project, "shop", Access.READ) as connection:
            answers.append(connection.execute("SELECT 1 FROM pg_sleep(0.3)").fetchone())
            relay.fall_silent()
            connection.execute("SELECT 2")

    with pytest.raises(LabelwrightError, match="“shop” was lost"):
        ask_twice()
    assert answers == [(1,)]


def test_the_sites_own_database_has_timeouts_that_its_url_may_change(monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", "postgresql:///labels?keepalives_idle=99")
    options = configuration.database(tmp_path)["OPTIONS"]
    assert (options["connect_timeout"], int(options["keepalives_idle"])) == (10, 99)
