import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from labeling.models import Table


@pytest.fixture
def project(make_project):
    return make_project("labeling")


@pytest.fixture
def upload(client, project):
    """Uploads files, given by name, and returns the page that follows."""

    def send(files, to=project):
        named = [SimpleUploadedFile(name, content) for name, content in files.items()]
        return client.post(reverse("labeling:upload", args=[to.pk]), {"files": named}, follow=True)

    return send


@pytest.fixture
def add_table(client, project, upload, run_jobs):
    """Takes a file through its preview and its jobs."""

    def add(content, name="table.csv", to=project, **options):
        upload({name: content}, to)
        table = Table.objects.latest("pk")
        if options:
            client.post(reverse("labeling:set_options", args=[to.pk, table.pk]), options)
        client.post(reverse("labeling:accept", args=[to.pk]))
        run_jobs()
        table.refresh_from_db()
        return table

    return add


@pytest.fixture
def act(client):
    """Presses a button of the review page."""

    def post(action, table, *number, **fields):
        url = reverse(f"labeling:{action}", args=[table.project_id, table.pk, *number])
        return client.post(url, fields, headers={"HX-Request": "true"})

    return post


@pytest.fixture
def download(client):
    def get(table, file_format="csv"):
        response = client.get(reverse("relations:download", args=[table.project_id, table.key, file_format]))
        return response.getvalue()

    return get
