from dataclasses import replace

import psycopg
import pytest
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from labelwright.projects import workflows
from labelwright.relations.models import Access, Export
from tests.relations.toy import Cars
from tests.support.site import HTMX


@pytest.fixture
def cars():
    return Cars()


@pytest.fixture
def project(make_project, cars, monkeypatch):
    """Its only relation is `cars`."""
    workflow = replace(workflows.get("labeling"), relations=lambda project: [cars])
    monkeypatch.setitem(workflows._workflows, "labeling", workflow)
    cars.project = make_project("labeling")
    return cars.project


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


@pytest.fixture
def shown(client, url):
    """The page's rows, each as the texts of its cells."""

    def read(**query):
        page = LexborHTMLParser(client.get(url("table", "cars"), query).text)
        assert not page.css(".field-error"), page.css_first(".field-error").text()
        rows = page.css(".cells tbody tr:not(.hits)")
        return [["" if cell.css("s") else cell.text() for cell in row.css("td")] for row in rows]

    return read


@pytest.fixture
def post(client, url):
    def post_(view, of="", status=(200, 204), **fields):
        response = client.post(f"{url(view, 'cars')}?of={of}", {"of": of, **fields}, headers=HTMX)
        assert response.status_code in (status if isinstance(status, tuple) else [status]), response.text
        return response

    return post_
