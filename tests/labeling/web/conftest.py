import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from labeling.models import Table
from labelwright.relations import catalogue
from labelwright.relations.selected import SelectedRows


@pytest.fixture
def project(make_project):
    return make_project("labeling")


@pytest.fixture
def upload(client, project):
    """Uploads files, given by name, and returns the page that follows."""

    def send(files, to=project, kind="tables"):
        named = [SimpleUploadedFile(name, content) for name, content in files.items()]
        return client.post(reverse("imports:upload", args=[to.pk, kind]), {"files": named}, follow=True)

    return send


@pytest.fixture
def press(client):
    """Presses one of a file's buttons."""

    def post(action, file, **fields):
        return client.post(reverse(f"imports:{action}", args=[file.project_id, file.pk]), fields, follow=True)

    return post


@pytest.fixture
def accept(client, project, press):
    """Ends the preview of the newest file, as a table of its own, and returns the page that follows."""

    def post(to=project, **options):
        file = to.files.latest("pk")
        if options:
            press("set_options", file, **options)
        shown = {"file": file.pk, f"later-{file.pk}": '{"of": "new"}'}
        return client.post(reverse("imports:accept", args=[to.pk]), shown, follow=True)

    return post


@pytest.fixture
def add_table(project, upload, accept, run_jobs):
    """Takes a file through its preview and its jobs."""

    def add(content, name="table.csv", to=project, **options):
        upload({name: content}, to)
        table = accept(to, **options).context["table"]
        run_jobs()
        return Table.objects.get(pk=table.pk)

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


def row_ids(table):
    return list(SelectedRows.of(catalogue.find(table.project, table.key)).ids())
