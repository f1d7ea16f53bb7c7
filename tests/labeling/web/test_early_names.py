"""Names that are shown while the language model is being downloaded."""

import pytest
from huggingface_hub import constants

from labeling.models import Suggestion
from labeling.services import suggestions
from labelwright.jobs import running
from labelwright.jobs.models import Lane, State
from labelwright.learning import pretrained

CONTENT = b"Portugal,ana@example.org\nJapan,ken@example.org\nKenya,ada@example.org\nPeru,eva@example.org\n"


@pytest.fixture(autouse=True)
def _model_is_missing(monkeypatch):
    def fail(*given, **more):
        raise pretrained._NoDownload("the line dropped")

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(pretrained, "_download", fail)


def run(project, lane):
    while job := project.jobs.filter(state=State.QUEUED, lane=lane).order_by("pk").first():
        running.run_job(job.pk, worker="test")


@pytest.fixture
def table(project, upload, accept):
    upload({"people.csv": CONTENT})
    return accept().context["table"]


def test_early_names_come_first_are_never_confident_and_give_way(client, api, act, project, table):
    def columns():
        return api("get", f"/projects/{project.pk}/labeling/tables/{table.pk}/columns").json()["items"]

    run(project, Lane.QUICK)
    assert [(each["proposed"], each["early"]) for each in columns()] == [("country", True), ("email", True)]
    page = act("name", table, 1, name="nation").text
    assert ("These are early names" in page, page.count(">early<"), ">confident<" in page) == (True, 1, False)

    run(project, Lane.LONG)
    assert [(each["name"], each["early"]) for each in columns()] == [("nation", False), (None, False)]
    assert "These are early names" not in client.get(table.get_absolute_url()).text


def test_early_names_that_come_late_replace_nothing(project, table, monkeypatch):
    running.run_job(project.jobs.get().pk, worker="test")
    store = suggestions.store

    def after_the_long_run(*given, early):
        if early:
            run(project, Lane.LONG)
        store(*given, early=early)

    monkeypatch.setattr(suggestions, "store", after_the_long_run)
    run(project, Lane.QUICK)
    assert list(Suggestion.objects.values_list("early", flat=True)) == [False, False]


def test_there_is_no_early_run_without_a_download(project, table, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    run(project, Lane.QUICK)
    assert not Suggestion.objects.exists()
