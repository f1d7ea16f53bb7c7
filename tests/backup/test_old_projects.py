"""Projects of release 0.1.0 with overlapping, removed and waiting files go on under today's rules."""

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import transaction
from django.urls import reverse

from annotation.models import Tagging
from labelwright.backup import archive, loading, tables
from labelwright.imports import presence
from labelwright.projects import history, workflows
from labelwright.projects.models import Project
from tests.backup.make_release_fixture import RELEASES
from tests.support.migrations import start_from
from tests.support.relations import first_of, rows_of
from tests.support.site import client_of

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def upgrade(run_jobs):
    """Migrates on the tests' own database, so that PostgreSQL has its turn too. Returns the site's admin."""

    def upgrade_(name):
        path = RELEASES / "0.1.0" / name
        start_from(archive.check(path)[1])
        with transaction.atomic():
            loading.load(path, tables.applied_tables()[1])
        call_command("migrate", verbosity=0)
        run_jobs()
        return User.objects.get()

    yield upgrade_
    call_command("migrate", verbosity=0)


def rows(project, *names):
    return [tuple(row[name] for name in names) for row in rows_of(first_of(project))]


def in_bin(project):
    return sorted(project.files.get(pk=entry.payload["file"]).name for entry in history.in_bin(project))


def open_every_tab(project, user):
    for tab in workflows.of(project).tabs:
        assert client_of(user).get(reverse(tab.url_name, args=[project.pk]), follow=True).status_code == 200


def undo_all(project, user):
    """But for that of the file whose import was undone, which would bring it back."""
    in_the_bin = history.in_bin(project).filter(payload__file=project.files.get(name="undone.csv").pk)
    for entry in filter(history.can_undo, list(project.history.exclude(pk__in=in_the_bin).order_by("-pk"))):
        history.undo(entry, user)


def test_ads(upgrade, run_jobs):
    user, project = upgrade("tagging.backup"), Project.objects.get()
    open_every_tab(project, user)
    expected = [(str(n), None if n == 6 else 2000 + n, None if n == 6 else True) for n in range(1, 11)]
    assert rows(project, "id", "year", "garage") == expected
    assert in_bin(project) == ["removed.jsonl", "undone.jsonl"]

    presence.remove(first := project.files.get(name="a.jsonl"), user)
    assert rows(project, "id", "year", "garage") == expected[5:]
    presence.restore(first, user)
    run_jobs()
    assert rows(project, "id", "year", "garage") == expected

    earlier, later, _flag = project.history.filter(kind="annotation.save").order_by("pk")
    with pytest.raises(history.CannotUndo, match="in the way"):
        history.undo(earlier, user)
    history.undo(later, user)
    assert rows(project, "id", "make", "year")[5] == ("6", None, 2006)


def test_records(upgrade, run_jobs):
    user = upgrade("mapping.backup")
    project, copies = Project.objects.order_by("pk")
    for each in (project, copies):
        open_every_tab(each, user)

    def approved():
        return {
            title: (str(day), note) for title, day, note in rows(project, "title", "day", "note") if title
        }

    books = approved()
    assert (books["Book 4"], books["Book 1"]) == (("2024-01-04", "4.50"), ("2024-01-01", None))
    assert in_bin(project) == ["removed.csv", "undone.csv"]
    assert copies.files.get(name="waiting.csv").rows == 6

    presence.remove(first := project.files.get(name="a.csv"), user)
    assert approved() == {title: row for title, row in books.items() if title != "Book 3"}
    presence.restore(first, user)
    run_jobs()
    assert approved() == books

    first = project.history.filter(kind="extraction.choose").order_by("pk")[4]
    with pytest.raises(history.CannotUndo, match="in the way"):
        history.undo(first, user)
    undo_all(project, user)
    assert not project.files.filter(state="present").exists()


def test_what_was_looked_for_is_worked_out_from_the_history(upgrade):
    user, project = upgrade("late.backup"), Project.objects.get()
    open_every_tab(project, user)
    assert rows(project, "unchecked", "meta.price", "meta.shop.town") == [
        (unchecked, str(n), "York") for n, unchecked in enumerate(["year", None, None, "year", None], 1)
    ]
    assert Tagging.objects.get(ad__number=5).first_answer["spans"][0][:2] == [0, 9]
    history.undo(project.history.latest("pk"), user)
    assert rows(project, "unchecked")[1] == ("year",)
