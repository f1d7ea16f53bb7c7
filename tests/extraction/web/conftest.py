import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from extraction.models import Record, Site, Target
from labelwright.imports import services as imports
from labelwright.projects import history
from tests.support.site import HTMX

BOOKS = [
    ("Emma", "Jane Austen", "8.99"),
    ("Bleak House", "Charles Dickens", "12.50"),
    ("The Jungle Book", "Rudyard Kipling", "6.00"),
    ("The Time Machine", "Herbert Wells", "5.25"),
    ("Silas Marner", "George Eliot", "7.10"),
    ("White Fang", "Jack London", "4.75"),
]


def words(response):
    assert response.status_code == 200
    return " ".join(LexborHTMLParser(response.text).body.text(separator=" ").split())


class Analyst:
    """Drives a project through its pages, as a browser would."""

    books = BOOKS

    def __init__(self, client, project, run_jobs):
        self.client, self.project, self.run_jobs = client, project, run_jobs

    @property
    def target(self):
        return Target.objects.get(project=self.project)

    def url(self, name, *ids):
        if name == "table":
            return reverse("relations:table", args=[self.project.pk, "table"])
        return reverse(f"extraction:{name}", args=[self.project.pk, *ids])

    def text(self, name, *ids, **query):
        response = self.client.get(self.url(name, *ids), query)
        return words(response)

    def post(self, name, /, *ids, status=(200, 204), **data):
        response = self.client.post(self.url(name, *ids), data, headers=HTMX)
        assert response.status_code in (status if isinstance(status, tuple) else [status]), response.text
        return response

    def send(self, kind, name=None, content="", **data):
        """To the preview. Returns the newest file that waits there."""
        if name:
            data["files"] = SimpleUploadedFile(
                name, content if isinstance(content, bytes) else content.encode()
            )
        if kind == "target":
            self.post("take_target", **data)
        else:
            self.client.post(reverse("imports:upload", args=[self.project.pk, kind]), data)
        return self.project.files.filter(state="preview").order_by("pk").last()

    def act(self, action, file, **data):
        """Presses one of a file's buttons."""
        url = reverse(f"imports:{action}", args=[self.project.pk, file.pk])
        response = self.client.post(url, data, headers=HTMX)
        assert response.status_code == 200, response.text
        return response

    def preview(self):
        return words(self.client.get(reverse("imports:preview", args=[self.project.pk])))

    def accept(self, file, run=True, **options):
        file.refresh_from_db()
        imports.set_options(file, file.options | options)
        file = imports.accept(file, file.created_by)
        if run:
            self.run_jobs()
        file.refresh_from_db()
        return file

    def upload(self, kind, name, content, **options):
        file = self.send(kind, name, content)
        return file and self.accept(file, **options)

    def copy(self, reference, kind="records", **data):
        return self.accept(self.send(kind, relation=reference, **data))

    def read_again(self, file, **options):
        self.act("read_again", file)
        return self.accept(file.replacements.get(state="preview"), **options)

    def add(self, site, books=BOOKS, layout=("{0}", "by {1}", "Our Price: ${2}", "In stock")):
        lines = [{"source": site, "elements": [part.format(*book) for part in layout]} for book in books]
        self.upload("records", f"{site}.jsonl", "\n".join(map(json.dumps, lines)))
        return Site.objects.get(target=self.target, name=site, live=True)

    def column_id(self, name):
        return next((str(column.pk) for column in self.target.columns() if column.name == name), "")

    def form(self, site):
        """The values of the site page's form, and each field's menu by its first sample."""
        page = LexborHTMLParser(self.client.get(self.url("site", site.pk)).text)
        values = {"last_set": page.css_first("[name=last_set]").attributes["value"]}
        values["doubtful"] = [mark.attributes["value"] for mark in page.css("[name=doubtful]")]
        menus = {}
        for field in page.css(".site-field"):
            name = field.css_first("select").attributes["name"]
            values[name] = field.css_first("option[selected]").attributes["value"] or ""
            menus[field.css_first(".values span").text()] = name
        return values, menus

    def choose(self, site, sample, column):
        values, menus = self.form(site)
        values[menus[sample]] = self.column_id(column)
        return self.post("choose", site.pk, slot=menus[sample].removeprefix("field-"), **values)

    def approve(self, site, columns=("title", "author", "price")):
        """Sends the first fields of the site's records to these columns, and leaves the others out."""
        values, menus = self.form(site)
        values |= dict.fromkeys(menus.values(), "")
        for slot, column in zip(self.record(site, -1).slots, columns, strict=False):
            values[f"field-{slot}"] = self.column_id(column)
        for slot, column_id in site.choices.values_list("slot", "column_id"):
            if values.get(f"field-{slot}", "") != str(column_id or ""):
                self.post("choose", site.pk, slot=slot, **values)
        self.post("approve", site.pk, **values)
        self.run_jobs()
        return values

    def record(self, site, number):
        return list(Record.objects.filter(record_set__site=site, record_set__size__gt=0).order_by("id"))[
            number
        ]

    def edit_target(self, status=302, add=(), version=None, **changes):
        """Each change is a column's name with the fields to set."""
        columns = self.target.columns()
        lines = [
            {"id": c.pk, "name": c.name, "type": c.type, "required": c.required, "key": c.key}
            | changes.get(c.name, {})
            for c in columns
        ] + [{"name": name, "type": "text"} for name in add]
        data = {f"form-{n}-{key}": value for n, line in enumerate(lines) for key, value in line.items()}
        data |= {"form-TOTAL_FORMS": len(lines), "form-INITIAL_FORMS": len(columns)}
        data["version"] = history.version(self.project, "target") if version is None else version
        response = self.client.post(self.url("target"), {**data, "name": "books"})
        assert response.status_code == status
        return response

    def undo(self, status=200, skip=0):
        entry = self.project.history.filter(undone_at=None).order_by("-id")[skip]
        response = self.client.post(reverse("projects:undo", args=[self.project.pk, entry.pk]), headers=HTMX)
        assert response.status_code == status, response.text
        self.run_jobs()
        return response

    def table(self, key="table", flags=False):
        """Without its last column, which must then be empty, unless `flags` are wanted."""
        response = self.client.get(reverse("relations:download", args=[self.project.pk, key, "csv"]))
        header, *rows = csv.reader(io.StringIO(response.getvalue().decode("utf-8-sig")))
        end = None if flags or header[-1] != "flags" else -1
        assert end is None or not any(row[-1] for row in rows)
        return [tuple(row[:end]) for row in rows]


@pytest.fixture
def make_analyst(db, client, make_project, run_jobs):
    return lambda: Analyst(client, make_project("extraction"), run_jobs)


@pytest.fixture
def newcomer(make_analyst):
    """In a project with no target."""
    return make_analyst()


@pytest.fixture
def analyst(newcomer):
    newcomer.post(
        "take_target", sql="CREATE TABLE books (title text PRIMARY KEY, author text, price numeric)"
    )
    return newcomer
