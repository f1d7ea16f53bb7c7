"""Made `late.backup`. Run it as a script, with 0.1.0 on the PYTHONPATH and an empty LABELWRIGHT_HOME."""

import json
from pathlib import Path

from labelwright.serving.startup import prepare_database, start_django

start_django()
prepare_database()

from django.contrib.auth.models import User  # noqa: E402
from django.core.files.uploadedfile import SimpleUploadedFile  # noqa: E402
from django.test import Client  # noqa: E402

from annotation.models import Ad, Attribute, Corpus  # noqa: E402
from labelwright.accounts import tokens  # noqa: E402
from labelwright.backup.saving import save  # noqa: E402
from labelwright.jobs import running  # noqa: E402
from labelwright.jobs.models import Job  # noqa: E402
from labelwright.projects.changes import create_project  # noqa: E402

user = User.objects.create_superuser("owner")
client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {tokens.issue(user, 'tests')}"})
client.force_login(user)
project = create_project(user, "Cars", "annotation")
Corpus.objects.create(project=project, model_name="hmm")


def send(path, *body):
    response = client.post(path.replace("*", f"projects/{project.pk}/annotation"), *body)
    assert response.status_code < 400, response.text
    while job := Job.objects.filter(state="queued").order_by("pk").first():
        running.run_job(job.pk, "script")


def tag(number, *spans):
    ad = Ad.objects.get(number=number)
    listed = []
    for start, end, name in spans:
        if not Attribute.objects.filter(name=name).exists():
            send("/*/tag/attribute/", {"name": name, "type": "text"}, "application/json")
        listed.append(
            {"start": start, "end": end, "attribute": Attribute.objects.get(name=name).pk, "meta": False}
        )
    body = {"ad": ad.pk, "state": "tagged", "spans": listed, "overrules": True}
    send("/*/tag/save/", body | {"base": ad.revision, "revision": ad.revision + 7}, "application/json")


MAKE, YEAR = (0, 4, "make"), (5, 9, "year")
ads = [
    {"id": n, "text": f"Ford {2000 + n}", "meta": {"price": n, "shop": {"town": "York"}}} for n in range(1, 7)
]
send("/api/*/files", {"file": SimpleUploadedFile("ads.jsonl", "\n".join(map(json.dumps, ads)).encode())})
tag(1, MAKE)
tag(2, MAKE)
tag(3, MAKE, YEAR)
year = Attribute.objects.get(name="year").pk
send(f"/*/attributes/{year}/remove/")
tag(4, MAKE)
send(f"/*/attributes/{year}/restore/")
tag(5, (0, 9, "make"))
fifth = Ad.objects.get(number=5)
send(f"/*/review/{fifth.pk}/{fifth.tagging_id}/send-back/", {"note": "Too long.", "revision": fifth.revision})
tag(5, MAKE)
tag(2, MAKE, YEAR)
save(Path(__file__).parent / "releases/0.1.0/late.backup")
