"""Real brokers, behind a relay that stops answering. Each test has a queue of its own."""

import os
import shutil
import socket
import struct
import subprocess
import sys
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from celery import Celery

from labelwright import celery
from labelwright.jobs import broker
from labelwright.jobs.models import Job, State
from labelwright.jobs.worker import _has_job_to_claim
from tests.support.processes import service_url, wait_for
from tests.support.relay import Relay

services = pytest.mark.services

BROKERS = ["TEST_REDIS_URL", "TEST_RABBITMQ_URL"]
# A worker with a quick pulse. A job is a file in its folder, and lasts while the file "hold" is there.
WORKER = """
import sys, time
from datetime import timedelta
from pathlib import Path
import django
django.setup()
from labelwright.jobs import recovery, running, worker

def run_job(job_id, worker):
    Path(f"job {job_id}").touch()
    while Path("hold").exists():
        time.sleep(0.02)

running.run_job, recovery.HEARTBEAT = run_job, timedelta(seconds=0.03)
worker._has_job_to_claim = lambda lane: Path("queued").exists()
worker.main(sys.argv[1], "test")
"""


class Service:
    def __init__(self, url):
        parts = urlsplit(url)
        self.relay = Relay(lambda: socket.create_connection((parts.hostname, parts.port)))
        self.url = url.replace(f"{parts.hostname}:{parts.port}", f"127.0.0.1:{self.relay.port}")
        self.lane = uuid.uuid4().hex[:10]
        self.queue = f"labelwright.{self.lane}"
        self.app = Celery(broker=url, set_as_current=False)

    def send(self, job_id):
        self.app.send_task("labelwright.run_job", args=[job_id], queue=self.queue)

    def waiting(self):
        with self.app.connection_for_write() as connection:
            return self.app.amqp.queues[self.queue](connection).queue_declare().message_count

    def close(self):
        self.relay.close()
        with self.app, self.app.connection_for_write() as connection:
            queue = self.app.amqp.queues[self.queue](connection)
            queue.declare()
            queue.delete()
            queue.exchange.delete()


@pytest.fixture
def service(request):
    made = Service(service_url(request.param))
    yield made
    made.close()


@pytest.fixture
def site(service, monkeypatch):
    """This process uses the broker through the relay, and soon gives up on it."""
    monkeypatch.setattr(celery, "_SECONDS_TO_ANSWER", 0.3)
    with Celery(set_as_current=False) as app:
        app.conf.update(celery.connection_settings(service.url))
        monkeypatch.setattr(celery, "app", app)
        for name in ("_messages", "_checks"):
            monkeypatch.setattr(broker, name, broker._CircuitBreaker(0.1, while_failing=0))
        yield


@pytest.fixture
def worker(service, tmp_path, empty_database):
    shutil.copy(empty_database, tmp_path)
    settings = {
        "LABELWRIGHT_HOME": str(tmp_path),
        "LABELWRIGHT_BROKER_URL": service.url,
        "DJANGO_SETTINGS_MODULE": "labelwright.settings",
    }
    command = [sys.executable, "-c", WORKER, service.lane]
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=tmp_path, env=os.environ | settings) as process:
        yield process
        process.kill()


def runs(job_id, service, worker, folder):
    service.send(job_id)
    wait_for(lambda: (folder / f"job {job_id}").exists() or worker.poll() is not None)
    return worker.poll() is None


@services
@pytest.mark.parametrize("service", BROKERS, indirect=True)
def test_no_request_waits_for_a_silent_broker_and_it_is_used_when_it_is_back(service, site, caplog):
    job = Job(pk=1, lane=service.lane)
    wait_for(broker.is_reachable)
    wait_for(lambda: broker.send(job) or service.waiting())

    service.relay.fall_silent()
    connections = len(service.relay.clients)
    for _ in range(30):
        broker.send(job)
        assert not broker.is_reachable()
    assert len(service.relay.clients) < connections + 30
    wait_for(lambda: caplog.text.count("broker cannot be reached") >= 2)

    service.relay.come_back()
    before = service.waiting()
    wait_for(lambda: broker.send(job) or service.waiting() > before)
    wait_for(broker.is_reachable)


@services
@pytest.mark.parametrize("service", ["TEST_RABBITMQ_URL"], indirect=True)
def test_a_worker_outlives_a_closed_channel_and_gives_way_when_it_is_cut_off(service, worker, tmp_path):
    (tmp_path / "hold").touch()
    assert runs(1, service, worker, tmp_path)
    service.send(2)
    assert service.waiting() == 1, "A busy worker must leave the next message to others."

    # RabbitMQ answers an unknown delivery tag as it does an acknowledgement that is overdue: it closes the
    # channel with PRECONDITION_FAILED, and queues the message again. That timeout is server-wide.
    acknowledgement = struct.pack(">BHIHHQ?B", 1, 1, 13, 60, 80, 999, False, 0xCE)
    service.relay.servers[-1].sendall(acknowledgement)
    wait_for(lambda: service.waiting() == 2)
    service.relay.latency = 0.01
    (tmp_path / "hold").unlink()
    assert runs(3, service, worker, tmp_path)

    service.relay.fall_silent()
    service.relay.come_back()
    (tmp_path / "queued").touch()
    assert worker.wait(timeout=60) == 0  # Its supervisor starts another.


@services
@pytest.mark.parametrize("service", ["TEST_REDIS_URL"], indirect=True)
def test_a_worker_waits_for_its_supervisor_on_another_file_than_standard_input(service, worker, tmp_path):
    assert runs(1, service, worker, tmp_path)
    assert Path(f"/proc/{worker.pid}/fd/0").readlink() == Path(os.devnull)
    service.relay.fall_silent()
    worker.stdin.close()
    assert worker.wait(timeout=60) == 0


def test_no_message_is_missed_for_a_job_that_waits_for_the_same_work(make_project, user):
    work = {"project": make_project("labeling"), "created_by": user, "kind": "any", "lane": "long"}
    Job.objects.create(**work)
    assert (_has_job_to_claim("long"), _has_job_to_claim("quick")) == (True, False)
    Job.objects.create(**work, state=State.RUNNING)
    assert not _has_job_to_claim("long")
