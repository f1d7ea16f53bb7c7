"""Attributes, labels and sources have one limit each, whichever way they come in."""

import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Attribute
from annotation.notebook import load_tagger, train_tagger
from annotation.services import attributes
from extraction.notebook import load_mapper, train_mapper
from extraction.tasks import importers
from labeling.notebook import label_rows
from labelwright.__main__ import commands
from labelwright.errors import LabelwrightError
from labelwright.imports.models import Source
from labelwright.imports.recipes import projects as recipes
from labelwright.projects.models import Project
from tests.site.promised import extracted_ads

TARGET = "title,price\nEmma,$8\n"
MAP = "map --target target.csv --no-embeddings"


@pytest.fixture
def limit(monkeypatch, tmp_path):
    """Lowers a limit, and gives the pattern of its refusal."""
    monkeypatch.chdir(tmp_path)

    def lower(name, most):
        monkeypatch.setenv(f"LABELWRIGHT_MAX_{name.upper()}", str(most))
        return rf"more than {most} {name}\..* Set LABELWRIGHT_MAX_{name.upper()} to"

    return lower


def ads(count):
    return [{"text": f"Flat {n}", "label": [[0, 4, f"a{n}"]]} for n in range(count)]


def records(sites):
    elements = [{"text": "Emma", "label": "title"}, {"text": "$9", "label": "price"}]
    return [{"source": f"shop {site}", "elements": elements} for site in sites]


def lines(items):
    return "".join(json.dumps(item) + "\n" for item in items)


def run(words, **files):
    for name, content in files.items():
        Path(name.replace("_", ".")).write_text(content)
    assert CliRunner().invoke(commands, words.split(), catch_exceptions=False).exit_code == 0


def new_project(api, workflow):
    return f"/projects/{api('post', '/projects', json={'name': 'Any', 'workflow': workflow}).json()['id']}"


def upload(api, run_jobs, path, content, name="in.jsonl"):
    """Raises the refusal, be it the request's or its job's."""
    answer = api("post", path, data={"file": SimpleUploadedFile(name, content.encode())})
    errors = [answer.text] if answer.status_code >= 400 else [job.error for job in run_jobs(may_fail=True)]
    if any(errors):
        raise LabelwrightError(" ".join(errors))


def recipe_of(project_id):
    return io.BytesIO(b"".join(recipes.download(Project.objects.get(pk=project_id))))


def test_attributes_in_commands_and_notebooks(limit):
    train_tagger(ads(3), model="hmm").save("three.tagger")
    refusal, tag = limit("attributes", 2), "tag ads.jsonl --train tagged.jsonl --model hmm"
    schema = {"fields": [{"name": f"a{n}"} for n in range(3)]}
    run(tag, ads_jsonl=lines(ads(1)), tagged_jsonl=lines(ads(2)))
    for attempt in (
        lambda: run(tag + " --schema schema.json", schema_json=json.dumps(schema)),
        lambda: run(tag, ads_jsonl=lines(ads(3)[2:])),
        lambda: run(tag, ads_jsonl="", tagged_jsonl=lines(ads(3))),
        lambda: train_tagger(ads(3), model="hmm"),
        lambda: train_tagger(ads(2), model="hmm", schema=schema),
    ):
        with pytest.raises(LabelwrightError, match=refusal):
            attempt()
    assert len(load_tagger("three.tagger").tag(["Flat 9"])[0]["row"]) == 3


def test_attributes_in_projects_and_recipes(limit, api, run_jobs, user):
    project_id = extracted_ads(api, run_jobs)
    path, recipe = f"/projects/{project_id}/annotation", recipe_of(project_id)
    refusal = limit("attributes", 2)
    assert "more than 2 attributes" in api("post", f"{path}/attributes", json={"name": "third"}).text
    for count in 1, 3:
        with pytest.raises(LabelwrightError, match=refusal):
            upload(api, run_jobs, f"{path}/files", lines(ads(count)))

    refusal = limit("attributes", 1)
    first = Attribute.objects.earliest("pk")
    attributes.edit(first.corpus, user, first, name="renamed")
    assert api("get", f"{path}/attributes").json()["items"][0]["name"] == "renamed"
    with pytest.raises(LabelwrightError, match=refusal):
        recipes.start(user, recipe)


def test_labels_in_commands_and_notebooks(limit):
    refusal, label = limit("labels", 2), "label t.csv --model none --labels a.txt"
    for attempt in (
        lambda: run(label, t_csv="Oslo,2020\n", a_txt="a\nb\nc\n"),
        lambda: run(label + " --add-labels b.txt", a_txt="a\nb\n", b_txt="c\n"),
        lambda: run(label, a_txt="CREATE TABLE t (a int, b int); CREATE TABLE u (c int);"),
        lambda: label_rows([["Oslo"]], model="none", labels=["a", "b"], add_labels=["c"]),
    ):
        with pytest.raises(LabelwrightError, match=refusal):
            attempt()


def test_a_project_takes_as_many_labels_as_the_command(api):
    path = new_project(api, "labeling") + "/labeling/names"

    def add(numbers):
        return api("post", path, json={"title": "Mine", "weights": {f"name {n}": 1 for n in numbers}})

    assert "The list has more than 5,000 labels. Set LABELWRIGHT_MAX_LABELS" in add(range(5001)).text
    assert [add(range(5000)).status_code, add([0]).status_code] == [204, 204]
    assert "the project has more than 5,000 labels" in add([5000]).text


def test_sources_in_commands_and_notebooks(limit):
    plain = {"columns": ["title", "price"], "embeddings": False}
    train_mapper(labelled=records("abc"), **plain).save("three.mapper")
    refusal, mapper = limit("sources", 2), load_mapper("three.mapper")
    run(f"{MAP} a.jsonl", target_csv=TARGET, a_jsonl=lines(records("ab")))
    for attempt in (
        lambda: run(f"{MAP} a.jsonl b.jsonl", b_jsonl=lines(records("c"))),
        lambda: run(f"{MAP} a.jsonl --train b.jsonl", b_jsonl=lines(records("abc"))),
        lambda: train_mapper(labelled=records("abc"), **plain),
        lambda: mapper.rows(records("abc")),
    ):
        with pytest.raises(LabelwrightError, match=refusal):
            attempt()


def test_sources_in_projects_and_recipes(limit, api, run_jobs, user, monkeypatch):
    project = new_project(api, "extraction")
    path, refusal = f"{project}/extraction", limit("sources", 2)
    upload(api, run_jobs, f"{path}/target", TARGET, "target.csv")
    upload(api, run_jobs, f"{path}/sources", lines(records("ab")))
    with pytest.raises(LabelwrightError, match="the project has " + refusal):
        upload(api, run_jobs, f"{path}/sources", lines(records("c")))

    Path("two.recipe").write_bytes(recipe_of(project.rpartition("/")[2]).read())
    for sites in "c", "abc":
        with pytest.raises(LabelwrightError, match=refusal):
            run("apply two.recipe in.jsonl --suggested", in_jsonl=lines(records(sites)))

    refusal = limit("sources", 1)
    upload(api, run_jobs, f"{path}/sources", lines(records("aa")))
    assert api("get", f"{path}/sites").json()["count"] == 2
    with pytest.raises(LabelwrightError, match=refusal), Path("two.recipe").open("rb") as recipe:
        recipes.start(user, recipe)

    refusal, made = limit("sources", 20), []
    monkeypatch.setattr(importers, "_SOURCES_BEFORE_LOOKING_AHEAD", 2)
    create = Source.objects.create
    monkeypatch.setattr(Source.objects, "create", lambda **fields: made.append(1) or create(**fields))
    with pytest.raises(LabelwrightError, match="The file has " + refusal):
        upload(api, run_jobs, f"{path}/sources", lines(records(range(21))))
    assert len(made) == 2


@pytest.mark.parametrize("command", ["serve", "worker"])
@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("VOCABULARY", "bad.toml", r"bad\.toml cannot be used: it is not TOML .*line 1.*"),
        ("VOCABULARY", "none.toml", "No such file.*"),
        ("MAX_SOURCES", "many", ""),
        ("NAMING_MODEL", "large", ""),
    ],
)
def test_a_bad_setting_stops_the_start(limit, monkeypatch, command, name, value, cause):
    monkeypatch.setenv(f"LABELWRIGHT_{name}", value)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("labelwright.serving.command.start_django", lambda: pytest.fail("It started."))
    with pytest.raises(LabelwrightError, match=f"{cause}LABELWRIGHT_{name}"):
        run(command, bad_toml="= =")
