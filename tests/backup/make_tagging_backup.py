"""Made `tagging.backup`. Run it as a script, with 0.1.0 on the PYTHONPATH and an empty LABELWRIGHT_HOME."""

import json
from pathlib import Path

from labelwright.serving.startup import prepare_database, start_django

start_django()
prepare_database()

from django.contrib.auth.models import User  # noqa: E402
from django.core.files.uploadedfile import SimpleUploadedFile  # noqa: E402
from django.test import Client  # noqa: E402

from annotation.models import Ad, Attribute, Batch, Corpus  # noqa: E402
from labelwright.accounts import tokens  # noqa: E402
from labelwright.backup.saving import save  # noqa: E402
from labelwright.jobs import running  # noqa: E402
from labelwright.jobs.models import Job  # noqa: E402
from labelwright.projects import history  # noqa: E402
from labelwright.projects.changes import create_project  # noqa: E402

user = User.objects.create_superuser("owner")
client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {tokens.issue(user, 'tests')}"})
client.force_login(user)
project = create_project(user, "Cars", "annotation")
Corpus.objects.create(project=project, model_name="hmm")
MAKE, GARAGE = [0, 4, "make"], [11, 18, "garage:meta"]


def send(path, *body):
    response = client.post(path.replace("*", f"projects/{project.pk}/annotation"), *body)
    assert response.status_code < 400, response.text
    while job := Job.objects.filter(state="queued").order_by("pk").first():
        running.run_job(job.pk, "script")


def add(name, numbers, tagged=()):
    ads = [{"id": n, "text": f"Ford {2000 + n}, garaged", "label": []} for n in numbers]
    for ad in ads:
        ad["label"] = [MAKE, [5, 9, "year"], GARAGE] * (ad["id"] in tagged)
    send("/api/*/files", {"file": SimpleUploadedFile(name, "\n".join(map(json.dumps, ads)).encode())})
    return Batch.objects.latest("pk")


def tag(number, state, *spans, note=""):
    ad = Ad.objects.get(number=number)
    listed = [
        {"start": start, "end": end, "attribute": Attribute.objects.get(name=name).pk, "meta": False}
        for start, end, name in spans
    ]
    body = {"ad": ad.pk, "state": state, "spans": listed, "note": note, "overrules": True}
    send("/*/tag/save/", body | {"base": ad.revision, "revision": ad.revision + 7}, "application/json")


add("a.jsonl", range(1, 9), tagged=(1, 2, 3))
add("b.jsonl", range(6, 11))
Attribute.objects.filter(name="year").update(type="number")
Attribute.objects.filter(name="garage").update(type="text")
tag(6, "tagged", (5, 9, "year"))
tag(6, "tagged", MAKE)
tag(7, "flagged", note="Two cars?")
send("/api/*/extract")
send(f"/*/ads/{add('removed.jsonl', [11]).pk}/remove/")
add("undone.jsonl", [12])
history.undo(project.history.latest("pk"), user)
save(Path(__file__).parent / "releases/0.1.0/tagging.backup")
