"""What must hold of every page and every API answer, whoever wrote it."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.site.routes import PAGES, operations, pages
from tests.site.world import PLACES, World, markup

pytestmark = pytest.mark.django_db

# A download of all the tables has to read each, as has a recipe. A preview reads up to eight.
_READS_EVERY_TABLE = {"relations:download_all", "download_recipe", "imports:preview"}


def read_everything(world):
    """Each route that answers a GET: its name, its response, and how many queries that took."""
    for name, template in pages():
        client = world.clients["outsider" if PAGES[name] == "site admin" else "admin"]
        for place, path in enumerate(world.paths(name, template)):
            yield (name, place), *_counted(client.get, path)
    for name, method, template, _details in operations():
        for place, path in enumerate(world.paths(name, template) if method == "get" else ()):
            yield (name, place), *_counted(world.apis["admin"], method, path)


def _counted(request, *arguments):
    # A first visit may claim ads, or note that a token is in use.
    if (response := request(*arguments)).status_code == 405:
        return response, 0
    with CaptureQueriesContext(connection) as queries:
        response = request(*arguments)
        response.getvalue()
    return response, len(queries)


def test_no_page_makes_more_queries_for_more_data(make_user, run_jobs):
    world = World(make_user, run_jobs)
    before = {name: (response.status_code, queries) for name, response, queries in read_everything(world)}
    world.grow(4)
    grown = []
    for name, response, queries in read_everything(world):
        status, queries_before = before[name]
        assert response.status_code == status, name
        if queries > queries_before and name[0] not in _READS_EVERY_TABLE:
            grown.append(f"{name}: {queries_before} queries, then {queries}")
    assert not grown, "\n".join(grown)


def test_markup_in_what_users_give_stays_text(make_user, run_jobs):
    responses = {name: response for name, response, _queries in read_everything(World(make_user, run_jobs))}
    html = {name: each.text for name, each in responses.items() if "html" in each["Content-Type"]}
    for place in PLACES:
        assert [name for name, text in html.items() if markup(place) in text] == []
        assert any(f"&lt;img src={place}&gt;" in text for text in html.values()), f"No page shows a {place}."
