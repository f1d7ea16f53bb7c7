"""Upload, preview and the buttons of a file, as a browser and the API send them."""

import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from labelwright.imports.models import State
from labelwright.projects.models import Upload, UploadChunk
from tests.files.workbooks import xlsx
from tests.imports import toy
from tests.support.site import HTMX, api_of, client_of

TOYS = toy.csv("kite", "top", "ball")
TWO_WAYS = b"name,price\ndrum,4\nspade,5\nyo-yo,5\nTotal,20\n"
HEADER = ["name", "price"]
BOOK = xlsx(
    {
        "Spring": [["Our toys"], HEADER, ["kite", 4], ["top", 3]],
        "Empty": [],
        "Summer": [HEADER, ["ball", 4], ["spade", 5]],
        "Autumn": [HEADER, ["conker", 6], ["drum", 4]],
    }
)


class Pages:
    def __init__(self, client, project):
        self.client, self.project = client, project

    def url(self, name, *more):
        return reverse(
            f"imports:{name}", args=[self.project.pk, *(getattr(each, "pk", each) for each in more)]
        )

    def post(self, name, *more, **data):
        response = self.client.post(self.url(name, *more), data, follow=True)
        assert response.status_code == 200
        return html.unescape(response.text)

    def upload(self, **contents):
        return self.post("upload", "toy", files=[SimpleUploadedFile(*each) for each in contents.items()])

    def choose(self, file, **options):
        return html.unescape(self.client.post(self.url("set_options", file), options, headers=HTMX).text)

    def shown(self):
        """What the preview's button would send."""
        sent = {}
        pattern = r'name="([^"]+)"\s+value="([^"]*)"\s+form="accept"'
        for name, value in re.findall(pattern, self.client.get(self.url("preview")).text):
            sent.setdefault(name, []).append(html.unescape(value))
        return sent

    def accept(self):
        return self.post("accept", **self.shown())

    def newest(self):
        return self.project.files.latest("pk")


@pytest.fixture
def pages(client, project):
    return Pages(client, project)


def test_files_and_pasted_text_are_previewed_and_then_imported(project, pages, run_jobs):
    assert "kite" in pages.upload(a=TOYS)
    assert "Pasted toys" in pages.post("upload", "toy", pasted="name\tprice\ndrum\t4\nyo-yo\t5")
    run_jobs()
    assert toy.names(project) == []
    pages.accept()
    run_jobs()
    assert toy.names(project) == ["kite", "top", "ball", "drum", "yo-yo"]


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7\n\x00\x01\x02", b"PK\x03\x04 broken"])
def test_a_refused_file_is_not_stored_and_stops_no_other(project, pages, content):
    assert "bad: " in pages.upload(bad=content, good=TOYS)
    assert [upload.name for upload in Upload.objects.all()] == ["good"]
    assert (project.files.count(), UploadChunk.objects.count()) == (1, 1)


def test_a_file_that_is_too_large_is_not_stored(pages, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_MAX_FILE_MB", "1")
    assert "large: " in pages.upload(large=TOYS * 50_000)
    assert not Upload.objects.exists()


def test_only_what_the_page_showed_is_accepted(project, pages):
    pages.upload(a=TOYS)
    shown, first = pages.shown(), pages.newest()
    pages.upload(b=toy.csv("drum", "top"))
    pages.choose(first, first_row="data")
    assert "changed in another tab" in pages.post("accept", **shown)
    assert {file.state for file in project.files.all()} == {State.PREVIEW}
    pages.choose(first, first_row="")
    pages.post("accept", **shown)
    assert [file.state for file in project.files.order_by("pk")] == [State.IMPORTING, State.PREVIEW]
    assert "imported already" in pages.choose(first, first_row="data")


def test_a_second_copy_is_told_of_and_not_kept(project, pages, run_jobs):
    pages.upload(a=TOYS)
    pages.accept()
    run_jobs()
    assert "has this very file already, as “a”" in pages.upload(b=TOYS)
    assert "“a” is in the project already" in pages.accept()
    assert (project.files.count(), project.uploads.count()) == (1, 1)


def test_a_double_click_does_it_once(project, pages, run_jobs):
    def twice(name, *more, **data):
        pages.post(name, *more, **data)
        response = pages.client.post(pages.url(name, *more), data, follow=True)
        assert response.status_code == 200
        assert "error" not in {message.level_tag for message in response.context["messages"]}
        run_jobs()
        return [file.state for file in project.files.order_by("pk")]

    assert twice("upload", "toy", pasted=TOYS.decode()) == [State.PREVIEW]
    assert twice("accept", **pages.shown()) == [State.PRESENT]
    file = pages.newest()
    assert twice("remove", file) == [State.REMOVED]
    assert twice("restore", file) == [State.PRESENT]
    assert twice("read_again", file) == [State.PRESENT, State.PREVIEW]
    assert twice("discard", pages.newest()) == [State.PRESENT]
    assert project.history.filter(kind__startswith="imports.").count() == 2
    pages.upload(b=toy.csv("drum", "top"))
    pages.accept()
    assert twice("cancel", pages.newest()) == [State.PRESENT, State.CANCELLED]
    assert twice("read_again", pages.newest()) == [State.PRESENT, State.PREVIEW]
    assert toy.names(project) == ["kite", "top", "ball"]


def test_the_start_line_is_always_offered_and_belongs_to_its_sheet(pages):
    assert "Starts on line" in pages.upload(plain=TOYS)
    pages.upload(book=BOOK)
    book = pages.newest()
    assert "kite" in pages.choose(book, sheet="Spring", start_line=2)
    assert pages.newest().options == {"sheet": "Spring", "start_line": "2"}
    assert "ball" in pages.choose(book, sheet="Summer", start_line=2)
    assert pages.newest().options == {"sheet": "Summer"}


def test_a_start_line_past_the_end_keeps_the_sheet_and_its_menu(pages):
    pages.upload(book=BOOK)
    book = pages.newest()
    pages.choose(book, sheet="Summer")
    card = pages.choose(book, sheet="Summer", start_line=99)
    assert "no rows from line 99" in card
    assert re.findall(r'<option value="(\w+)"( selected)?>\1<', card) == [
        (name, " selected" * (name == "Summer")) for name in ("Spring", "Empty", "Summer", "Autumn")
    ]
    assert "ball" in pages.choose(book, start_line="")


def test_another_sheet_is_one_with_rows_that_is_not_there_yet(project, pages, run_jobs):
    pages.upload(book=BOOK)
    book = pages.newest()
    pages.choose(book, sheet="Spring", start_line=2)
    for _click in range(2):
        pages.post("add_sheet", book, newest=book.pk)
    assert [file.options for file in project.files.order_by("pk")] == [
        {"sheet": "Spring", "start_line": "2"},
        {"sheet": "Summer"},
    ]
    pages.accept()
    run_jobs()
    pages.post("add_sheet", book, newest=pages.newest().pk)
    assert "All its sheets have been added" in pages.post("add_sheet", book, newest=pages.newest().pk)
    pages.accept()
    run_jobs()
    assert toy.names(project) == ["kite", "top", "ball", "spade", "conker", "drum"]
    assert project.uploads.count() == 1


def test_a_file_that_can_be_read_two_ways_waits_for_an_answer(project, pages, run_jobs):
    page = pages.upload(doubtful=TWO_WAYS, plain=TOYS)
    assert re.findall(r'data-preview="(\w+)"', page) == ["waits", "ready"]
    assert "Choose…" in page
    assert 'data-preview="waits"' in pages.accept()
    run_jobs()
    assert toy.names(project) == ["kite", "top", "ball"]
    assert 'data-preview="ready"' in pages.choose(project.files.get(name="doubtful"), totals="skip")
    pages.accept()
    run_jobs()
    assert toy.names(project)[3:] == ["drum", "spade", "yo-yo"]


def test_the_api_reports_the_lines_that_were_left_out(project, user, api, run_jobs):
    file = toy.add(
        project, user, b'{"name": "kite"}\n{"name": "top"}\n{"name": \n{"name": "ball"}\n', "a.jsonl"
    )
    run_jobs()
    found = api("get", f"/projects/{project.pk}/files/{file.pk}").json()
    assert (found["state"], found["rows"], found["rejected"]) == ("present", 3, 1)
    assert [(problem["line"], problem["rejected"]) for problem in found["problems"]] == [(3, True)]
    assert api("get", f"/projects/{project.pk}/files").json()["items"] == [found]


@pytest.mark.parametrize(("role", "status"), [("annotator", 403), (None, 404)])
def test_only_analysts_see_or_change_files(project, user, make_user, pages, run_jobs, role, status):
    present = toy.add(project, user, TOYS, "secret.csv")
    run_jobs()
    pages.upload(b=toy.csv("drum", "top"))
    other = make_user("other", is_superuser=True)
    if role:
        project.memberships.create(user=other, role=role)
    client, api = client_of(other), api_of(other)
    answers = [client.get(pages.url("preview")), client.post(pages.url("accept"), pages.shown())]
    answers += [client.post(pages.url("upload", "toy"), {"pasted": "a,b"})]
    answers += [api("get", f"/projects/{project.pk}/files")]
    for file in (present, pages.newest()):
        answers += [
            client.get(pages.url("file", file)),
            api("get", f"/projects/{project.pk}/files/{file.pk}"),
        ]
        names = ["set_options", "add_sheet", "read_again", "cancel", "discard", "remove", "restore"]
        answers += [client.post(pages.url(name, file)) for name in names]
    assert {answer.status_code for answer in answers} == {status}
    assert "secret" not in api("get", f"/projects/{project.pk}/jobs").text
    assert [file.state for file in project.files.order_by("pk")] == [State.PRESENT, State.PREVIEW]


def test_a_file_is_reached_only_through_its_own_project(project, user, client, make_project):
    file, elsewhere = toy.add(project, user, TOYS), Pages(client, make_project("labeling"))
    names = ["set_options", "add_sheet", "read_again", "cancel", "discard", "remove", "restore"]
    assert {client.post(elsewhere.url(name, file)).status_code for name in names} == {404}
    assert client.post(Pages(client, make_project("annotation")).url("upload", "toy")).status_code == 404
