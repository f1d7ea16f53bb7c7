"""A real server and its workers, with a connection that breaks and a disk that fills."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import processes
from tests.support.hub import running_hub
from tests.support.processes import wait_for

TABLE = "".join(f"{n},{1900 + n % 100},user{n}@example.org\n" for n in range(8000))


def add_table(visitor, content):
    project = visitor.new_project("labeling")
    table = visitor.api("post", f"/{project}/labeling/tables", files={"file": ("t.csv", content)})
    return project, table


def test_a_model_download_cut_short_still_gives_names_and_says_why(serve, tmp_path):
    with running_hub(b"weights " * 1000) as hub:
        hub.content = b"weights"
        settings = {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0", "HF_HUB_CACHE": str(tmp_path / "hub")}
        visitor = serve(**settings).sign_in().use_api()
        project, table = add_table(visitor, "ann@example.org\nbo@example.org\n")
        visitor.wait_for_jobs(project)

    assert hub.requests
    (column,) = visitor.api("get", f"/{project}/labeling/tables/{table['id']}/columns")["items"]
    assert column["proposed"] == "email"
    assert "the download failed" in visitor.get(f"/projects/{project}/labeling/tables/{table['id']}/").text


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    """Commands started from here on see a small disk of their own at this path."""
    (disk := tmp_path / "disk").mkdir()
    mount = 'mount -t tmpfs -o size=150m tmpfs "$0" && exec "$@"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, str(disk)]
    if not shutil.which("unshare") or subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip("This system lets no user mount a disk of their own.")
    monkeypatch.setattr(processes, "COMMAND", [*command, *processes.COMMAND])
    return disk


def fill(server, disk, room):
    seen_from_outside = Path(f"/proc/{server.process.pid}/root{disk}")
    filler = seen_from_outside / "filler"
    filler.write_bytes(bytes(shutil.disk_usage(seen_from_outside).free - room))
    return filler


def test_a_worker_that_cannot_write_frees_the_reserve_so_that_jobs_can_end(serve, small_disk):
    server = serve(home="disk", TMPDIR=str(small_disk))
    visitor = server.sign_in().use_api()
    project, _ = add_table(visitor, "ann@example.org\nbo@example.org\n")
    visitor.wait_for_jobs(project)

    # A few heartbeats' worth: one of them may be written while the filler is.
    filler = fill(server, small_disk, room=20_000)
    server.wait_to_print("cannot write to the database .the disk is full")

    assert shutil.disk_usage(filler).free > 10_000_000
    project, _ = add_table(visitor, "cy@example.org\ndi@example.org\n")
    assert {job["state"] for job in visitor.wait_for_jobs(project)} == {"done"}


def test_an_export_that_fills_the_disk_says_so_and_works_once_there_is_room(serve, small_disk):
    server = serve(home="disk", TMPDIR=str(small_disk))
    visitor = server.sign_in().use_api()
    project, table = add_table(visitor, TABLE)
    visitor.wait_for_jobs(project)
    visitor.api("put", f"/{project}/labeling/tables/{table['id']}/columns/1/decision", json={"name": "mine"})
    # Half of what the export needs. With far less, queueing it fails first and frees the reserve for it.
    filler = fill(server, small_disk, room=3 * len(TABLE))

    export = visitor.api("post", f"/{project}/relations/{table['relation']}/exports", json={})
    wait_for(lambda: not visitor.api("get", f"/{project}/jobs?active=true")["count"])
    (job,) = [job for job in visitor.api("get", f"/{project}/jobs")["items"] if job["state"] == "failed"]
    assert "disk is full" in job["error"]
    assert visitor.get(f"/api/projects/{project}/exports/{export['id']}/file").is_client_error

    filler.unlink()
    visitor.api("post", f"/{project}/jobs/{job['id']}/retry")
    wait_for(lambda: not visitor.api("get", f"/{project}/jobs?active=true")["count"])
    header, *rows = visitor.api("get", f"/{project}/exports/{export['id']}/file").text.splitlines()
    assert header.lstrip("\ufeff").startswith("mine,")
    assert rows == TABLE.splitlines()
