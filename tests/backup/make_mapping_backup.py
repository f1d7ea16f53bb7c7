"""Made `mapping.backup`. Run it as a script, with 0.1.0 on the PYTHONPATH and an empty LABELWRIGHT_HOME."""

import json
from pathlib import Path

from labelwright.serving.startup import prepare_database, start_django

start_django()
prepare_database()

from django.contrib.auth.models import User  # noqa: E402
from django.core.files.uploadedfile import SimpleUploadedFile  # noqa: E402
from django.test import Client  # noqa: E402
from django.urls import reverse  # noqa: E402

from extraction.models import Column, Intake, Record, Site  # noqa: E402
from labelwright.accounts import tokens  # noqa: E402
from labelwright.backup.saving import save  # noqa: E402
from labelwright.jobs import running  # noqa: E402
from labelwright.jobs.models import Job  # noqa: E402
from labelwright.projects import history  # noqa: E402
from labelwright.projects.changes import create_project  # noqa: E402

user = User.objects.create_superuser("owner")
client = Client(headers={"Host": "localhost", "HX-Request": "true"})
client.force_login(user)
api = Client(headers={"Host": "localhost", "Authorization": f"Bearer {tokens.issue(user, 'tests')}"})
# Only the last shows that the day comes first.
BOOKS = [f"Book {n},{n}.50,0{n}/01/2024" for n in range(1, 6)] + ["Book 6,6.50,26/01/2024"]


def call(method, path, body=None, **data):
    url = f"/api/projects/{project.pk}/extraction/{path}"
    arguments = (json.dumps(body), "application/json") if body else (data,) if data else ()
    response = getattr(api, method)(url, *arguments)
    assert response.status_code < 300, response.text
    return response.json() if response.content else None


def press(name, *ids, **data):
    response = client.post(reverse(f"extraction:{name}", args=[project.pk, *ids]), data)
    assert response.status_code < 400, response.text


def run_jobs():
    while job := Job.objects.filter(state="queued").order_by("pk").first():
        running.run_job(job.pk, "script")


def table(name, lines, header="name,cost,day"):
    return SimpleUploadedFile(name, "\n".join([header, *lines]).encode())


def add(name, lines, **options):
    call("post", "sources", file=table(name, lines), first_row="header", **options)
    run_jobs()
    return Intake.objects.latest("pk")


def choose(site, *columns):
    for slot, column in columns:
        call("put", f"sites/{site.pk}/fields/{slot}", {"column": column})


project = lender = create_project(user, "Books", "extraction")
target = call("post", "target", file=table("books.csv", ["Kim,3.50,2020-01-20"], "title,price,day"))
call("put", "target", target | {"columns": [*target["columns"], {"name": "note"}]})
add("a.csv", BOOKS[2:], source="shop")
shop = Site.objects.get()
choose(shop, (0, "title"), (1, "price"), (2, "day"))
call("put", f"sites/{shop.pk}/approval")
note = Column.objects.get(name="note")
press("correct", Record.objects.get(batch__site=shop, number=1).pk, **{"element-1": note.pk})
add("b.csv", [*BOOKS[:2], *BOOKS[3:]], source="shop")

press("read_again", add("stall.csv", ["Emma,1.00,2021-02-03"]).pk, first_row="header", source="market")
run_jobs()
market = Site.objects.get(live=True, name="market")
choose(market, (0, "title"), (1, "note"), (1, None), (1, "note"), (2, "day"))
call("put", f"sites/{market.pk}/approval")
call("delete", f"sites/{market.pk}/approval")

call("delete", f"sources/{add('removed.csv', BOOKS[:1]).pk}")
add("undone.csv", BOOKS[:2])
history.undo(project.history.latest("pk"), user)
call("post", "sources", file=SimpleUploadedFile("broken.jsonl", b"{oops"))
run_jobs()

project = create_project(user, "Copies", "extraction")
press("take_target", relation=f"{lender.pk}/table")
press("add_records", relation=f"{lender.pk}/new-rows")
run_jobs()
press("add_records", relation=f"{lender.pk}/raw-text")
call("post", "sources", file=table("waiting.csv", BOOKS), first_row="header")
save(Path(__file__).parent / "releases/0.1.0/mapping.backup")
