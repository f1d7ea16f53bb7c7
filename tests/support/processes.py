"""The real `labelwright serve`, with its real workers, for tests of what only processes can show."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
import uuid
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg
import pytest

from labelwright import environment
from tests.support.site import PASSWORD

COMMAND = [sys.executable, "-m", "labelwright"]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.4)
    return result


def service_url(name):
    url = os.environ.get(name)
    if not url:
        pytest.skip(f"{name} is not set.")
    return url


def share_cache(home):
    """A run's servers share one cache, since filling it with WordNet takes each about ten seconds."""
    shared = environment.data_folder() / "cache"
    shared.mkdir(exist_ok=True)
    home.mkdir(mode=0o700, exist_ok=True)
    if not (home / "cache").exists():
        (home / "cache").symlink_to(shared)


class Process:
    def __init__(self, arguments, home, settings):
        self.home = home
        share_cache(home)
        self._log = home.with_name(f"{uuid.uuid4().hex}.log")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*COMMAND, *arguments],
                env=os.environ | {"LABELWRIGHT_HOME": str(home)} | settings,
                stdout=log,
                stderr=log,
            )

    @property
    def output(self):
        return self._log.read_text("utf-8")

    def wait_to_print(self, pattern):
        def printed():
            assert self.process.poll() is None, self.output
            return re.search(pattern, self.output)

        return wait_for(printed)

    def workers(self, lane=""):
        children = psutil.Process(self.process.pid).children()
        return [
            child
            for child in children
            if child.status() != psutil.STATUS_ZOMBIE and (not lane or lane in child.cmdline())
        ]

    def stop(self):
        """As Ctrl-C does."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
        return self.process.wait(timeout=60)


class Server(Process):
    def __init__(self, flags, home, settings):
        super().__init__(["serve", "--port", "0", *flags], home, settings)

    @property
    def url(self):
        return self.wait_to_print(r"running at (http://\S+)/")[1]

    @property
    def admin_link(self):
        return self.wait_to_print(r"(http://\S+/welcome/\S+)\n")[1]

    def sign_in(self):
        """Creates the admin if there is none yet."""
        visitor = Visitor(base_url=self.url, follow_redirects=True, timeout=60, trust_env=False)
        if "no account yet" in visitor.get("/").text:
            visitor.get(self.admin_link)
            visitor.submit(self.admin_link, username="admin", password1=PASSWORD, password2=PASSWORD)
        else:
            visitor.submit("/sign-in/", username="admin", password=PASSWORD)
        return visitor


class Visitor(httpx.Client):
    def use_api(self):
        token = re.search(r'value="(lw_[^"]+)"', self.submit("/tokens/", name="test").text)[1]
        self.headers["Authorization"] = f"Bearer {token}"
        return self

    def api(self, method, path, **body):
        response = self.request(method, f"/api/projects{path}", **body)
        assert response.is_success, response.text
        return (
            response.json()
            if "application/json" in response.headers["Content-Type"] and response.content
            else response
        )

    def new_project(self, workflow):
        return self.api("post", "", json={"name": workflow, "workflow": workflow})["id"]

    def wait_for_jobs(self, project):
        wait_for(lambda: not self.api("get", f"/{project}/jobs?active=true")["count"], seconds=240)
        jobs = self.api("get", f"/{project}/jobs")["items"]
        assert not [job for job in jobs if job["state"] == "failed"]
        return jobs

    def submit(self, url, files=None, **fields):
        headers = {"X-CSRFToken": self.cookies["labelwright_csrf"]}
        return self.post(str(url), data=fields, files=files, headers=headers).raise_for_status()


@pytest.fixture
def processes():
    started = []
    yield started
    for process in started:
        process.stop()


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """Making the tables takes each new server a second."""
    home = tmp_path_factory.mktemp("migrated")
    settings = {"LABELWRIGHT_HOME": str(home), "DJANGO_SETTINGS_MODULE": "labelwright.settings"}
    subprocess.run([sys.executable, "-m", "django", "migrate", "-v0"], env=os.environ | settings, check=True)
    return home / "labelwright.sqlite3"


@pytest.fixture
def serve(tmp_path, processes, empty_database):
    """Starts a server. Those of one test share a data folder, unless `home` names another."""

    def start(*flags, home="home", first_start=False, **settings):
        if not first_start and "DATABASE_URL" not in settings and not (tmp_path / home).exists():
            (tmp_path / home).mkdir(mode=0o700)
            shutil.copy(empty_database, tmp_path / home)
        processes.append(Server(flags, tmp_path / home, settings))
        return processes[-1]

    return start


@pytest.fixture
def start_worker(tmp_path, processes):
    def start(home, **settings):
        processes.append(Process(["worker"], tmp_path / home, settings))
        return processes[-1]

    return start


@pytest.fixture
def postgres_url():
    """An empty database, dropped afterwards."""
    server, name = service_url("TEST_POSTGRES_URL"), f"labelwright_test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield f"postgresql://{urlsplit(server).netloc}/{name}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
