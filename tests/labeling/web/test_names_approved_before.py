"""A name that was approved in one project reaches only those who may read it."""

import pytest
from django.urls import reverse

from labeling.models import Setup, Suggestion
from labelwright.projects import erasing
from tests.labeling.web.test_candidates import ROWS, as_csv, candidates
from tests.support.site import api_of, client_of


@pytest.fixture
def lender(make_project, add_table, act):
    lender = make_project("labeling", "Quokka")
    table = add_table(as_csv(ROWS), "secret.csv", to=lender)
    for number, name in enumerate(["stock code", "quokka depot", "handling fee"], 1):
        act("name", table, number, name=name)
    return lender


@pytest.fixture
def colleague(make_user):
    return make_user("colleague")


@pytest.mark.parametrize(("role", "proposed"), [(None, False), ("annotator", False), ("analyst", True)])
def test_it_is_proposed_only_if_all_here_may_read_it(project, lender, colleague, add_table, role, proposed):
    project.memberships.create(user=colleague, role="analyst")
    if role:
        lender.memberships.create(user=colleague, role=role)
    assert ("quokka depot" in candidates(add_table(as_csv(ROWS)), 1)) == proposed


def test_someone_who_joins_later_is_not_shown_it(client, project, lender, colleague, add_table, run_jobs):
    table = add_table(as_csv(ROWS))
    project.memberships.create(user=colleague, role="analyst")
    theirs, api, path = (
        client_of(colleague),
        api_of(colleague),
        f"/projects/{project.pk}/labeling/tables/{table.pk}",
    )
    why = reverse("labeling:why", args=[project.pk, table.pk, 2])
    assert "“secret” in “Quokka”" in client.get(why).text
    assert theirs.get(why).status_code == 404
    page = theirs.get(table.get_absolute_url()).text
    assert "a project that you cannot read" in page
    assert "quokka" not in (page + api("get", f"{path}/columns").text).lower()
    assert api("post", f"{path}/approve-confident").json() == {"approved": 0}

    api("post", f"{path}/run")
    run_jobs()
    answer = theirs.get(why)
    assert (answer.status_code, "quokka" in answer.text.lower()) == (200, False)


def test_it_stands_beside_the_evidence_and_is_not_approved_unseen(lender, add_table, act, project):
    Setup.objects.create(project=project, model="none")
    table = add_table(as_csv(ROWS))
    assert candidates(table, 1)[:2] == ["quokka depot", "city"]
    act("approve_confident", table)
    assert not table.columns.exclude(decision=None).exists()


def test_a_table_in_the_bin_lends_no_names(lender, add_table, press):
    press("remove", lender.files.get())
    assert "quokka depot" not in candidates(add_table(as_csv(ROWS)), 1)


def test_erasing_a_project_takes_its_names_back(lender, add_table):
    table = add_table(as_csv(ROWS))
    assert candidates(table, 1)[0] == "quokka depot"
    erasing.erase(lender)
    assert not Suggestion.objects.filter(column__table=table).exists()


def test_with_no_model_the_page_says_so_and_no_name_is_confident(client, api, project, add_table, act):
    act("paste_header", add_table(as_csv(ROWS)), line="stock code,quokka depot,handling fee")

    def add(first_year):
        """Remembered names, which are confident otherwise, and a column that needs the model."""
        table = add_table(as_csv((*row, str(first_year + n)) for n, row in enumerate(ROWS)))
        return client.get(table.get_absolute_url()).text, f"/projects/{project.pk}/labeling/tables/{table.pk}"

    page, path = add(1990)
    assert page.index("No language model could be had") < page.index('value="quokka depot"')
    assert ">confident<" not in page
    assert max(column["confidence"] for column in api("get", f"{path}/columns").json()["items"]) < 0.85
    assert api("get", path.rpartition("/")[0]).json()["items"][0]["without_model"]
    assert api("post", f"{path}/approve-confident").json() == {"approved": 0}

    Setup.objects.create(project=project, model="none")
    page, path = add(1980)
    assert "No language model could be had" not in page
    assert api("post", f"{path}/approve-confident").json() == {"approved": 3}
