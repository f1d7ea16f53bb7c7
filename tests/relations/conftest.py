import math
from copy import copy
from dataclasses import replace
from decimal import Decimal

import psycopg
import pytest
from django.urls import reverse

from labelwright.files.writers import Column
from labelwright.projects import workflows
from labelwright.relations.models import Access, Export
from labelwright.relations.relation import Origin, Relation, Row
from labelwright.values.types import ColumnType
from tests.support.site import HTMX


class Cars(Relation):
    key, name, url = "cars", "Used cars", "/"

    def __init__(self):
        self.header = [Column("make"), Column("year", ColumnType.INTEGER), Column("price", ColumnType.NUMBER)]
        self.body = [
            Row(
                ["Ford", 2009, Decimal("1250.50")],
                Origin("ad 1", approver="owner"),
                ["Ford", "2009", "1.250,50"],
            ),
            Row(["Opel", 2004, Decimal(900)], Origin("ad 2", reviewed=False, confidence=0.9)),
            Row(["<b>Fiat</b>", None, "on request"], Origin("ad 3", approver="owner")),
            Row(["Seat", 1998, None], Origin("ad 4", reviewed=False, confidence=0.4)),
        ]

    def columns(self):
        return self.header

    def count(self):
        return len(self.body)

    def rows(self, start=0, stop=None):
        return iter(self.body[start:stop])

    def narrowed(self, min_confidence):
        least = math.inf if min_confidence is None else min_confidence
        kept = copy(self)
        kept.body = [row for row in self.body if row.origin.reviewed or row.origin.confidence >= least]
        return kept

    def other_downloads(self):
        return [("Tagged ads", "/tagged/")]


@pytest.fixture
def cars():
    return Cars()


@pytest.fixture
def project(make_project, cars, monkeypatch):
    """Its only relation is `cars`."""
    workflow = replace(workflows.get("labeling"), relations=lambda project: [cars])
    monkeypatch.setitem(workflows._workflows, "labeling", workflow)
    return make_project("labeling")


@pytest.fixture
def url(project):
    return lambda name, *arguments: reverse(f"relations:{name}", args=[project.pk, *arguments])


@pytest.fixture
def export(client, url, run_jobs):
    """Presses the page's button, and lets the job run."""

    def make(may_fail=False, **fields):
        response = client.post(url("start", "cars"), {"format": "csv", **fields}, headers=HTMX)
        assert response.status_code == 204, response.text
        run_jobs(may_fail)
        return Export.objects.latest("pk")

    return make


@pytest.fixture
def fetch(client, url):
    return lambda export: client.get(url("file", export.pk)).getvalue()


@pytest.fixture
def granted(project):
    for access in Access:
        project.connection_grants.create(connection="shop", access=access)


@pytest.fixture
def shop(postgres_url, monkeypatch, granted):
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
