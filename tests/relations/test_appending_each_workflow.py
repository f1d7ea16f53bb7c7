"""A person's later decisions do not make a row new. Mapped records are in tests/extraction."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Corpus, State
from annotation.services import saving

pytestmark = pytest.mark.services


@pytest.fixture
def project(make_project, request):
    return make_project(request.param)


@pytest.fixture
def call(api, project, run_jobs):
    def send(method, path, **body):
        response = api(method, f"/projects/{project.pk}{path}", **body)
        assert response.status_code < 300, response.text
        run_jobs()
        return response.json() if response.content else None

    return send


def export(call, key, **more):
    wanted = {"format": "postgres", "connection": "shop", "table": "t", **more}
    call("post", f"/relations/{key}/exports", json=wanted)


@pytest.mark.parametrize("project", ["labeling"], indirect=True)
def test_a_longer_file_with_a_column_ignored_adds_only_its_new_lines(shop, call):
    def upload(content):
        return call("post", "/labeling/tables", data={"file": SimpleUploadedFile("towns.csv", content)})["id"]

    first = upload(b"Oslo,1\nLima,2\n")
    export(call, f"table-{first}")
    later = upload(b"Accra,3\nOslo,1\nLima,2\nLima,4\n")
    call("put", f"/labeling/tables/{later}/columns/2/decision", json={"name": None})
    export(call, f"table-{later}", append=True)
    assert shop("SELECT * FROM t ORDER BY 1, 2") == [
        ("Accra", None),
        ("Lima", 2),
        ("Lima", None),
        ("Oslo", 1),
    ]


@pytest.mark.parametrize("project", ["annotation"], indirect=True)
def test_an_ad_that_is_tagged_again_is_not_sent_again(shop, call, project, user):
    def upload(text):
        line = json.dumps({"text": text, "label": [[0, 4, "make"]]}).encode()
        call("post", "/annotation/files", data={"file": SimpleUploadedFile("ads.jsonl", line)})

    upload("Ford Ka for sale")
    export(call, "ads")
    corpus = Corpus.of(project)
    ad, span = corpus.ads.get(), [0, 7, corpus.attributes.get().pk, False]
    saving.save(
        corpus, user, ad.pk, saving.Decision(State.TAGGED, [span], "", ad.revision, saving.new_revision())
    )
    upload("Opel for sale")
    export(call, "ads", append=True)
    assert [row["make"] for row in call("get", "/relations/ads/rows")["items"]] == ["Ford Ka", "Opel"]
    assert shop("SELECT make FROM t ORDER BY 1") == [("Ford",), ("Opel",)]
