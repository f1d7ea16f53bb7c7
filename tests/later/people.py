"""Takes files through a project's pages as a browser would, and runs its recipe beside that."""

import csv
import io
import json

from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from labelwright.cli.apply_command import command
from labelwright.projects.models import Project

KINDS = {"labeling": "tables", "annotation": "ads", "extraction": "records"}


def as_csv(rows, columns, headers=None):
    """`headers` renames columns; False leaves the header out."""
    out = io.StringIO()
    writer = csv.writer(out)
    if headers is not False:
        writer.writerow([(headers or {}).get(name, name) for name in columns])
    writer.writerows([row.get(name, "") for name in columns] for row in rows)
    return out.getvalue().encode()


def words(html):
    return " ".join(LexborHTMLParser(html).body.text(separator=" ").split())


class Analyst:
    def __init__(self, client, api, project, run_jobs, folder):
        self.client, self.project, self.run_jobs, self.folder = client, project, run_jobs, folder
        self._api = api

    def api(self, method, path, json=None, **more):
        response = self._api(method, f"/projects/{self.project.pk}{path}", json, **more)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def send(self, path, name, content, status=201, **fields):
        """As a script does."""
        data = {"file": SimpleUploadedFile(name, content), **fields}
        response = self._api("post", f"/projects/{self.project.pk}{path}", data=data)
        assert response.status_code == status, response.content
        self.run_jobs()
        return response.json()

    def upload(self, name, content, **menus):
        """Leaves it in the preview, and returns what that says."""
        (self.folder / name).write_bytes(content)
        url = reverse("imports:upload", args=[self.project.pk, KINDS[self.project.workflow_key]])
        self.client.post(url, {"files": SimpleUploadedFile(name, content)})
        for menu, caption in menus.items():
            self.choose(menu, caption)
        return words(self.preview().html)

    def preview(self):
        return LexborHTMLParser(self.client.get(reverse("imports:preview", args=[self.project.pk])).text)

    def menus(self):
        """What each menu of a later file shows."""
        chosen = self.preview().css("form[hx-post$='/later/'] option[selected]")
        return {each.parent.attributes["name"]: each.text() for each in chosen}

    def choose(self, menu, caption):
        page = self.preview()
        form = select = page.css_first(f"select[name='{menu}']")
        while form.tag != "form":
            form = form.parent
        sent = {
            each.parent.attributes["name"]: each.attributes["value"] or ""
            for each in form.css("option[selected]")
        }
        shared = select.attributes.get("data-options")
        options = (
            LexborHTMLParser(page.css_first(f"#{shared}").html.replace("template", "p")) if shared else select
        )
        [option] = (each for each in options.css("option") if each.text() == caption)
        assert (
            self.client.post(
                form.attributes["hx-post"], sent | {menu: option.attributes["value"] or ""}
            ).status_code
            == 200
        )

    def accept(self, may_fail=False):
        sent = {}
        for each in self.preview().css("input[form=accept]"):
            sent.setdefault(each.attributes["name"], []).append(each.attributes["value"])
        said = words(
            self.client.post(reverse("imports:accept", args=[self.project.pk]), sent, follow=True).text
        )
        self.run_jobs(may_fail)
        return said

    def add(self, name, content, **menus):
        said = self.upload(name, content, **menus)
        self.accept()
        return said

    def file(self, name):
        return self.project.files.exclude(state="replaced").filter(name=name).latest("pk")

    def press(self, action, name):
        response = self.client.post(reverse(f"imports:{action}", args=[self.project.pk, self.file(name).pk]))
        assert response.status_code < 400, response.text
        self.run_jobs()

    def undo(self):
        entry = self.project.history.filter(undone_at=None).latest("pk")
        self.api("post", f"/history/{entry.pk}/undo")
        self.run_jobs()

    @property
    def relation(self):
        return self.api("get", "/relations")["items"][0]["key"]

    def download(self):
        query = {"min_confidence": 0} if self.project.workflow_key == "annotation" else {}
        return self.client.get(
            reverse("relations:download", args=[self.project.pk, self.relation, "csv"]), query
        )

    def table(self):
        return list(csv.DictReader(io.StringIO(self.download().getvalue().decode("utf-8-sig"))))

    def row_ids(self, column):
        found = self.api("get", f"/relations/{self.relation}/rows?min_confidence=0&limit=200")
        return {row[column]: row_id for row, row_id in zip(found["items"], found["ids"], strict=True)}

    def column_id(self, name):
        return next(
            each["id"]
            for each in self.api("get", "/relations")["items"][0]["columns"]
            if each["name"] == name
        )

    def edit(self, row, column, value):
        self.api(
            "put", f"/relations/{self.relation}/rows/{row}/cells/{self.column_id(column)}", {"value": value}
        )

    def set_rules(self, column, **rules):
        self.api("put", f"/relations/{self.relation}/columns/{self.column_id(column)}/rules", rules)

    def save_recipe(self):
        response = self.client.get(reverse("download_recipe", args=[self.project.pk]))
        assert response.status_code == 200, response.text
        (self.folder / "my.recipe").write_bytes(response.getvalue())
        return self.folder / "my.recipe"

    def apply(self, *names, flags=()):
        """The rows, the exit status and what it says."""
        paths = [str(self.folder / name) for name in ("my.recipe", *names)]
        result = CliRunner().invoke(command, [*paths, *flags], catch_exceptions=False)
        return (
            list(csv.DictReader(io.StringIO(result.stdout.removeprefix("\ufeff")))),
            result.exit_code,
            result.stderr,
        )

    def start_from_recipe(self):
        with (self.folder / "my.recipe").open("rb") as file:
            assert self.client.post(reverse("start_from_recipe"), {"recipe": file}).status_code == 302
        return Analyst(self.client, self._api, Project.objects.latest("pk"), self.run_jobs, self.folder)

    def name_columns(self, names):
        """None ignores one."""
        table = self.project.tables.latest("pk")
        for number, name in names.items() if isinstance(names, dict) else enumerate(names, 1):
            self.api("put", f"/labeling/tables/{table.pk}/columns/{number}/decision", {"name": name})

    def set_target(self, **types):
        columns = [{"name": name, "type": kind} for name, kind in types.items()]
        self.api("put", "/extraction/target", {"name": "target", "columns": columns})

    def sites(self):
        return self.api("get", "/extraction/sites")["items"]

    def approve(self, mapping):
        """Of the newest site. `mapping` has a column for some of its fields' names, or lists one for each."""
        site = f"/extraction/sites/{max(each['id'] for each in self.sites())}"
        for place, field in enumerate(
            sorted(self.api("get", f"{site}/fields")["items"], key=lambda each: each["id"])
        ):
            if column := mapping[place] if isinstance(mapping, list) else mapping.get(field["name"]):
                self.api("put", f"{site}/fields/{field['id']}", {"column": column})
        self.api("put", f"{site}/approval")
        self.run_jobs()


def as_jsonl(items):
    return "\n".join(map(json.dumps, items)).encode()


def only(rows, columns):
    """In an order of their own, so that two tables can be compared."""
    return sorted([row.get(name, "") for name in columns] for row in rows)
