"""Users, projects and workers for tests of the Django side."""

import threading

import pytest
from django.db import connection
from django.db.models import Exists, OuterRef
from django.test import Client

from labelwright.accounts import tokens
from labelwright.jobs import recovery, running
from labelwright.jobs.models import Job, Lane, State
from labelwright.projects.changes import create_project

PASSWORD = "a long test password"
HTMX = {"HX-Request": "true"}


@pytest.fixture
def make_user(django_user_model):
    return lambda name, **more: django_user_model.objects.create_user(name, password=PASSWORD, **more)


@pytest.fixture
def user(make_user):
    return make_user("owner", is_superuser=True)


@pytest.fixture
def client(user):
    """Signed in as `user`."""
    return client_of(user)


@pytest.fixture
def outsider_client(make_user):
    return client_of(make_user("outsider"))


@pytest.fixture
def make_project(user):
    return lambda workflow, name="Test project": create_project(user, name, workflow)


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def api(user):
    """Calls the JSON API as `user`: `api("post", "/projects", json={...})`, or with `data=` for a form."""
    return api_of(user)


def api_of(user):
    client = Client(headers={"Authorization": f"Bearer {tokens.issue(user, 'test')}"})

    def call(method, path, json=None, **more):
        body = {} if json is None else {"data": json, "content_type": "application/json"}
        return getattr(client, method)(f"/api{path}", **body, **more)

    return call


def _run_next_job(lanes):
    # One that waits for the same work to end comes after that work's parts.
    same = {name: OuterRef(name) for name in ("project", "kind", "subject")}
    waits = Exists(Job.objects.filter(state=State.RUNNING, **same))
    job = Job.objects.filter(state=State.QUEUED, lane__in=lanes).order_by(waits, "id").first()
    if job:
        running.run_job(job.pk, worker="test")
    return job


@pytest.fixture
def run_jobs(db):
    """Runs what is queued, and what that queues. A failed job fails the test unless `may_fail`."""

    def run(may_fail=False):
        jobs = []
        while job := _run_next_job(Lane.values):
            # A part's row goes when its whole is done, and that of a job that erases goes with its project.
            job = Job.objects.filter(pk=job.pk).first() or job.whole
            if job is None:
                continue
            assert job.state != State.QUEUED, "The job could not be claimed."
            assert may_fail or job.state != State.FAILED, job.error
            jobs.append(job)
        return jobs

    return run


@pytest.fixture
def worker(transactional_db):
    """Runs jobs in the background, for tests with a live server."""
    stopping = threading.Event()

    def work():
        while not stopping.wait(0.05):
            if Job.objects.filter(state=State.QUEUED).exists():
                for lane in Lane.values:
                    recovery.beat(lane, lane)
                _run_next_job(Lane.values)
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    yield
    stopping.set()
    thread.join()
