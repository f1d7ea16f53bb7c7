"""Walks every route, with real objects behind it, as each role, an outsider and nobody."""

import re
from collections import defaultdict
from copy import deepcopy
from functools import partial
from itertools import product

import pytest
from django.db import transaction
from django.test import Client

from extraction.models import Site
from labelwright.jobs import recovery
from tests.site import markers
from tests.site.requests import good_body
from tests.site.routes import OPERATIONS, PAGES, operations, pages
from tests.site.world import ROLES, World

PEOPLE = [*ROLES, "outsider"]
# Who is turned away, and with what. The outsider is a site admin, with projects of their own.
REFUSALS = {
    "anyone": {},
    "signed in": {},
    "owner": {"analyst": 404, "annotator": 404, "outsider": 404},
    "site admin": dict.fromkeys(ROLES, 403),
    "any analyst": {"annotator": 403},
    "admin": {"analyst": 403, "annotator": 403, "outsider": 404},
    "analyst": {"annotator": 403, "outsider": 404},
    "annotator": {"outsider": 404},
}


def test_every_route_is_known():
    assert {name for name, _path in pages()} == set(PAGES)
    assert sorted(name for name, *_ in operations()) == sorted(OPERATIONS)


def open_page(world, who, path):
    client, field = world.clients[who], world.ids["field_id"]
    session = deepcopy(client.cookies)
    answers = [_answer(client.get, path), _answer(client.post, path, {"slot": field, f"field-{field}": ""})]
    client.cookies = session  # The route may have signed them out.
    return answers


def call(world, method, details, who, path):
    if who == "nobody":
        return [_answer(getattr(world.clients[who], method), f"/api{path}")]
    return [_answer(world.apis[who], method, path, **good_body(details))]


def _answer(request, *arguments, **options):
    """The status, and all that was sent. Leaves no trace. Being sent to sign in counts as 401."""
    with transaction.atomic():
        response = request(*arguments, **options)
        text = response.getvalue().decode(errors="replace") + str(response.headers)
        transaction.set_rollback(True)
    return 401 if response.get("Location", "").startswith("/sign-in/?next=") else response.status_code, text


def _statuses(answers):
    return {status for status, _text in answers} - {405}


def faults(world, name, who_may, template, send):
    refusals = REFUSALS[who_may] | ({} if who_may == "anyone" else {"nobody": 401})
    for who in [*PEOPLE, "nobody"]:
        statuses = _statuses(send(who, world.path(name, template)))
        if who in refusals:
            right = statuses == {refusals[who]}
        else:
            right = statuses and all(status < 400 or status in {409, 422} for status in statuses)
        if not right:
            yield f"{name} as {who}: {statuses}"
    if re.search(r"{project_id}.*{(\w+_id|key)}", template):
        statuses = _statuses(send("outsider", world.path(name, template, world.outsiders)))
        if statuses != {404}:
            yield f"{name} with another project's object: {statuses}"


def more_paths(world, private, name, template):
    """Beside the usual objects, those that hold a marker."""
    yield from world.paths(name, template)
    if "{job_id}" in template:
        for project in world.projects.values():
            for job in project.jobs.filter(state="failed"):
                yield template.format(project_id=project.pk, job_id=job.pk)
    elif "{table_id}" in template:
        for project in (world.projects["labeling"], private["labeling"]):
            yield template.format(project_id=project.pk, table_id=project.tables.latest("pk").pk, number=2)
    elif "{site_id}" in template:
        ids = world.ids | {"site_id": Site.objects.get(name="shop").pk}
        yield template.format(project_id=world.projects["extraction"].pk, **ids)
    elif re.fullmatch(r"/projects/{project_id}[^{]*", template):
        yield world.path(name, template, private)


def every_route(world):
    for name, template in pages():
        yield name, PAGES[name], template, partial(open_page, world)
    for name, method, template, details in operations():
        yield name, OPERATIONS[name], template, partial(call, world, method, details)


@pytest.fixture
def world(db, make_user, run_jobs, monkeypatch):
    world = World(make_user, run_jobs)
    world.clients["nobody"] = Client()
    monkeypatch.setattr(recovery, "lane_has_worker", lambda lane: True)
    return world


def test_each_route_lets_in_whom_it_should_and_nobody_else(world):
    assert [fault for route in every_route(world) for fault in faults(world, *route)] == []


def test_no_answer_holds_what_is_not_theirs(world, run_jobs):
    private, seen, leaks = markers.plant(world, run_jobs), defaultdict(set), set()
    for name, _who_may, template, send in every_route(world):
        for path, who in product(set(more_paths(world, private, name, template)), [*PEOPLE, "nobody"]):
            text = "".join(text for _status, text in send(who, path))
            for marker in (marker for marker in markers.MARKERS if marker in text):
                seen[marker].add(who)
                if who not in markers.MARKERS[marker]:
                    leaks.add(f"{name} shows {marker} to {who}")
    assert not leaks, "\n".join(sorted(leaks))
    assert seen == markers.MARKERS
