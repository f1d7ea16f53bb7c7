from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from labelwright.errors import LabelwrightError
from labelwright.jobs import broker, kinds, queue, recovery, running
from labelwright.jobs.models import Job, State
from tests.support.site import HTMX


@pytest.fixture
def start(make_project, user, monkeypatch):
    """Queues a job that calls `work`."""
    project = make_project("labeling")

    def start_job(work, **kind):
        monkeypatch.setitem(kinds._kinds, "test", kinds.JobKind("test", "Testing", "unused", **kind))
        monkeypatch.setattr(running, "import_string", lambda path: work)
        return queue.start(project, user, "test")

    return start_job


@pytest.fixture
def sent(monkeypatch):
    ids = []
    monkeypatch.setattr(broker, "send", lambda job: ids.append(job.pk))
    return ids


def run(job):
    running.run_job(job.pk, "one")
    job.refresh_from_db()
    return job


def page_of(client, job, action="status"):
    request = client.get if action == "status" else client.post
    return request(reverse(f"jobs:{action}", args=[job.project_id, job.pk]), headers=HTMX)


def age(job, **fields):
    Job.objects.filter(pk=job.pk).update(**{name: timezone.now() - gap for name, gap in fields.items()})


def test_the_message_is_sent_only_on_commit(start, sent, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        job = start(print)
        assert sent == []
    assert sent == [job.pk]


def test_a_job_delivered_twice_runs_once(start):
    runs = []

    def work(attempt):
        runs.append(attempt)
        running.run_job(attempt.job.pk, "two")

    job = run(run(start(work)))
    assert (len(runs), job.state, job.attempt) == (1, State.DONE, 1)


def test_the_same_work_waits_once_and_runs_after_the_running_one(start, sent):
    waiting = []

    def work(attempt):
        waiting.extend(start(print) for _ in range(2))
        assert run(waiting[0]).state == State.QUEUED

    assert run(start(work)).state == State.DONE
    assert waiting[0] == waiting[1]
    assert sent == [waiting[0].pk]


def test_a_save_and_a_new_total_bring_the_progress_up_to_date(start):
    shown = []

    def work(attempt):
        attempt.progress("Counting", 1, 2)
        attempt.progress("Counting", 0, 700)
        shown.extend(Job.objects.values_list("done", "total"))
        attempt.progress("Counting", 5, 700)
        with attempt.saving():
            shown.extend(Job.objects.values_list("done", "total"))

    run(start(work))
    assert shown == [(0, 700), (5, 700)]


def test_progress_shows_and_cancelling_stops_the_work(start, client):
    seen = []

    def work(attempt):
        attempt.progress("Counting", 3, 1200)
        seen.append(page_of(client, attempt.job).text)
        seen.append(page_of(client, attempt.job, "cancel").text)
        with attempt.saving():
            seen.append("saved after cancelling")

    job = run(start(work))
    assert job.state == State.CANCELLED
    assert len(seen) == 2
    assert "Counting · 3 of 1,200" in seen[0]
    assert "Stopping" in seen[1]


def test_a_failure_shows_its_cause_and_can_be_retried(start, client):
    causes = [LabelwrightError("The <disk> is full.")]

    def work(attempt):
        if causes:
            raise causes.pop()

    job = run(start(work))
    response = page_of(client, job)
    assert "The &lt;disk&gt; is full." in response.text
    assert "job-finished" in response["HX-Trigger"]
    assert "job-progress" in page_of(client, job, "retry")["HX-Trigger"]
    assert run(Job.objects.latest("pk")).state == State.DONE


def test_an_unexpected_error_keeps_its_text_off_the_page(start):
    job = run(start(lambda attempt: {}["a cell's value"]))
    assert job.state == State.FAILED
    assert job.error.startswith("An unexpected KeyError.")


def test_a_job_stops_at_its_time_limit(start):
    job = run(start(lambda attempt: attempt.progress("Working"), time_limit=timedelta(seconds=-1)))
    assert (job.state, "time limit" in job.error) == (State.FAILED, True)


def test_a_worker_taken_for_dead_cannot_save(start, sent):
    saved = []

    def work(attempt):
        age(attempt.job, heartbeat_at=timedelta(minutes=5))
        recovery.recover("long")
        with attempt.saving():
            saved.append(True)

    job = run(start(work))
    assert (saved, job.state, job.workers_lost, set(sent)) == ([], State.QUEUED, 1, {job.pk})


def test_a_job_that_keeps_killing_its_worker_is_given_up(start, sent):
    job = start(lambda attempt: recovery.worker_started("one", "long"))
    states = [run(job).state for _ in range(recovery.MOST_WORKERS_LOST)]
    assert states == [State.QUEUED, State.QUEUED, State.FAILED]
    assert "given up" in job.error


def test_an_orderly_stop_is_not_held_against_the_job(start):
    job = run(start(lambda attempt: recovery.worker_stopping("one")))
    assert (job.state, job.workers_lost) == (State.QUEUED, 0)


def test_a_lost_message_is_sent_again_but_not_at_every_beat(start, sent):
    job = start(print)
    age(job, sent_at=timedelta(minutes=1))
    recovery.recover("long")
    recovery.recover("long")
    assert sent == [job.pk]


def test_the_page_says_when_no_worker_serves_the_lane(start, client):
    job = start(print)
    age(job, created_at=timedelta(minutes=1))
    recovery.beat("other", "quick")
    assert "No worker is running" in page_of(client, job).text
    recovery.beat("one", "long")
    assert "No worker is running" not in page_of(client, job).text
