"""A site that was stopped with jobs of every kind waiting or half done, and what it lists once they are done.

`python -m tests.backup.busy_site [BACKUP]` runs the jobs of the site that the environment names, and prints
what it lists and shows. With a backup, the site's database is first made to be as that one's was.
"""

import json
import os
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

from labelwright.serving.startup import prepare_database, start_django
from tests.backup import whole_site

_LISTS = {
    "labeling": {"tables": ["name", "state", "rows"]},
    "annotation": {"files": ["name", "state", "kept", "known"], "attributes": ["name"]},
    "extraction": {
        "sources": ["name", "state", "kept", "known"],
        "sites": ["name", "records", "has_proposal"],
    },
}


class _Killed(BaseException):
    pass


class ApiProject:
    """Through the API, which stays as it is from release to release."""

    def __init__(self, row):
        from django.test import Client

        from labelwright.accounts import tokens

        self.row, user = row, row.memberships.get().user
        self.client = Client(
            headers={"Host": "localhost", "Authorization": f"Bearer {tokens.issue(user, 'x')}"}
        )
        self.client.force_login(user)

    def call(self, method, path, **body):
        response = getattr(self.client, method)(f"/api/projects/{self.row.pk}/{path}", **body)
        assert response.status_code < 300, response.text
        return response.json() if response.content else None

    def items(self, name):
        return self.call("get", f"{self.row.workflow_key}/{name}")["items"]

    def upload(self, route, name, lines):
        self.call("post", f"{self.row.workflow_key}/{route}", data={"file": _file(name, lines)})

    def submit(self, path, **fields):
        assert self.client.post(f"/projects/{self.row.pk}/{path}", fields).status_code < 400

    def run(self, jobs=sys.maxsize):
        """The oldest first, and parts before all."""
        from labelwright.jobs.running import run_job

        waiting = self.row.jobs.filter(state="queued").order_by("pk")
        for _ in range(jobs):
            if not (job := waiting.exclude(whole=None).first() or waiting.first()):
                break
            run_job(job.pk, worker="fixture")
            assert not waiting.filter(pk=job.pk).exists(), f"{job.kind} could not be claimed."

    def kill_after(self, commits):
        """Runs its next job only so far."""
        from labelwright.jobs.running import Run

        saving, left = Run.saving, list(range(commits))

        @contextmanager
        def counted(run):
            with saving(run):
                yield
            if not left.pop():
                raise _Killed

        with patch.object(Run, "saving", counted), suppress(_Killed):
            self.run(1)
        assert not left


def _file(name, lines):
    from django.core.files.uploadedfile import SimpleUploadedFile

    return SimpleUploadedFile(name, "\n".join(lines).encode())


def _ads(numbers, tagged=0):
    spans = [[0, 1, "rooms"], [2, 6, "unit"]]
    return [json.dumps({"text": f"{n % 4} beds, ref {n}", "label": spans * (n < tagged)}) for n in numbers]


def _records(site, numbers):
    return [json.dumps({"source": site, "elements": [f"Book {n}", f"${n % 30}.50"]}) for n in numbers]


def fill(user):
    from labelwright.projects.changes import create_project

    def new(workflow, name):
        return ApiProject(create_project(user, f"busy {name}", workflow))

    _fill_naming(new("labeling", "naming"))
    _fill_tagging(
        new("annotation", "tagging"), new("annotation", "borrowing"), new("annotation", "adding ads")
    )
    _fill_mapping(new("extraction", "mapping"), new("extraction", "adding records"))


def _fill_naming(project):
    project.upload("tables", "halfway.csv", [f"item {n},{1900 + n % 100},red" for n in range(1200)])
    project.kill_after(2)
    project.upload("tables", "unnamed.csv", ["Oslo,2021", "Lima,2020", "Accra,2019"])
    project.run(1)
    project.upload("tables", "waiting.csv", ["Kyoto,2018", "Porto,2017"])
    project.submit("files/upload/documents/", files=_file("words.txt", ["Towns such as Oslo and Lima."]))


def _fill_tagging(project, borrower, adding):
    for each in (project, borrower, adding):
        each.upload("files", "first.jsonl", _ads(range(30), tagged=6))
        each.run()
    with patch.dict(os.environ, LABELWRIGHT_PART_CHARACTERS="100"):
        project.call("post", "annotation/extract")
        project.run(2)
    project.call("post", "annotation/quality")
    project.submit("annotation/review/compare/")
    borrower.submit("annotation/setup/borrow/", project=project.row.pk)
    first, second = adding.items("attributes")
    adding.upload("files", "halfway.jsonl", _ads(range(20, 620)))
    adding.kill_after(2)
    adding.upload("files", "waiting.jsonl", _ads(range(610, 630)))
    adding.submit(f"annotation/attributes/{first['id']}/merge/", into=second["id"])


def _fill_mapping(project, adding):
    for each in (project, adding):
        each.upload("target", "books.csv", ["title,price", *(f"Book {n},${n}.25" for n in range(900, 906))])
        each.upload("sources", "first.jsonl", _records("shop", range(8)))
        each.run()
    site = f"sites/{project.items('sites')[0]['id']}"
    for field in project.items(f"{site}/fields"):
        column = {"column": "price" if "$" in field["examples"][0] else "title"}
        project.call(
            "put", f"extraction/{site}/fields/{field['id']}", data=column, content_type="application/json"
        )
    project.call("put", f"extraction/{site}/approval")
    project.call("post", "extraction/quality")
    adding.upload("sources", "halfway.jsonl", _records("shop", range(4, 200)))
    adding.run(2)
    adding.upload("sources", "waiting.jsonl", _records("stall", range(5)))


def finish():
    """As the workers would, once they have started again. Returns what each busy project then lists."""
    from labelwright.jobs import recovery
    from labelwright.jobs.models import Job, Lane
    from labelwright.projects.models import Project

    for lane in Lane.values:
        recovery.worker_started("fixture", lane)
        recovery.recover(lane)
    listed = {}
    for row in Project.objects.filter(name__startswith="busy").order_by("pk"):
        (project := ApiProject(row)).run()
        listed[row.name] = {
            name: sorted([item[field] for field in fields] for item in project.items(name))
            for name, fields in _LISTS[row.workflow_key].items()
        }
    left = Job.objects.filter(project__name__in=listed).exclude(state__in=["done", "cancelled"])
    assert not left, [(job.kind, job.state, job.error) for job in left]
    return listed


if __name__ == "__main__":
    start_django()
    from django.conf import settings

    settings.BROKER_URL = "memory://localhost"
    if sys.argv[1:]:
        from labelwright.backup.upgrading import load_as_it_was

        load_as_it_was(Path(sys.argv[1]))
    prepare_database()
    json.dump({"listed": finish(), "shown": whole_site.shown()}, sys.stdout)
