"""What release 0.1.0 stored in states that its released fixture lacks."""

import hashlib
from dataclasses import asdict

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse
from django.utils import timezone

from labeling.engine.fingerprints import fingerprint
from labeling.engine.sampling import sample_rows
from labeling.selectors.documents import corpus_of
from labeling.selectors.name_lists import completions
from labeling.selectors.setup import choices_of
from labelwright.projects import history
from tests.labeling.web.conftest import row_ids
from tests.labeling.web.test_uploading import rows_of

pytestmark = pytest.mark.django_db(transaction=True)


class OldSite:
    def __init__(self, apps, project, user):
        self.apps, self.project, self.user = apps, project, user

    def make(self, model, /, **fields):
        return self.apps.get_model(model).objects.create(project_id=self.project.pk, **fields)

    def note(self, kind, summary, payload):
        self.make("projects.HistoryEntry", user_id=self.user.pk, kind=kind, summary=summary, payload=payload)

    def job(self, kind, table, state="queued", **fields):
        work = {"kind": kind, "subject": f"table-{table.pk}", "arguments": {"table": table.pk}}
        return self.make("jobs.Job", created_by_id=self.user.pk, state=state, lane="long", **work, **fields)

    def upload(self, name, content):
        digest = hashlib.sha256(content).hexdigest()
        fields = {"name": name, "size": len(content), "sha256": digest, "created_by_id": self.user.pk}
        upload = self.make("projects.Upload", **fields)
        upload.chunks.create(offset=0, content=content)
        return upload

    def add(self, model, label, removed=False, **fields):
        item = self.make(f"labeling.{model}", deleted_at=timezone.now() if removed else None, **fields)
        if fields.get("stage") != "preview":
            self.note("labeling.add", f"Added {label}", {"model": model, "id": item.pk})
        if removed:
            self.note("labeling.remove", f"Removed {label}", {"model": model, "id": item.pk})
        return item

    def table(self, name, stage, lines, **fields):
        upload = self.upload(f"{name}.csv", "\n".join(lines).encode())
        return self.add("table", name, upload=upload, name=name, stage=stage, **fields)

    def whole_table(self, name, cells, **fields):
        table, sample = (
            self.table(name, "ready", cells, row_count=len(cells), **fields),
            sample_rows(zip(cells)),
        )
        table.blocks.create(start=0, stop=len(cells), rows=[[n, [cell]] for n, cell in enumerate(cells, 1)])
        self.apps.get_model("labeling.StoredSample").objects.create(table=table, content=asdict(sample))
        parser = {"type": "text", "decimal": ".", "date_order": "dmy"}
        table.columns.create(position=0, examples=cells, parser=parser, fingerprint=fingerprint(sample, 0))
        return table

    def decide(self, table, *names):
        column, before = table.columns.get(), None
        for name in names:
            after = {"name": name, "ignored": False, "decided_by_id": self.user.pk}
            changes = [{"column": column.pk, "before": before, "after": after}]
            self.note("labeling.decide", f"Named {name}", {"table": table.pk, "changes": changes})
            before = after
        self.apps.get_model("labeling.Decision").objects.create(column=column, **before)


@pytest.fixture
def old(project, user):
    MigrationExecutor(connection).migrate([("labeling", "0001_initial")])
    loader = MigrationExecutor(connection).loader
    yield OldSite(loader.project_state(list(loader.applied_migrations)).apps, project, user)
    call_command("migrate", verbosity=0)


def store_tables(old):
    towns = old.whole_table("towns", ["Oslo", "Lima", "Lima"])
    old.decide(towns, "port", "city")
    old.job("labeling.name", towns)
    old.whole_table("binned", ["red", "blue"], removed=True)
    old.table("previewed", "preview", ["a", "b"])
    old.table("binned preview", "preview", ["c", "d"], removed=True)
    old.job("labeling.import", old.table("cancelled", "importing", ["e"]), "cancelled")
    old.job("labeling.import", old.table("failed", "importing", ["f"]), "failed", error="Too long.")
    # Two of one upload, the first of them half stored.
    for name in ("queued", "queued too"):
        queued = old.table(name, "importing", ["model,year", "Ka,2009", "Uno,1998"])
        queued.blocks.create(start=0, stop=1, rows=[[1, ["model", "year"]]])
        old.job("labeling.import", queued)


def store_names_and_evidence(old):
    old.add("document", "notes", upload=old.upload("notes.txt", b"Harbours such as Oslo."))
    old.add("document", "old notes", removed=True, upload=old.upload("old.txt", b"Hills."))
    old.add("document", "paper", upload=old.upload("paper.pdf", b"%PDF-1.7\n" + bytes(200)))
    old.add("namelist", "ours", title="Ours", names=[["depot", 2]])
    before = {"language": "auto", "model": "", "sources": {"sources": ["corpus"]}}
    old.make("labeling.Setup", **before | {"language": "pt"})
    old.note("labeling.setup", "Changed", {"before": before, "after": before | {"language": "pt"}})


def test_its_tables_jobs_and_entries_go_on(
    old, project, user, client, api, run_jobs, download, press, accept
):
    def undo(summary):
        history.undo(project.history.get(summary=summary), user)

    store_tables(old)
    store_names_and_evidence(old)
    job_id = project.jobs.filter(kind="labeling.import", state="queued").earliest("pk").pk
    call_command("migrate", verbosity=0)
    run_jobs()

    assert api("get", f"/projects/{project.pk}/jobs/{job_id}").json()["state"] == "done"
    listed = api("get", f"/projects/{project.pk}/labeling/tables").json()["items"]
    assert {each["name"]: (each["state"], each["rows"], each["error"]) for each in listed} == {
        "towns": ("ready", 3, ""),
        "cancelled": ("cancelled", 0, ""),
        "failed": ("failed", 0, "Too long."),
        "queued": ("ready", 3, ""),
        "queued too": ("ready", 3, ""),
    }
    assert [file.name for file in corpus_of(project)] == ["notes.txt"]
    assert completions(project.tables.get(name="towns"))[:2] == ["city", "depot"]
    assert choices_of(project)["sources"] == {"sources": ["model", "corpus"]}
    for page in ("labeling:tables", "labeling:setup", "projects:history", "projects:bin", "imports:preview"):
        assert client.get(reverse(page, args=[project.pk])).status_code == 200

    with pytest.raises(history.CannotUndo, match="Named city"):
        undo("Named port")
    for summary in ("Named city", "Changed", "Added ours"):
        undo(summary)
    for name in ("binned", "binned preview", "old notes"):
        undo(f"Removed {name}")
    assert {"port", "depot"} & set(completions(project.tables.get(name="towns"))) == {"port"}
    assert (choices_of(project)["language"], choices_of(project)["model"]) == ("auto", "none")
    assert [file.name for file in corpus_of(project)] == ["notes.txt", "old.txt"]
    assert project.files.filter(state="preview").count() == 2
    assert rows_of(download(project.tables.get(name="binned")))[1:] == [["red"], ["blue"]]

    press("read_again", project.tables.get(name="towns").file)
    accept(first_row="skip")
    run_jobs()
    towns = project.tables.get(name="towns")
    assert (rows_of(download(towns)), list(row_ids(towns))) == ([["port"], ["Lima"], ["Lima"]], [2, 3])
