"""The one rule for undo, History in its reader's words, and forms that are out of date."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from django.db import connection, transaction
from django.urls import reverse
from django.utils import translation

from labelwright.errors import LabelwrightError, OutOfDate
from labelwright.projects import changes, history, rows, team
from labelwright.projects.kinds import KINDS, Kind
from labelwright.projects.models import How, Membership
from labelwright.web.forms import VersionForm, errors_on
from tests.support.site import HTMX, client_of


@pytest.fixture
def project(make_project):
    return make_project("labeling", "First")


@pytest.fixture
def ana(project, make_user):
    return project.memberships.create(user=make_user("ana"), role="analyst").user


@pytest.fixture
def note(project, user, monkeypatch):
    """Records an entry of a kind of its own. `note.undone` lists the entries that were put back."""

    def record(text="", by=user, subject="", links=None, **options):
        key = f"test.{text}"
        kind = Kind(key, "Notes", "Noted %(text)s", **{"undo": record.undone.append} | options)
        monkeypatch.setitem(KINDS, key, kind)
        return history.record(project, by, kind, {"text": text}, subject=subject, **links or {})

    record.undone = []
    return record


def listed(client, project, page="history", **query):
    text = client.get(reverse(f"projects:{page}", args=[project.pk]), query).text
    return [" ".join(cell.split()) for cell in re.findall(r'<td class="wrap">(.*?)</td>', text, re.S)]


def version_on(client, url, action):
    return re.search(rf'"{action}".*?name="version" value="(\d+)"', client.get(url).text, re.S)[1]


def test_a_later_entry_on_the_same_thing_is_in_the_way_unless_one_only_needs_it_there(note):
    free = set()
    for earlier, later in product(How.values, repeat=2):
        thing = f"{earlier}/{later}"
        first = note(links={earlier: [thing]})
        second = note(links={later: [thing]})
        assert history.in_the_way(second) is None
        assert history.in_the_way(first) in (second, None)
        if history.in_the_way(first) is None:
            free.add((earlier, later))
    assert free == {("needs", "needs"), ("needs", "changed"), ("changed", "needs")}


def test_a_refusal_names_the_newest_entry_in_the_way_and_changes_nothing(note, user, ana):
    first = note("a", links={"changed": ["x", "y"]})
    second = note("b", links={"removed": ["x"]})
    third = note("c", ana, links={"changed": ["y"]})
    note("elsewhere", links={"changed": ["z"]})
    for later, words in ((third, "by ana is in the way: Noted c"), (second, "in the way: Noted b")):
        with pytest.raises(history.CannotUndo, match=words):
            history.undo(first, user)
        history.undo(later, user)
    history.undo(first, ana)
    assert note.undone == [third, second, first]
    assert first.undone_by == ana


def test_another_projects_entries_are_not_in_the_way(project, make_project, user):
    changes.rename(project, user, "Second")
    changes.rename(other := make_project("labeling"), user, "Other")
    history.undo(project.history.get(), user)
    assert history.version(project, changes.NAME_THING) == 0
    assert history.version(other, changes.NAME_THING) == other.history.get().pk


def test_an_entry_with_no_undo_blocks_for_good(note, user):
    first, final = note("a", links={"made": ["x"]}), note("b", links={"needs": ["x"]}, undo=None)
    with pytest.raises(history.CannotUndo, match="and cannot be undone: Noted b"):
        history.undo(first, user)
    with pytest.raises(history.CannotUndo, match="This change cannot be undone"):
        history.undo(final, user)


def test_an_annotator_is_not_told_what_someone_else_did(note, project, ana):
    project.memberships.filter(user=ana).update(role="annotator")
    own = note("a", ana, links={"changed": ["x"]})
    note("secret", links={"changed": ["x"]})
    with pytest.raises(history.CannotUndo, match=r"^Someone else has changed that since, so it cannot"):
        history.undo(own, ana)


def test_an_undo_that_fails_leaves_its_entry_and_its_version(project, user, ana):
    team.set_role(project, user, ana, "admin")
    entry = project.history.get()
    project.memberships.filter(user=user).delete()
    with pytest.raises(LabelwrightError, match="needs an admin"):
        history.undo(entry, ana)
    assert project.history.get().undone_at is None
    assert history.version(project, team.member_thing(ana.pk)) == entry.pk


def test_an_analyst_undoes_their_own_changes_and_restores_from_the_bin(note, project, ana):
    entries = [
        note("own", ana),
        note("theirs"),
        note("binned", to_bin=True),
        note("x", ana, admins_only=True),
    ]
    client = client_of(ana)
    assert client.get(reverse("projects:history", args=[project.pk])).text.count("/undo/") == 2
    assert listed(client, project, "bin") == ["Noted binned"]
    replies = [client.post(reverse("projects:undo", args=[project.pk, each.pk])) for each in entries]
    assert [reply.status_code for reply in replies] == [302, 403, 302, 403]
    assert listed(client, project, "bin") == []


def test_the_undo_key_takes_back_ones_own_changes_on_that_page_from_the_last(note, project, user, ana):
    first, second = note("a", subject="page"), note("b", subject="page")
    note("theirs", ana, "page")
    note("elsewhere", subject="other")
    note("final", subject="page", undo=None)
    assert [history.undo_last(project, user, "page") for _ in range(2)] == [second, first]
    with pytest.raises(history.CannotUndo, match="nothing to undo"):
        history.undo_last(project, user, "page")


def test_written_rows_are_put_back_the_last_first(project, user, ana, make_user):
    def write(person, fields):
        return rows.write(Membership, {"project_id": project.pk, "user_id": person.pk}, fields)

    before = list(Membership.objects.order_by("pk").values())
    assert write(ana, {"role": "analyst"}) == []
    written = write(ana, {"role": "admin"}) + write(ana, {"role": "annotator"}) + write(user, None)
    written += write(make_user("new"), {"role": "admin"})
    assert dict(Membership.objects.values_list("user__username", "role")) == {
        "ana": "annotator",
        "new": "admin",
    }
    rows.put_back(Membership)(history.record(project, user, changes.DELETE, payload={"rows": written}))
    assert list(Membership.objects.order_by("pk").values()) == before


def test_entries_are_in_the_readers_language_but_for_those_stored_as_words(client, project, user, ana):
    project.history.create(user=user, kind="projects.rename", summary="Renomeou em 100%")
    with translation.override("pt-br"):
        team.set_role(project, user, ana, "annotator")
    assert listed(client, project) == ["Made ana Annotator", "Renomeou em 100%"]
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "pt-br"
    assert "Anotador" in listed(client, project)[0]


def test_history_is_filtered_by_person_and_by_kind(client, project, user, ana, note):
    changes.rename(project, user, "Second")
    note("a", ana)
    note("b")
    assert listed(client, project, person=ana.pk) == ["Noted a"]
    assert listed(client, project, kind="test.a") == ["Noted b", "Noted a"]
    assert listed(client, project, kind="test.a", person=user.pk) == ["Noted b"]
    for wrong in ({"kind": "nothing"}, {"person": "x"}, {"person": 10**30}):
        assert listed(client, project, **wrong) == []


def test_a_project_is_binned_and_restored_once(project, user):
    for change in (changes.move_to_bin, changes.move_to_bin, changes.restore, changes.restore):
        change(project, user)
    assert [entry.kind for entry in project.history.order_by("pk")] == ["projects.delete", "projects.restore"]


def test_a_version_is_that_of_the_last_write_that_is_not_undone(note, project, user):
    first, second = note(links={"made": ["x"]}), note(links={"changed": ["x"]})
    note(links={"needs": ["x"]})
    assert history.versions(project, ["x", "y"]) == {"x": second.pk, "y": 0}
    history.undo(second, user)
    with transaction.atomic():
        history.require_version(project, first.pk, "x")
        history.require_version(project, None, "x")
        with pytest.raises(OutOfDate, match="has been undone since"):
            history.require_version(project, second.pk, "x")


def test_a_second_tab_cannot_revert_a_rename_and_a_double_click_is_no_error(client, project):
    url, page = (reverse(f"projects:{name}", args=[project.pk]) for name in ("rename", "history"))
    seen = version_on(client, page, url)
    replies = [
        client.post(url, {"name": name, "version": seen}, headers=HTMX) for name in ("Mine", "Mine", "Late")
    ]
    assert [reply.status_code for reply in replies] == [200, 200, 409]
    assert "owner has changed this since you opened it: Renamed the project to “Mine”" in replies[2].text
    client.post(url, {"name": "Late", "version": version_on(client, page, url)})
    assert listed(client, project) == ["Renamed the project to “Late”", "Renamed the project to “Mine”"]


def test_a_second_tab_cannot_revert_a_role(client, project, ana):
    url, page = reverse("projects:set_role", args=[project.pk, ana.pk]), f"/projects/{project.pk}/team/"
    seen = version_on(client, page, url)
    client.post(url, {"role": "admin", "version": seen})
    for change in ({"role": "analyst"}, {"remove": ""}):
        assert "Nothing was saved" in client.post(url, change | {"version": seen}, follow=True).text
    client.post(url, {"role": "annotator", "version": version_on(client, page, url)})
    assert listed(client, project) == ["Made ana Annotator", "Made ana Admin"]


@pytest.mark.parametrize("error", [OutOfDate, LabelwrightError])
def test_a_refused_form_is_drawn_again_as_it_was_sent(error):
    form = VersionForm({"version": "7"})
    with errors_on(form):
        raise error("<b>100%</b>")
    assert "&lt;b&gt;100%&lt;/b&gt;" in str(form)
    assert 'value="7"' in str(form)
    assert ("in a new tab" in str(form)) == (error is OutOfDate)


def test_the_api_answers_409_for_what_is_out_of_date(api, project, user, monkeypatch):
    changes.rename(project, user, "Second")
    monkeypatch.setattr(changes, "move_to_bin", lambda *who: changes.rename(*who, "Third", 0))
    reply = api("delete", f"/projects/{project.pk}")
    assert (reply.status_code, "Nothing was saved" in reply.json()["detail"]) == (409, True)


def test_of_two_saves_from_one_version_at_the_same_moment_one_is_refused(transactional_db, project, user):
    together = threading.Barrier(2)

    def save(name):
        together.wait()
        try:
            with transaction.atomic():
                history.require_version(project, 0, "x")
                time.sleep(0.2)  # Without the lock, the other would pass the check meanwhile.
                history.record(project, user, changes.RENAME, {"name": name}, changed=["x"])
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        errors = [saving.exception() for saving in [pool.submit(save, name) for name in "ab"]]
    assert {type(error) for error in errors} == {type(None), OutOfDate}
