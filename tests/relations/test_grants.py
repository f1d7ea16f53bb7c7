import pytest
from django.urls import reverse

from labelwright.relations import postgres
from labelwright.relations.models import Access, ConnectionGrant, Export
from tests.support.site import HTMX, client_of

TO_SHOP = {"format": "postgres", "connection": "shop", "table": "cars"}


@pytest.fixture
def configured(monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_CONNECTION_SHOP", "never opened")


@pytest.fixture
def site_admin(make_user):
    return make_user("keeper", is_superuser=True)


def grant(person, project, *access, connection="shop", **more):
    fields = {"project": project.pk, "connection": connection, "access": access, **more}
    return client_of(person).post(reverse("grant_connection"), fields, headers=HTMX)


def test_a_second_tab_cannot_give_back_access_that_was_taken_away(configured, project, site_admin):
    grant(site_admin, project, "read", version=0)
    seen = project.history.get().pk
    assert f'name="version" value="{seen}"' in client_of(site_admin).get(reverse("connections")).text
    grant(site_admin, project, version=seen)
    assert grant(site_admin, project, "read", "write", version=seen).status_code == 409
    assert not ConnectionGrant.objects.exists()


def test_only_a_grant_to_write_lets_a_project_see_and_use_a_connection(
    configured, client, api, url, project, make_project, site_admin
):
    def attempts():
        return (
            "<option>shop</option>" in client.get(url("choose_download", "cars")).text,
            client.post(url("start", "cars"), TO_SHOP, headers=HTMX).status_code,
            api("post", f"/projects/{project.pk}/relations/cars/exports", json=TO_SHOP).status_code,
        )

    assert attempts() == (False, 422, 422)
    grant(site_admin, make_project("labeling"), "write")
    grant(site_admin, project, "read")
    assert attempts() == (False, 422, 422)
    assert not Export.objects.exists()
    for _click in range(2):
        grant(site_admin, project, "read", "write")
    assert attempts() == (True, 204, 202)
    grant(site_admin, project)
    assert attempts() == (False, 422, 422)
    assert [entry.words.split(": ")[1] for entry in project.history.order_by("pk")] == [
        "Read",
        "Read, Write",
        "No access",
    ]


def test_only_a_site_admin_grants_and_only_what_exists(configured, make_user, project, site_admin):
    project_admin = make_user("boss")
    project.memberships.create(user=project_admin, role="admin")
    assert grant(project_admin, project, "write").status_code == 403
    assert grant(site_admin, project, "own").status_code == 422
    assert grant(site_admin, project, "read", connection="payroll").status_code == 422
    assert not ConnectionGrant.objects.exists()


def test_the_page_names_a_project_to_its_members_only(configured, project, user, site_admin):
    project.name = "Payroll 2024"
    project.save()
    project.connection_grants.create(connection="gone", access=Access.READ)
    page = client_of(site_admin).get(reverse("connections")).text
    assert (f"Project {project.pk}" in page, user.username in page) == (True, True)
    assert ("Payroll" in page, 'value="gone"' in page, page.count(" checked")) == (False, True, 1)
    project.memberships.create(user=site_admin, role="annotator")
    assert "Payroll 2024" in client_of(site_admin).get(reverse("connections")).text


@pytest.mark.services
@pytest.mark.parametrize("ended", ["connection_grants", "memberships"])
@pytest.mark.parametrize("when", ["waiting", "running"])
def test_a_job_whose_access_has_ended_writes_nothing(
    shop, client, url, project, run_jobs, monkeypatch, ended, when
):
    client.post(url("start", "cars"), TO_SHOP)
    end, create = getattr(project, ended).all().delete, postgres.create
    if when == "waiting":
        end()
    else:
        monkeypatch.setattr(postgres, "create", lambda *given: (create(*given), end())[0])
    [job] = run_jobs(may_fail=True)
    assert ("may not write" if ended == "connection_grants" else "may no longer export") in job.error
    assert shop("SELECT to_regclass('cars')") == [(None,)]
