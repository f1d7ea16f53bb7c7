"""Plants words in a `World` that only some of its people may see."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.services import jobs, settings
from extraction.services import files
from labeling.services import decisions
from labelwright.imports import services as imports
from labelwright.imports.jobs import IMPORT
from labelwright.jobs import queue
from labelwright.jobs.models import Job, State
from labelwright.projects import changes

_OF_THE_ANALYSTS = ["cell", "file", "name", "record", "field", "id", "error", "notice", "step"]
#: Who may see each marker. The private projects have no member but the admin.
MARKERS = {
    **{f"quokka{place}": {"admin", "analyst"} for place in _OF_THE_ANALYSTS},
    **{f"wombat{place}": {"admin"} for place in ("project", "cell", "file", "name", "error")},
    "quokkashown": {"admin", "analyst", "annotator"},
}
_PORTS = ["Bergen", "Callao", "Tema", "Leixões", "Hull", "Kobe", "Manta", "Darwin"]


def plant(world, run_jobs):
    private = {
        key: changes.create_project(world.admin, f"wombatproject {key}", key) for key in world.projects
    }
    for project, word in ((private["labeling"], "wombat"), (world.projects["labeling"], "quokka")):
        _add_table(world, project, word, run_jobs)
    _add_ads_and_records(world, private)
    run_jobs()
    _lend(world, private)
    run_jobs()
    for kind in (IMPORT, jobs.RETRAIN):
        queue.start(world.projects["annotation"], world.admin, kind.key)
    failed = {"state": State.FAILED, "error": "quokkaerror", "notices": ["quokkanotice"]}
    shared = Job.objects.filter(project__in=world.projects.values())
    shared.filter(kind__in=["relations.export", IMPORT.key, jobs.RETRAIN.key]).update(**failed)
    shared.update(step="quokkastep")
    Job.objects.filter(project__in=private.values()).update(state=State.FAILED, error="wombaterror")
    return private


def _post(world, project, path, name, content):
    file = SimpleUploadedFile(name, content.encode())
    response = world.apis["admin"]("post", f"/projects/{project.pk}/{path}", data={"file": file})
    assert response.status_code < 300, response.text


def _add_table(world, project, word, run_jobs):
    """The two are alike, so the private one's name would be proposed for the other."""
    rows = "".join(f"ZX-{100 + n},{port},{word}cell\n" for n, port in enumerate(_PORTS))
    _post(world, project, "labeling/tables", f"{word}file.csv", rows)
    run_jobs()
    column = project.tables.latest("pk").columns.get(position=1 if word == "wombat" else 2)
    decisions.name_column(column, world.admin, f"{word}name")


def _add_ads_and_records(world, private):
    ads = [{"text": f"{port} flat", "label": [[0, len(port), "town"]]} for port in _PORTS]
    lines = "\n".join(map(json.dumps, ads))
    _post(world, private["annotation"], "annotation/files", "ads.jsonl", lines)
    records = json.dumps({"source": "shop", "elements": ["Oslo", "quokkarecord"]})
    _post(world, world.projects["extraction"], "extraction/sources", "quokkafile.jsonl", records)
    extras = ["quokkaid", {"phone": "quokkafield", "district": "quokkashown"}]
    world.corpus.ads.update(extras=json.dumps({world.corpus.files.first().pk: extras}))
    chosen = settings.current(world.corpus) | {"annotator_fields": ["district"]}
    settings.change(world.corpus, world.admin, chosen)


def _lend(world, private):
    """The admin shares a model, names and rows on purpose, but not the name of their project."""
    ads = {"relation": f"{private['annotation'].pk}/ads"}
    for page, fields in (
        ("annotation:borrow", {"project": private["annotation"].pk}),
        ("labeling:add_names", ads | {"weight": 1}),
    ):
        url = reverse(page, args=[world.projects[page.partition(":")[0]].pk])
        response = world.clients["admin"].post(url, fields, headers={"HX-Request": "true"})
        assert response.status_code < 400, response.text
    copy = imports.copy_table(world.projects["extraction"], world.admin, files.RECORDS, ads["relation"])
    imports.accept(copy, world.admin)
