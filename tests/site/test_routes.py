"""Walks every route, with real objects behind it, as each role, an outsider and nobody."""

import re
from functools import cache

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotation.models import Tagging
from extraction.models import Record
from labeling import documents, name_lists
from labelwright.accounts import tokens
from labelwright.jobs import recovery
from labelwright.projects import changes, history, team, workflows
from tests.site.routes import OPERATIONS, PAGES
from tests.support.site import api_of, client_of

ROLES = ["admin", "analyst", "annotator"]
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


def pages(resolver=None, prefix="/", namespace=""):
    """The name and path template of each route."""
    for entry in (resolver or get_resolver()).url_patterns:
        path = prefix + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", str(entry.pattern))
        if isinstance(entry, URLResolver):
            yield from pages(entry, path, f"{entry.namespace}:" if entry.namespace else namespace)
        elif namespace != "api:" or entry.name not in {"api-root", *(name for name, *_ in operations())}:
            yield namespace + str(entry.name), path


@cache
def openapi():
    return Client().get("/api/openapi.json").json()


@cache
def operations():
    return [
        (details["summary"].lower().replace(" ", "_"), method, path.removeprefix("/api"), details)
        for path, methods in openapi()["paths"].items()
        for method, details in methods.items()
    ]


def example(schema):
    """The least that passes validation, so that a request gets as far as the check of its role."""
    if "$ref" in schema:
        return example(openapi()["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
    if "anyOf" in schema:
        return example(schema["anyOf"][0])
    if schema.get("format") == "binary" or "contentMediaType" in schema:
        return SimpleUploadedFile("a.csv", b"a,b\n1,2\n")
    if schema["type"] == "object" and "properties" in schema:
        return {name: example(schema["properties"][name]) for name in schema.get("required", ())}
    return {"string": "labeling", "integer": 1, "array": [], "object": {"a": 1}}[schema["type"]]


def test_every_route_is_known():
    assert {name for name, _path in pages()} == set(PAGES)
    assert sorted(name for name, *_ in operations()) == sorted(OPERATIONS)


class World:
    def __init__(self, make_user, run_jobs):
        self.users = {name: make_user(name, is_superuser=name == "outsider") for name in PEOPLE}
        self.apis = {name: api_of(user) for name, user in self.users.items()}
        self.projects = {key: self._project(key) for key in workflows.registered()}
        self.binned = self._project("labeling", sample=False)
        changes.move_to_bin(self.binned, self.users["admin"])
        run_jobs()
        self.ids = self._fill(run_jobs)
        self.outsiders = {
            key: changes.create_project(self.users["outsider"], key, key) for key in self.projects
        }
        for project in self.outsiders.values():
            project.workflow.load_sample(project, self.users["outsider"])
        self.sessions = {name: client_of(user).session.session_key for name, user in self.users.items()}

    def _project(self, key, sample=True):
        project = changes.create_project(self.users["admin"], key, key)
        for role in ROLES[1:]:
            project.memberships.create(user=self.users[role], role=role)
        if sample:
            project.workflow.load_sample(project, self.users["admin"])
        return project

    def _fill(self, run_jobs):
        admin, call = self.users["admin"], self.apis["admin"]
        naming, mapping = self.projects["labeling"], self.projects["extraction"]
        table = naming.tables.first()
        name_lists.add(naming, admin, [("List", [("a", 1)])], 1)
        documents.add(naming, admin, "notes.txt", SimpleUploadedFile("notes.txt", b"Some words."))
        call("post", f"/projects/{mapping.pk}/extraction/quality")
        export = call("post", f"/projects/{naming.pk}/relations/{table.key}/exports", json={}).json()
        run_jobs()
        tagging, record = Tagging.objects.first(), Record.objects.exclude(batch__site=None).first()
        field = call("get", f"/projects/{mapping.pk}/extraction/sites/{record.batch.site_id}/fields").json()[
            "items"
        ][0]
        payload = {"model": "table", "id": table.pk}
        tokens.issue(admin, "spare")
        link = team.invite(naming, admin, "analyst", "")
        return {
            "workflow_key": "labeling",
            "token": "wrong",
            "uidb64": "MQ",
            "secret": link.split("/")[-2],
            "user_id": self.users["annotator"].pk,
            "token_id": admin.api_tokens.last().pk,
            "invitation_id": naming.invitations.get().pk,
            "entry_id": history.record(naming, admin, "labeling.remove", "Removed", payload).pk,
            "job_id": naming.jobs.first().pk,
            "export_id": export["id"],
            "key": table.key,
            "table_id": table.pk,
            "number": 1,
            "list_id": naming.name_lists.get().pk,
            "document_id": naming.documents.get().pk,
            "ad_id": tagging.ad_id,
            "tagging_id": tagging.pk,
            "attribute_id": tagging.ad.corpus.attributes.first().pk,
            "batch_id": tagging.ad.batch_id,
            "file_id": tagging.ad.batch_id,
            "record_id": record.pk,
            "site_id": record.batch.site_id,
            "intake_id": record.batch.intake_id,
            "field_id": field["id"],
        }

    def path(self, name, template, *, crossed=False):
        """`crossed` puts the outsider's own project in front of this one's objects."""
        key = next((key for key in self.projects if f"/{key}" in template), "labeling")
        project = self.binned if name in {"projects:restore", "projects:erase"} else self.projects[key]
        return template.format(
            project_id=(self.outsiders[key] if crossed else project).pk,
            file_format="conll" if key == "annotation" else "csv",
            **self.ids,
        )

    def open_page(self, who, path):
        form = {"slot": self.ids["field_id"], f"field-{self.ids['field_id']}": ""}
        statuses = set()
        for method, data in (("get", {}), ("post", form)):
            client = Client()
            client.cookies[settings.SESSION_COOKIE_NAME] = self.sessions.get(who, "")
            statuses.add(_status(getattr(client, method), path, data))
        return statuses - {405}

    def call(self, who, method, path, details):
        body = {}
        for media_type, content in details.get("requestBody", {}).get("content", {}).items():
            body = {"json" if media_type == "application/json" else "data": example(content["schema"])}
        if who == "nobody":
            return {_status(getattr(Client(), method), f"/api{path}")}
        return {_status(self.apis[who], method, path, **body)}


def _status(request, *arguments, **options):
    """Leaves no trace. Being sent to sign in counts as 401."""
    with transaction.atomic():
        response = request(*arguments, **options)
        response.getvalue()
        transaction.set_rollback(True)
    return 401 if response.get("Location", "").startswith("/sign-in/?next=") else response.status_code


def faults(world, name, who_may, template, send):
    refusals = REFUSALS[who_may] | ({} if who_may == "anyone" else {"nobody": 401})
    for who in [*PEOPLE, "nobody"]:
        statuses = send(who, world.path(name, template))
        if who in refusals:
            right = statuses == {refusals[who]}
        else:
            right = statuses and all(status < 400 or status in {409, 422} for status in statuses)
        if not right:
            yield f"{name} as {who}: {statuses}"
    if re.search(r"{project_id}.*{(\w+_id|key)}", template):
        statuses = send("outsider", world.path(name, template, crossed=True))
        if statuses != {404}:
            yield f"{name} with another project's object: {statuses}"


@pytest.mark.django_db
def test_each_route_lets_in_whom_it_should_and_nobody_else(make_user, run_jobs, monkeypatch):
    world, found = World(make_user, run_jobs), []
    monkeypatch.setattr(recovery, "lane_has_worker", lambda lane: True)
    for name, template in pages():
        found += faults(world, name, PAGES[name], template, world.open_page)
    for name, method, template, details in operations():

        def send(who, path, method=method, details=details):
            return world.call(who, method, path, details)

        found += faults(world, name, OPERATIONS[name], template, send)
    assert found == []
