"""Each sample has a cell to look at, spellings to merge, and next month's file."""

import pytest
from django.urls import reverse

from labelwright.imports import kinds
from labelwright.projects import workflows
from tests.later.people import KINDS, words


def accept_the_rules(analyst, relation):
    column = f"/relations/{relation['key']}/columns/{relation['columns'][3]['id']}"
    analyst.api("put", f"{column}/rules", analyst.api("get", f"{column}/proposal")["rules"])


def extract(analyst, relation):
    analyst.api("post", "/annotation/extract")


def approve_the_sites(analyst, relation):
    for site in analyst.api("get", "/extraction/sites")["items"]:
        analyst.api("put", f"/extraction/sites/{site['id']}/approval")


@pytest.mark.parametrize(
    ("key", "place", "finish", "column", "spelling", "changes"),
    [
        ("labeling", 1, accept_the_rules, "column_5", "Manchster", "12 new 9 changed"),
        ("annotation", 0, extract, "type", "APARTMENT", "6 new 2 changed"),
        ("extraction", 0, approve_the_sites, "format", "Paper back", "3 new 3 changed"),
    ],
)
def test_a_sample_tells_the_whole_story(
    analyst_of, client, user, key, place, finish, column, spelling, changes
):
    analyst = analyst_of(key)
    workflows.get(key).load_sample(analyst.project, user)
    analyst.run_jobs()
    relation = analyst.api("get", "/relations")["items"][place]
    finish(analyst, relation)
    analyst.run_jobs()
    path = f"/relations/{relation['key']}"
    assert analyst.api("get", f"{path}/rows?min_confidence=0&flagged=@any")["count"]
    ids = {each["name"]: each["id"] for each in relation["columns"]}
    merges = analyst.api("get", f"{path}/columns/{ids[column]}/merges")["items"]
    assert spelling in [merge["spelling"] for merge in merges]

    files = reverse(kinds.get(KINDS[key]).page, args=[analyst.project.pk])
    assert "later_sample" in client.get(files).text
    client.post(reverse("imports:upload", args=[analyst.project.pk, KINDS[key]]), {"later_sample": ""})
    assert changes in words(analyst.preview().html)
    analyst.accept()
    assert "later_sample" not in client.get(files).text
