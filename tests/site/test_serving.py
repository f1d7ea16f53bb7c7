import re
import socket
import stat

import psutil
import pytest

from tests.support.processes import wait_for

TABLE = b"Lisbon,2019\nOslo,2021\nLima,2020\n"


def upload_table(visitor):
    project = visitor.submit("/new/labeling/", name="Cities").url
    preview = visitor.submit(project.join("../files/upload/tables/"), files={"files": ("cities.csv", TABLE)})
    file = re.search(r'name="file"\s+value="(\d+)"', preview.text)[1]
    return visitor.submit(preview.url.join("../accept/"), file=file).url.path


def is_named(visitor, review):
    return 'class="candidate' in visitor.get(review).text


def test_a_job_waits_for_a_worker_and_a_killed_worker_is_replaced(serve):
    server = serve("--no-worker")
    visitor = server.sign_in()
    review = upload_table(visitor)
    wait_for(lambda: "No worker is running" in visitor.get(review).text)
    assert server.stop() == 0

    server = serve()
    visitor = server.sign_in()
    wait_for(lambda: is_named(visitor, review))
    assert "/welcome/" not in server.output

    (victim,) = server.workers("long")
    victim.kill()
    second = upload_table(visitor)
    wait_for(lambda: is_named(visitor, second))
    assert "Starting it again" in server.output

    workers = server.workers()
    assert len(workers) == 2
    assert server.stop() == 0
    assert not psutil.wait_procs(workers, timeout=10)[1]
    assert "Traceback" not in server.output


def test_it_keeps_to_loopback_and_its_data_folder_and_leaves_no_orphan(serve):
    server = serve(first_start=True)
    assert server.url.startswith("http://127.0.0.1:")
    listening = [
        c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]
    assert stat.S_IMODE((server.home / "secret-key").stat().st_mode) == 0o600

    second = serve()
    assert second.process.wait(timeout=60) == 2
    assert "already running" in second.output

    workers = wait_for(lambda: len(server.workers()) == 2 and server.workers())
    server.process.kill()
    wait_for(lambda: all(not w.is_running() or w.status() == psutil.STATUS_ZOMBIE for w in workers))


def test_a_port_in_use_gets_a_plain_message(serve):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        server = serve("--port", str(port))
        assert server.process.wait(timeout=60) == 2
    assert server.output.startswith(f"labelwright: Port {port} is in use.")
    assert server.output.count("\n") == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [("DATABASE_URL", "mysql://a:secret@localhost/b"), ("LABELWRIGHT_BROKER_URL", "secret")],
)
def test_a_bad_setting_is_named_but_never_shown(serve, name, value):
    server = serve(**{name: value})
    assert server.process.wait(timeout=60) == 2
    assert server.output.startswith(f"labelwright: {name} must start with")
    assert "secret" not in server.output
