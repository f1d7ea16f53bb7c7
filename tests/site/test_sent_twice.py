"""No form acts twice."""

import re
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.db import connection, transaction
from django.urls import resolve, reverse
from django.utils import timezone

from labelwright.projects.models import Project
from labelwright.web.models import SentForm
from tests.site.forms import fragments_in, posts_in
from tests.site.routes import PAGES, pages
from tests.site.world import World
from tests.support.site import HTMX, client_of

pytestmark = pytest.mark.django_db

TEMPLATES = Path(__file__).parents[2] / "templates"


def _route(url):
    return resolve(urlsplit(url).path).view_name


def every_post(world):
    """Of each page, and of each dialog or fragment that a page opens. Like ones come once."""
    seen = set()
    for name, template in pages():
        user = world.users["outsider" if PAGES[name] == "site admin" else "admin"]
        client = world.clients[user.username]
        waiting = [(path, {}) for path in world.paths(name, template)]
        for path, headers in waiting:
            response = client.get(path, headers=headers)
            if response.status_code != 200 or "html" not in response["Content-Type"]:
                continue
            for url in fragments_in(path, response.text):
                if (kind := (re.match(r"(/projects/\d+)?", url).group(), _route(url))) not in seen:
                    seen.add(kind)
                    waiting.append((url, HTMX))
            for post in posts_in(path, response.text):
                kind = (re.sub(r"(?<!projects)/\d+", "", urlsplit(post.url).path), *dict(post.fields))
                if kind not in seen:
                    seen.add(kind)
                    yield user, post


def stored():
    tables = set(connection.introspection.table_names()) - {"django_session", SentForm._meta.db_table}
    with connection.cursor() as cursor:
        found = {}
        for table in tables:
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)} ORDER BY 1")
            found[table] = cursor.fetchall()
    return found


def test_no_form_or_button_acts_twice(make_user, run_jobs):
    posts = list(every_post(World(make_user, run_jobs)))
    before, acted, faults = stored(), set(), []
    for user, post in posts:
        route = _route(post.url)
        with transaction.atomic():
            client = client_of(user)
            signed_in = stored()["auth_user"]
            post.send(client)
            once = stored()
            second = post.send(client)
            changed = sorted(table for table, rows in stored().items() if rows != once[table])
            transaction.set_rollback(True)
        if once != before | {"auth_user": signed_in}:
            acted.add(route)
        # Each press of an Undo button means one change more. A double click on it is the browser's to stop.
        if changed and not (route.endswith(":undo") and not post.fields):
            faults.append(f"{route} changed {changed} again")
        if second.status_code >= 500:
            faults.append(f"{route} answered {second.status_code}")
    assert not faults, "\n".join(faults)
    assert acted >= {"projects:create", "projects:team", "accounts:tokens", "relations:start"}


def test_every_form_that_posts_has_an_id():
    """Also those that no page of the world shows."""
    forms = [
        (path.name, form)
        for path in TEMPLATES.rglob("*.html")
        for form in re.findall(r"<form\b.*?</form>", path.read_text("utf-8"), re.DOTALL)
        if re.match(r'<form(?:{%.*?%}|"[^"]*"|[^>"])*?(method="post"|hx-post=)', form, re.DOTALL)
    ]
    assert forms
    assert [name for name, form in forms if "{% form_tokens %}" not in form] == []


def _create(client, name, form_id="1"):
    return client.post(reverse("projects:create", args=["labeling"]), {"name": name, "form_id": form_id})


def test_a_repeat_leads_where_the_first_did_and_says_so(client):
    first, second = _create(client, "Stock"), _create(client, "Stock")
    assert second["Location"] == first["Location"]
    assert "sent already" in client.get(second["Location"], follow=True).text
    assert Project.objects.count() == 1


def test_a_changed_form_and_a_form_drawn_again_act(client):
    for name, form_id in [("Stock", "1"), ("Sales", "1"), ("Stock", "2")]:
        _create(client, name, form_id)
    assert Project.objects.count() == 3


def test_a_refused_form_may_be_sent_again(make_user, make_project):
    member = make_user("member")
    client = client_of(member)
    assert _create(client, "Stock").status_code == 403
    make_project("labeling").memberships.create(user=member, role="analyst")
    _create(client, "Stock")
    _create(client, "")
    assert Project.objects.filter(name="Stock").count() == SentForm.objects.count() == 1


def test_old_forms_are_forgotten(client):
    _create(client, "Stock")
    SentForm.objects.update(sent_at=timezone.now() - timedelta(days=15))
    _create(client, "Sales")
    assert SentForm.objects.count() == 1
