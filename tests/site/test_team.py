import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from labelwright.accounts import people
from labelwright.errors import LabelwrightError
from labelwright.projects import team
from labelwright.projects.models import Invitation
from tests.support.site import HTMX, PASSWORD, api_of, client_of


@pytest.fixture
def project(make_project):
    return make_project("labeling")


@pytest.fixture
def member(project, make_user):
    return project.memberships.create(user=make_user("member"), role="analyst").user


def secret_in(response):
    return re.search(r'id="secret"[^>]* value="([^"]+)"', response.text)[1]


def invite(client, project, role="analyst"):
    return secret_in(client.post(reverse("projects:team", args=[project.pk]), {"role": role}))


def sign_up(link, name):
    return Client().post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD}, follow=True)


def sign_in(name, password=PASSWORD):
    return Client().post("/sign-in/", {"username": name, "password": password})


def roles(project):
    return dict(project.memberships.values_list("user__username", "role"))


def test_an_invitation_lets_one_newcomer_in_with_its_role(client, project):
    link = invite(client, project, "annotator")
    assert link.split("/")[-2] not in str(Invitation.objects.values().get())
    assert "Nothing to tag here" in sign_up(link, "newcomer").text
    assert sign_up(link, "second").status_code == 404
    assert roles(project) == {"owner": "admin", "newcomer": "annotator"}
    assert not User.objects.filter(username="second")


def test_someone_with_an_account_joins_by_a_click_and_a_member_does_not_use_the_link_up(
    client, outsider_client, project
):
    link = invite(client, project)
    client.post(link)
    outsider_client.get(link)
    assert roles(project) == {"owner": "admin"}
    outsider_client.post(link)
    assert roles(project) == {"owner": "admin", "outsider": "analyst"}


def test_an_old_or_withdrawn_invitation_does_not_work(client, project):
    old = invite(client, project)
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    withdrawn = invite(client, project)
    client.post(reverse("projects:withdraw", args=[project.pk, Invitation.objects.latest("pk").pk]))
    assert [sign_up(link, "late").status_code for link in (old, withdrawn)] == [404, 404]


def test_a_project_keeps_an_admin_and_a_removal_can_be_undone(client, project, user, member):
    response = client.post(
        reverse("projects:set_role", args=[project.pk, user.pk]), {"role": "analyst"}, follow=True
    )
    assert "A project needs an admin" in response.text
    client.post(reverse("projects:set_role", args=[project.pk, member.pk]), {"remove": ""})
    assert roles(project) == {"owner": "admin"}
    client.post(reverse("projects:undo", args=[project.pk, project.history.get().pk]))
    assert roles(project) == {"owner": "admin", "member": "analyst"}


def test_an_admin_who_stepped_down_cannot_undo_that(client, project, user, member):
    for person, role in ((member, "admin"), (user, "analyst")):
        client.post(reverse("projects:set_role", args=[project.pk, person.pk]), {"role": role})
    undo = reverse("projects:undo", args=[project.pk, project.history.latest("pk").pk])
    assert client.post(undo).status_code == 403


def test_someone_who_only_annotates_starts_no_project(project, member):
    assert client_of(member).post("/new/labeling/", {"name": "Mine"}).status_code == 302
    member.memberships.update(role="annotator")
    assert client_of(member).post("/new/labeling/", {"name": "Mine"}).status_code == 403
    assert "New project" not in client_of(member).get("/").text


def test_a_deactivated_person_is_out_everywhere_but_their_work_stays(client, project, user, member):
    session, api = client_of(member), api_of(member)
    session.post("/new/labeling/", {"name": "Theirs"})
    theirs = member.memberships.get(role="admin").project
    session.post(reverse("projects:rename", args=[theirs.pk]), {"name": "Renamed"})
    link = invite(session, theirs)

    client.post(reverse("accounts:set_active", args=[member.pk]), {"on": "0"})
    assert session.get("/").status_code == 302
    assert api("get", "/projects").status_code == 401
    assert sign_in("member").status_code == 200
    assert sign_up(link, "friend").status_code == 404
    assert "<td>member</td>" in client.get(reverse("projects:history", args=[theirs.pk])).text

    client.post(reverse("accounts:set_active", args=[member.pk]), {"on": "1"})
    assert sign_in("member").status_code == 302


def test_a_site_admin_cannot_lock_themselves_out(client, user):
    for name in ("set_active", "set_site_admin"):
        assert client.post(reverse(f"accounts:{name}", args=[user.pk]), headers=HTMX).status_code == 422


def test_guessing_locks_one_name_and_a_reset_link_opens_it_once(client, member):
    assert [sign_in("member", "guess").status_code for _ in range(8)] == [200] * 7 + [429]
    assert sign_in("member").status_code == 429
    assert sign_in("owner").status_code == 302

    link = secret_in(client.post(reverse("accounts:reset_link", args=[member.pk]), headers=HTMX))
    visitor, new = Client(), "another long password"
    visitor.post(visitor.get(link)["Location"], {"new_password1": new, "new_password2": new})
    assert sign_in("member", new).status_code == 302
    assert "This link does not work" in Client().get(link, follow=True).text


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(client, user):
    secret = secret_in(client.post("/tokens/", {"name": "nightly"}))
    assert secret not in client.get("/tokens/").text
    assert secret not in str(user.api_tokens.values().get())
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.get("/api/projects").json() == {"items": [], "count": 0}
    assert client.get("/api/projects").status_code == 401, "A session is no token."
    client.post(reverse("accounts:revoke_token", args=[user.api_tokens.get().pk]))
    assert script.get("/api/projects").status_code == 401


@pytest.mark.parametrize(("origin", "warns"), [("", True), ("http://labels.example.org", False)])
def test_a_link_that_only_this_machine_can_open_says_so(client, project, settings, origin, warns):
    settings.PUBLIC_ORIGIN = origin
    page = client.post(reverse("projects:team", args=[project.pk]), {"role": "analyst"}).text
    assert ("only on this machine" in page) == warns


def test_nothing_comes_back_with_a_reactivated_account(client, member):
    session, api = client_of(member), api_of(member)
    url = reverse("accounts:set_active", args=[member.pk])
    client.post(url, {"on": "1"})
    assert (session.get("/").status_code, api("get", "/projects").status_code) == (200, 200)
    User.objects.filter(pk=member.pk).update(is_active=False)  # As release 0.1.0 left it.
    client.post(url, {"on": "1"})
    assert (session.get("/").status_code, api("get", "/projects").status_code) == (302, 401)
    assert client.get("/").status_code == 200


@pytest.mark.parametrize("way", ["reset", "change"])
def test_a_new_password_revokes_that_persons_tokens(client, api, member, way):
    visitor, theirs, url = client_of(member), api_of(member), reverse("accounts:password")
    if way == "reset":
        link = secret_in(client.post(reverse("accounts:reset_link", args=[member.pk]), headers=HTMX))
        url = visitor.get(link)["Location"]
    fields = {"old_password": PASSWORD, "new_password1": "another long password"}
    visitor.post(url, fields | {"new_password2": "a slip"})
    assert theirs("get", "/projects").status_code == 200
    page = visitor.post(url, fields | {"new_password2": fields["new_password1"]}, follow=True)
    assert "tokens are revoked" in page.text
    assert (theirs("get", "/projects").status_code, api("get", "/projects").status_code) == (401, 200)


def test_an_invitation_lasts_a_week_and_not_while_its_project_is_in_the_bin(client, project):
    link = invite(client, project)
    assert round((Invitation.objects.get().expires_at - timezone.now()) / timedelta(days=1)) == 7
    client.post(reverse("projects:delete", args=[project.pk]))
    assert Client().get(link).status_code == 404


def test_two_who_opened_one_invitation_do_not_both_get_in(client, project, make_user):
    invite(client, project)
    first, second = Invitation.objects.get(), Invitation.objects.get()
    team.join(first, make_user("quick"))
    with pytest.raises(LabelwrightError, match="just been used"):
        team.join(second, User(username="slow"))
    assert (set(roles(project)), User.objects.filter(username="slow").exists()) == ({"owner", "quick"}, False)
    assert project.history.get().words == "Joined as Analyst"


@pytest.mark.parametrize("role", ["analyst", None])
def test_an_admins_invitations_end_with_their_role(client, project, user, member, role):
    team.set_role(project, user, member, "admin")
    theirs, own = invite(client_of(member), project, "admin"), invite(client, project)
    team.set_role(project, user, member, role)
    assert [Client().get(link).status_code for link in (theirs, own)] == [404, 200]


def test_a_deactivated_admin_does_not_count_and_hands_over_no_project_that_has_another(
    project, user, member, make_user
):
    team.set_role(project, user, member, "admin")
    people.set_active(make_user("keeper", is_superuser=True), member, False)
    assert set(roles(project)) == {"owner", "member"}
    with pytest.raises(LabelwrightError, match="needs an admin"):
        team.set_role(project, user, user, None)


def test_a_site_admin_is_made_and_unmade(client, member):
    for on, status in (("1", 200), ("0", 403)):
        client.post(reverse("accounts:set_site_admin", args=[member.pk]), {"on": on})
        assert client_of(member).get(reverse("accounts:people")).status_code == status


def test_a_token_notes_its_use_now_and_then_and_needs_an_active_account(api, user):
    assert user.api_tokens.get().last_used_at is None
    first, second = (api("get", "/projects") and user.api_tokens.get().last_used_at for _ in range(2))
    assert first == second is not None
    User.objects.update(is_active=False)
    assert api("get", "/projects").status_code == 401
