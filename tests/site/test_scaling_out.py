"""A server and separate workers that share only PostgreSQL and a broker.

They are in one file, so that they take turns: tests that ran at once would take each other's messages.
"""

import re
import shutil
import socket
import subprocess
from importlib.resources import files
from itertools import chain

import pytest
from celery import Celery

from extraction.services import jobs
from tests.support.processes import service_url, wait_for

pytestmark = pytest.mark.services

ADS = files("annotation.sample").joinpath("ads.jsonl").read_bytes()
# Just enough for two parts.
RECORDS = 22_000


def parts_done(workers, kind):
    return [list(map(int, re.findall(rf"{kind}, part (\d+)\): done", each.output))) for each in workers]


def upload_table(visitor, project):
    visitor.api("post", f"/{project}/labeling/tables", files={"file": ("t.csv", "Oslo,2021\nLima,2020\n")})


@pytest.mark.parametrize("broker", ["TEST_REDIS_URL", "TEST_RABBITMQ_URL"])
def test_two_workers_share_large_jobs_and_a_doubled_message_runs_once(
    postgres_url, serve, start_worker, broker
):
    shared = {"DATABASE_URL": postgres_url, "LABELWRIGHT_BROKER_URL": service_url(broker)}
    server = serve("--no-worker", **shared)
    visitor = server.sign_in().use_api()
    project = visitor.new_project("annotation")
    more = "".join(
        f"Bright flat {n} with 2 bedrooms. Rent ${700 + n}. {'Near the park. ' * 8}\n" for n in range(3000)
    )
    for name, content in (("tagged.jsonl", ADS), ("more.txt", more)):
        visitor.api("post", f"/{project}/annotation/files", files={"file": (name, content)})
    (job,) = visitor.api("get", f"/{project}/jobs")["items"]
    with Celery(broker=shared["LABELWRIGHT_BROKER_URL"], set_as_current=False) as sender:
        for _ in range(3):
            sender.send_task("labelwright.run_job", args=[job["id"]], queue="labelwright.long")

    alone = shared | {"OPENBLAS_NUM_THREADS": "1", "LABELWRIGHT_PART_CHARACTERS": "20000"}
    workers = [start_worker(home, **alone) for home in ("first", "second")]
    visitor.wait_for_jobs(project)
    wait_for(lambda: visitor.get("/health/").text.count("long@") == 2)
    visitor.api("post", f"/{project}/annotation/extract")
    visitor.wait_for_jobs(project)

    (relation,) = visitor.api("get", f"/{project}/relations")["items"]
    assert relation["approved_rows"] + relation["model_rows"] == len(ADS.splitlines()) + 3000
    first, second = parts_done(workers, "annotation.extract")
    assert first
    assert second
    assert sorted(first + second) == list(range(len(first + second)))

    mapping = visitor.new_project("extraction")
    visitor.api("post", f"/{mapping}/extraction/target", files={"file": ("t.csv", "title,price\nEmma,$8\n")})
    record = '{"source": "shop", "elements": ["Book %d", "$9"]}'
    # Padded, since a small file goes to the quick workers, which log nothing.
    records = "\n".join((record % n).ljust(250) for n in range(RECORDS))
    visitor.api("post", f"/{mapping}/extraction/sources", files={"file": ("shop.jsonl", records)})
    visitor.wait_for_jobs(mapping)
    (site,) = visitor.api("get", f"/{mapping}/extraction/sites")["items"]
    assert site["records"] == RECORDS
    assert sorted(chain(*parts_done(workers, jobs.READ))) == [0, 1]
    assert not list(server.home.parent.glob("*/*.sqlite3"))


@pytest.fixture
def own_redis(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on the PATH.")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    class Redis:
        url = f"redis://127.0.0.1:{port}"

        def start(self):
            command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
            self.process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL)

        def kill(self):
            self.process.kill()
            self.process.wait()

    redis = Redis()
    redis.start()
    yield redis
    redis.kill()


def test_a_job_made_while_the_broker_is_down_runs_when_it_is_back(own_redis, serve):
    visitor = serve(LABELWRIGHT_BROKER_URL=own_redis.url).sign_in().use_api()
    project = visitor.new_project("labeling")
    wait_for(lambda: visitor.get("/health.json").is_success)

    own_redis.kill()
    upload_table(visitor, project)
    assert visitor.get("/health.json").json() == {"database": True, "broker": False, "workers": True}
    assert [job["state"] for job in visitor.api("get", f"/{project}/jobs")["items"]] == ["queued"]

    own_redis.start()
    assert [job["state"] for job in visitor.wait_for_jobs(project)] == ["done", "done"]
