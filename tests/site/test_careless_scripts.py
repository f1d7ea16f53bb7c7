"""Whatever a script sends, the API answers in JSON that names the cause, and never with a server error."""

import json
from urllib.parse import urlencode

import pytest
from django.db import transaction
from django.test import Client

from labelwright.accounts import tokens
from labelwright.projects import changes
from tests.site.requests import bad_examples, body_of, good_body
from tests.site.routes import openapi, operations
from tests.site.world import World

pytestmark = pytest.mark.django_db

_BAD_IDS = ["x", "-1", "987654", str(2**31), "9" * 30, "%00"]
_METHODS = {"get", "post", "put", "patch", "delete"}
_BAD_BODIES = [b"{", b"\xff", b"[" * 5000]


def _as_text(value):
    """A query or a form cannot hold a lone surrogate, or null."""
    return value if hasattr(value, "read") else str(value).encode(errors="replace").decode()


def bad_requests(world, name, method, template, details):
    """Each as its method, path and arguments, and the words of which the answer must hold one."""
    path = world.path(name, template)
    for place, part in enumerate(template.split("/")):
        for value in _BAD_IDS if part.startswith("{") else ():
            parts = path.split("/")
            parts[place] = value
            yield method, "/".join(parts), good_body(details), [value, part.strip("{}"), "\x00"]
    for other in _METHODS - set(openapi()["paths"][f"/api{template}"]):
        yield other, path, {}, [method.upper()]
    for parameter in (each for each in details.get("parameters", ()) if each["in"] == "query"):
        for value in bad_examples(parameter["schema"]):
            yield method, f"{path}?{urlencode({parameter['name']: _as_text(value)})}", good_body(details), []
    argument, schema = body_of(details)
    for body in bad_examples(schema) if argument else ():
        if argument == "json":
            yield method, path, {"data": json.dumps(body), "content_type": "application/json"}, []
        elif isinstance(body, dict):
            yield method, path, {"data": {field: _as_text(value) for field, value in body.items()}}, []
    for body in _BAD_BODIES if argument == "json" else ():
        yield method, path, {"data": body, "content_type": "application/json"}, ["JSON", "body"]
    if argument:
        yield method, path, {"data": b"x", "content_type": "multipart/form-data"}, []


def fault_of(api, method, path, arguments, words):
    with transaction.atomic():
        try:
            response = api(method, path, **arguments)
        except Exception as error:
            return repr(error)[:200]
        finally:
            transaction.set_rollback(True)
    if response.status_code < 300:
        return None
    if response.status_code >= 500 or "json" not in response["Content-Type"]:
        return f"{response.status_code} as {response['Content-Type']}"
    detail = response.json()["detail"]
    if len(detail.split()) < 3 or (words and not any(word in detail for word in words)):
        return f"names no cause: {detail}"
    return None


def test_every_operation_refuses_bad_ids_types_and_methods_in_json(make_user, run_jobs):
    world = World(make_user, run_jobs)
    faults = [
        f"{request[0]} {request[1]} {str(request[2].get('data', ''))[:120]!a}: {fault!a}"
        for operation in operations()
        for request in bad_requests(world, *operation)
        if (fault := fault_of(world.apis["admin"], *request))
    ]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("method", "path", "status", "cause"),
    [
        ("get", "", 404, "/api/docs lists the paths"),
        ("post", "/", 404, "/api/docs lists the paths"),
        ("post", "/project", 404, "nothing at /api/project."),
        ("get", "/projects/", 404, "ends in a slash"),
        ("get", "/projects/7/jobs/last", 404, "job_id must be a whole number, not “last”"),
        ("get", "/projects/7000000/jobs", 404, "There is no project 7000000"),
        ("put", "/projects", 405, "takes GET, POST, not PUT"),
        ("get", "/projects?offset=-1", 422, "offset: Input should be greater than"),
    ],
)
def test_a_refusal_names_its_cause(api, method, path, status, cause):
    response = api(method, path)
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_a_huge_offset_is_past_the_end(api, make_project):
    make_project("labeling")
    assert api("get", f"/projects?offset={10**30}").json() == {"items": [], "count": 1}


def test_a_missing_token_is_told_from_a_wrong_one():
    details = [
        Client(headers=headers).get("/api/projects").json()["detail"]
        for headers in ({}, {"Authorization": "Bearer lw_old"})
    ]
    assert "Send the header" in details[0]
    assert "unknown or revoked" in details[1]


def test_a_server_error_is_json_too(user, monkeypatch):
    monkeypatch.setattr(changes, "create_project", lambda *given: 1 / 0)
    client = Client(
        raise_request_exception=False, headers={"Authorization": f"Bearer {tokens.issue(user, 'a')}"}
    )
    response = client.post("/api/projects", {"name": "a", "workflow": "labeling"}, "application/json")
    assert (response.status_code, "Its log has the details" in response.json()["detail"]) == (500, True)
