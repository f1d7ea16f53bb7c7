import hashlib
import io
import random

import pytest
from django.urls import reverse

from labelwright.files.errors import UnreadableFile
from labelwright.projects.models import Project, Upload
from labelwright.projects.uploads import open_upload, store_upload


def test_a_project_is_listed_only_for_its_members(client, outsider_client):
    client.post("/new/labeling/", {"name": "<b>Stock</b>"})
    assert "&lt;b&gt;Stock&lt;/b&gt;" in client.get("/").text
    assert "Stock" not in outsider_client.get("/").text


def test_a_project_needs_a_name(client):
    assert "Project name: This field is required." in client.post("/new/labeling/", follow=True).text
    assert not Project.objects.exists()


def test_a_deleted_project_comes_back_from_the_bin(client, make_project):
    project = make_project("labeling")
    client.post(reverse("projects:delete", args=[project.pk]))
    assert client.get(project.get_absolute_url()).status_code == 404
    assert "Restore" in client.get("/").text
    client.post(reverse("projects:restore", args=[project.pk]))
    assert client.get(project.get_absolute_url(), follow=True).status_code == 200


def test_undo_goes_in_order_and_happens_once(client, make_project):
    project = make_project("labeling", "First")
    for name in ("Second", "Third"):
        client.post(reverse("projects:rename", args=[project.pk]), {"name": name})
    earlier, later = (
        reverse("projects:undo", args=[project.pk, e.pk]) for e in project.history.order_by("pk")
    )

    assert "in the way: Renamed the project to “Third”" in client.post(earlier, follow=True).text
    client.post(later)
    assert "already undone" in client.post(later, follow=True).text
    client.post(earlier)
    project.refresh_from_db()
    assert project.name == "First"
    assert client.get(reverse("projects:history", args=[project.pk])).text.count("undone by owner") == 2


def test_pages_forbid_inline_and_outside_scripts(client):
    policy = client.get("/")["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';")
    assert "unsafe" not in policy


def test_an_upload_reads_back_from_any_position(make_project, user):
    content = random.Random(0).randbytes(2_500_000)
    upload = store_upload(make_project("labeling"), user, "a\x00b\n.bin", io.BytesIO(content))
    assert (upload.name, upload.sha256) == ("ab.bin", hashlib.sha256(content).hexdigest())
    assert upload.chunks.count() > 1
    stream = open_upload(upload)
    assert stream.read() == content
    stream.seek(1_048_000)
    assert stream.read(2000) == content[1_048_000:1_050_000]
    stream.seek(-10, io.SEEK_END)
    assert stream.read(100) == content[-10:]


@pytest.mark.parametrize(("size", "cause"), [(0, "empty"), (1_100_000, "larger than 1 MB")])
def test_an_empty_or_oversized_upload_is_not_stored(make_project, user, monkeypatch, size, cause):
    monkeypatch.setenv("LABELWRIGHT_MAX_FILE_MB", "1")
    with pytest.raises(UnreadableFile, match=cause):
        store_upload(make_project("labeling"), user, "a.csv", io.BytesIO(b"a" * size))
    assert not Upload.objects.exists()


def test_an_upload_that_breaks_off_leaves_nothing(make_project, user):
    class Breaking(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise OSError("Cut off")
            return super().read(size)

    with pytest.raises(OSError, match="Cut off"):
        store_upload(make_project("labeling"), user, "a.csv", Breaking(b"a" * 2_000_000))
    assert not Upload.objects.exists()


def test_a_project_is_reached_only_through_its_own_workflow(client, make_project):
    assert client.get(reverse("annotation:attributes", args=[make_project("labeling").pk])).status_code == 404
