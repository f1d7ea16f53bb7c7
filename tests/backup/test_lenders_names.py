"""What release 0.1.0 stored of one project in another is hidden by the migrations."""

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotation.models import Corpus
from labelwright.projects import workflows
from labelwright.projects.models import Project
from tests.support.migrations import all_but_later_ones_of, start_from
from tests.support.site import client_of

pytestmark = pytest.mark.django_db(transaction=True)

_APPS = ["labeling", "annotation", "extraction"]


@pytest.fixture
def make(transactional_db):
    """Stores a row as release 0.1.0 had it. It empties the database, so ask for it first."""
    apps = start_from(all_but_later_ones_of(*_APPS))
    yield lambda model, **fields: apps.get_model(model).objects.create(**fields)
    call_command("migrate", verbosity=0)


def store_naming(make, project, lender, user, note):
    def column(project, name):
        upload = make("projects.Upload", project=project, name="a.csv", created_by_id=user.pk)
        table = make("labeling.Table", project=project, upload=upload, name=name, stage="ready")
        make("labeling.StoredSample", table=table, content={})
        return make("labeling.Column", table=table, position=0, examples=["Oslo"], parser={}, fingerprint={})

    def suggest(label, origin, reason):
        candidates = [{"label": label, "score": 1, "origin": origin, "reason": reason}]
        fields = {"confidence": 1, "confident": True, "weak": False, "evidence": []}
        make(
            "labeling.Suggestion",
            column=column(project, "ours"),
            label=label,
            candidates=candidates,
            **fields,
        )

    make("labeling.Decision", column=column(lender, "theirs"), name="Quokka depot", decided_by_id=user.pk)
    suggest("Quokka depot", "approved before", "")
    suggest("Quokka, since renamed", "approved before", "")
    suggest("town", "your list", "From “Quokka”.")
    names = make("labeling.NameList", project=project, title="Quokka", names=[["town", 1]])
    note(project, "labeling.add", "Added “Quokka”", {"model": "namelist", "id": names.pk})


def store_tagging(make, project, lender, user, note):
    corpus = make("annotation.Corpus", project=project)
    fields = {"borrowed": True, "trained_on": 5, "attribute_ids": {}}
    make("annotation.StoredModel", corpus=corpus, source_name="Quokka", **fields)
    job = {"kind": "annotation.borrow", "state": "done", "arguments": {"project": lender.pk}}
    make("jobs.Job", project=project, created_by_id=user.pk, **job)
    note(project, "annotation.borrow", "Took the model of “Quokka”", {})
    note(project, "annotation.borrow", "Adotou o modelo de “Quokka”", {})
    after = {"model_name": corpus.model_name, "goal_percent": 20, "double_percent": 0, "decimal": ""}
    note(project, "annotation.settings", "Changed", {"before": after | {"goal_percent": 9}, "after": after})


def store_mapping(make, project, lender, user, note):
    target = make("extraction.Target", project=project, name="Quokka")
    fields = {"target": target, "name": "Quokka", "relation": f"{lender.pk}/ads", "created_by_id": user.pk}
    make("extraction.Intake", kind="rows", state="done", **fields)
    intake = make("extraction.Intake", kind="records", state="done", **fields)
    site = make("extraction.Site", target=target, name="Quokka", live=True)
    make("extraction.Batch", intake=intake, source="Quokka", site=site, live=True)
    for summary in ("Set the target “Quokka”", "Reopened Quokka"):
        note(project, "extraction.create", summary, {})


def test_they_are_shown_only_to_the_lenders_members(make, client, user, make_user):
    def note(project, kind, summary, payload):
        make(
            "projects.HistoryEntry",
            project=project,
            user_id=user.pk,
            kind=kind,
            summary=summary,
            payload=payload,
        )

    def project(name, key, *members):
        made = make("projects.Project", name=name, workflow_key=key)
        for member in members:
            make("projects.Membership", project=made, user_id=member.pk, role="admin")
        return made

    colleague, ads = make_user("colleague"), project("Quokka", "annotation", user)
    store_naming(
        make, project("Ours", "labeling", user, colleague), project("Names", "labeling", user), user, note
    )
    store_tagging(make, project("Ours", "annotation", user, colleague), ads, user, note)
    store_mapping(make, project("Ours", "extraction", user, colleague), ads, user, note)
    call_command("migrate", verbosity=0)

    naming, tagging, _mapping = ours = Project.objects.filter(name="Ours").order_by("pk")
    tables = list(naming.tables.order_by("pk"))
    urls = [table.get_absolute_url() for table in tables]
    urls.append(reverse("labeling:why", args=[naming.pk, tables[2].pk, 1]))
    for each in ours:
        for name in (*(tab.url_name for tab in workflows.of(each).tabs), "projects:history"):
            urls.append(reverse(name, args=[each.pk]))
    answers = {url: client_of(colleague).get(url, follow=True) for url in urls}
    assert {answer.status_code for answer in answers.values()} == {200}
    assert [url for url, answer in answers.items() if "Quokka" in answer.text] == []
    assert "Quokka depot" in client.get(urls[0]).text
    assert "the model of “Quokka”" in client.get(reverse("annotation:setup", args=[tagging.pk])).text

    entry = tagging.history.get(kind="annotation.settings")
    client.post(reverse("projects:undo", args=[tagging.pk, entry.pk]))
    assert Corpus.of(tagging).goal_percent == 9
