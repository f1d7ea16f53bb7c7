"""A real server with its workers, in a scratch folder, driven through the JSON API."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
import inputs
import measure
import psutil
import psycopg

_CSRF = "b" * 32
_MAKE_PEOPLE = """
import json
from django.contrib.auth.models import User
from django.test import Client
from labelwright.accounts import tokens
from labelwright.projects.changes import create_project
admin = User.objects.create_superuser("admin")
project, sessions = create_project(admin, "Benchmark", {workflow!r}), []
for number in range({annotators}):
    member = project.memberships.create(user=User.objects.create_user(f"a{{number}}"), role="annotator")
    client = Client()
    client.force_login(member.user)
    sessions.append(client.session.session_key)
client = Client()
client.force_login(admin)
print(json.dumps([tokens.issue(admin, "benchmark"), project.pk, sessions, client.session.session_key]))
"""


class Site:
    """One project on a running server."""

    def __init__(
        self, stack: ExitStack, workflow: str, flags: list[str], annotators: int, settings: dict
    ) -> None:
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self._stack, self._settings = stack, os.environ | settings
        self.server = self.start("server", "serve", "--port", "0", *flags)
        self.url = re.findall(r"http://\S+(?=/ )", self.server.stdout.readline())[0]
        script = _MAKE_PEOPLE.format(workflow=workflow, annotators=annotators)
        command = [sys.executable, measure.ROOT / "manage.py", "shell", "-v", "0", "-c", script]
        token, self.project, self.sessions, self.admin_session = json.loads(
            subprocess.check_output(command, env=self.environment("server"))
        )
        self.http = httpx.Client(
            base_url=f"{self.url}/api/projects/{self.project}",
            headers={"Authorization": f"Bearer {token}"},
            timeout=600,
            trust_env=False,
        )

    def browser(self, session: str, path: str = "") -> httpx.Client:
        """Asks as a page's script does, below `/projects` and `path`."""
        return httpx.Client(
            base_url=f"{self.url}/projects{path}",
            cookies={"labelwright_session": session, "labelwright_csrf": _CSRF},
            headers={"X-CSRFToken": _CSRF, "X-Requested-With": "fetch"},
            timeout=60,
            trust_env=False,
        )

    def environment(self, name: str) -> dict[str, str]:
        return self._settings | {"LABELWRIGHT_HOME": str(self.folder / name)}

    def start(self, home: str, *arguments: str) -> Any:
        log = self._stack.enter_context((self.folder / f"{home}.log").open("wb"))
        process = subprocess.Popen(
            [*measure.LABELWRIGHT, *arguments],
            env=self.environment(home),
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        return process

    def call(self, method: str, path: str, **body: Any) -> Any:
        response = self.http.request(method, path, **body)
        if response.is_error:
            sys.exit(f"{path}: {response.text}")
        return response.json()

    def upload(self, path: str, file: Path, **options: str) -> Any:
        with file.open("rb") as content:
            return self.call("post", path, files={"file": (file.name, content)}, data=options)

    def wait_for_jobs(self) -> None:
        while self.call("get", "/jobs?active=true")["count"]:
            time.sleep(0.25)
        for job in self.call("get", "/jobs")["items"]:
            if job["state"] == "failed":
                sys.exit(f"{job['kind']} failed: {job['error']}")

    def add_ads(self, count: int) -> None:
        """The sample, which has some tagged ads, and `count` more."""
        self.upload("/annotation/files", inputs.TAGGED_ADS)
        self.upload("/annotation/files", inputs.write_ads(self.folder, count), format="lines")
        self.wait_for_jobs()

    def peak_megabytes(self) -> tuple[float, float]:
        """Of the web process, and of the larger worker. Linux only."""
        web = psutil.Process(self.server.pid)
        peaks = [measure.peak_megabytes(process.pid) for process in (web, *web.children())]
        return peaks[0], max(peaks[1:])


@contextmanager
def site(
    workflow: str, *flags: str, annotators: int = 0, postgres: str = "", **settings: str
) -> Iterator[Site]:
    """With `postgres`, the URL of a server, the site gets a scratch database there."""
    with ExitStack() as stack:
        database = ""
        if postgres:
            name = f"labelwright_benchmark_{uuid.uuid4().hex}"
            connection = stack.enter_context(psycopg.connect(postgres, autocommit=True))
            connection.execute(f"CREATE DATABASE {name}")
            stack.callback(connection.execute, f"DROP DATABASE {name} WITH (FORCE)")
            database = f"postgresql://{urlsplit(postgres).netloc}/{name}"
        yield Site(stack, workflow, list(flags), annotators, settings | {"DATABASE_URL": database})
