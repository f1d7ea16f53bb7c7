"""Nothing piles up for ever, and nothing large is deleted in one transaction."""

import io
import sqlite3
from contextlib import closing, contextmanager
from datetime import timedelta

import kombu
import pytest
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from labelwright.jobs import pruning, queue
from labelwright.jobs.maintenance import Maintenance
from labelwright.jobs.models import Job, Worker
from labelwright.projects import deleting, team, uploads
from labelwright.projects.models import Invitation, Upload, UploadChunk
from labelwright.relations import exports
from tests.support.processes import wait_for

pytestmark = pytest.mark.django_db


@pytest.fixture
def project(make_project):
    return make_project("labeling")


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def test_old_jobs_go_but_for_those_that_a_page_or_a_retry_needs(project, user):
    def job(subject, state, days, kind="labeling.name", **more):
        finished = None if days is None else days_ago(days)
        fields = {"kind": kind, "subject": subject, "state": state, "finished_at": finished}
        return project.jobs.create(created_by=user, **fields, **more)

    job("a", "done", 30)
    job("part 0", "done", 30, "part of one", whole=job("a", "failed", 8, is_split=True))
    kept = [job("a", "failed", 6), job("a", "done", 0), only := job("b", "failed", 30, is_split=True)]
    kept += [job("part 0", "done", 30, "part of another", whole=only)]
    kept += [job("c", "running", None), job("c", "cancelled", 30)]
    shown = [queue.latest(project, "labeling.name", subject) for subject in "abc"]
    Maintenance().run()
    assert set(Job.objects.all()) == set(kept)
    assert [queue.latest(project, "labeling.name", subject) for subject in "abc"] == shown


def test_what_has_expired_goes(project, user, client):
    Session.objects.create(session_key="old", expire_date=days_ago(1))
    for note in ("old", "new"):
        team.invite(project, user, "analyst", note)
    Invitation.objects.filter(note="old").update(expires_at=days_ago(1))
    for name, days in (("gone", 8), ("here", 0)):
        Worker.objects.create(name=name, lane="long", seen_at=days_ago(days))
    pruning.prune()
    assert Session.objects.get().session_key == client.session.session_key
    assert (Invitation.objects.get().note, Worker.objects.get().name) == ("new", "here")


@pytest.mark.filterwarnings("ignore:The ``noload`` loader")
def test_the_sqlite_broker_keeps_only_the_messages_that_it_has_yet_to_deliver(settings, tmp_path):
    settings.BROKER_URL = f"sqla+sqlite:///{tmp_path / 'broker'}"
    with kombu.Connection(settings.BROKER_URL) as broker, broker.SimpleQueue("jobs") as messages:
        for job_id in (1, 2):
            messages.put(job_id)
        messages.get_nowait().ack()
        pruning.prune()
        with closing(sqlite3.connect(tmp_path / "broker")) as store:
            assert store.execute("SELECT count(*) FROM kombu_message").fetchone() == (1,)
        assert messages.get_nowait().payload == 2


def test_batches_are_sized_by_their_bytes_too(project, user):
    uploads.store_upload(project, user, "large.csv", io.BytesIO(bytes(3 << 20)))
    for _ in range(5):
        uploads.store_upload(project, user, "small.csv", io.BytesIO(b"a"))
    left = []

    @contextmanager
    def saving():
        with transaction.atomic():
            yield
        left.append(UploadChunk.objects.count())

    deleting.delete(UploadChunk.objects.all(), saving)
    assert left == [7, 6, 0]


def test_a_large_export_is_removed_at_once_and_deleted_by_a_worker(project, user):
    file, other = (uploads.store_upload(project, user, "a.csv", io.BytesIO(bytes(5 << 20))) for _ in range(2))
    export = project.exports.create(created_by=user, selection={}, file=file, finished_at=timezone.now())
    exports.remove(export, user)
    assert (project.exports.count(), file.chunks.count()) == (0, 5)
    wait_for(lambda: Maintenance().run() or not file.chunks.exists())
    assert (list(Upload.objects.all()), other.chunks.count()) == ([other], 5)


def test_a_row_that_is_wanted_again_by_the_time_of_its_batch_stays(project, user, monkeypatch):
    upload = uploads.store_upload(project, user, "a.csv", io.BytesIO(b"a"))
    Upload.objects.update(discarded_at=timezone.now())

    def restored_meanwhile(batches):
        for ids in batches:
            Upload.objects.update(discarded_at=None)
            yield ids

    monkeypatch.setattr(deleting, "_with_pauses", restored_meanwhile)
    uploads.delete_abandoned()
    assert uploads.open_upload(upload).read() == b"a"
