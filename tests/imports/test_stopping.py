"""An import that is cancelled, fails or loses its worker is whole or absent, and holds up no other."""

import itertools
from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import OperationalError
from django.utils import timezone

from labelwright.errors import LabelwrightError
from labelwright.files.errors import Doubt, Problem
from labelwright.imports import jobs, services
from labelwright.imports.models import File, State
from labelwright.jobs import queue, recovery
from labelwright.projects import uploads
from labelwright.projects.models import UploadChunk
from tests.imports import toy

TEN = [f"toy {letter}" for letter in "abcdefghij"]


class Killed(BaseException):
    pass


@pytest.fixture
def add(project, user):
    return lambda *names: toy.add(project, user, toy.csv(*names), first_row="header")


@pytest.fixture
def after_commit(monkeypatch):
    """Calls `action` after an import's nth transaction, and says in `happened` whether it came to that."""
    saving, plan = toy.Importer.saving, SimpleNamespace(depth=0, left=0)

    @contextmanager
    def saving_then_acting(importer):
        plan.depth += 1
        try:
            with saving(importer):
                yield
        finally:
            plan.depth -= 1
        if not plan.depth and plan.left:
            plan.left -= 1
            if not plan.left:
                arrange.happened = True
                plan.action()

    def arrange(number, action):
        plan.left, plan.action, arrange.happened = number, action, False

    monkeypatch.setattr(toy.Importer, "saving", saving_then_acting)
    return arrange


def kill():
    raise Killed


def state_of(file):
    return File.objects.get(pk=file.pk).state


def test_a_worker_killed_at_any_point_doubles_and_loses_nothing(
    project, add, run_jobs, in_parts, after_commit
):
    expected = []
    for number in itertools.count(1):
        names = [f"{number} {name}" for name in TEN]
        add(*expected[-2:], *names)
        after_commit(number, kill)
        try:
            run_jobs()
        except Killed:
            assert toy.names(project) in (expected, expected + names)
            recovery.worker_started("test", "quick")
            run_jobs()
        expected += names
        assert (toy.names(project), toy.left_over(project)) == (expected, (0, 0, 0))
        assert project.history.filter(kind="imports.add").count() == number
        if not after_commit.happened:
            break
    assert number > 8


@pytest.mark.parametrize("how", ["the file", "the job", "discard"])
@pytest.mark.parametrize("commits", [0, 4, 9])
def test_a_cancelled_import_leaves_nothing_and_the_next_does_not_take_it_up(
    project, user, add, run_jobs, in_parts, after_commit, how, commits
):
    file = add(*TEN)
    cancel = {
        "the file": lambda: services.cancel(file, user),
        "the job": lambda: queue.cancel(jobs.latest(file)),
        "discard": lambda: services.discard(file, user),
    }[how]
    after_commit(commits, cancel) if commits else cancel()
    run_jobs()
    assert (toy.names(project), toy.left_over(project)) == ([], (0, 0, 0))
    assert [each.state for each in project.files.all()] == ([] if how == "discard" else [State.CANCELLED])
    assert project.uploads.count() == project.files.count()

    add("kite", TEN[3])
    run_jobs()
    assert toy.names(project) == ["kite", TEN[3]]


def test_a_cancelled_file_can_be_previewed_again(project, user, add, run_jobs, after_commit):
    file = add(*TEN)
    after_commit(4, lambda: services.cancel(file, user))
    run_jobs()
    again = services.accept(services.read_again(file, user), user)
    run_jobs()
    assert (toy.names(project), list(project.files.all())) == (TEN, [again])


def fail_once(monkeypatch, method, error, calls=1):
    usual, count = getattr(toy.ToyImporter, method), itertools.count(1)

    def failing(*arguments):
        if next(count) == calls:
            raise error
        return usual(*arguments)

    monkeypatch.setattr(toy.ToyImporter, method, failing)


@pytest.mark.parametrize(("method", "calls"), [("read", 1), ("store", 3), ("finish", 1), ("changed", 1)])
@pytest.mark.parametrize(
    ("error", "told"), [(LabelwrightError("Too odd."), "Too odd."), (KeyError("x"), "An unexpected KeyError")]
)
def test_a_file_that_fails_says_why_and_holds_up_no_other(
    project, add, run_jobs, in_parts, monkeypatch, method, calls, error, told
):
    fail_once(monkeypatch, method, error, calls)
    bad, _good = add(*TEN), add("kite", TEN[0])
    run_jobs(may_fail=True)
    bad.refresh_from_db()
    assert (bad.state, bad.error[: len(told)]) == (State.FAILED, told)
    assert told in project.jobs.get(whole=None, state="failed").error
    assert (toy.names(project), toy.left_over(project)) == (["kite", TEN[0]], (0, 0, 0))


def test_a_doubt_that_the_preview_did_not_reach_fails_the_import(project, user, add, run_jobs, monkeypatch):
    usual, doubt = toy.ToyImporter.read, Doubt("encoding", "Which is it?", (("utf-8", "UTF-8"),))
    monkeypatch.setattr(toy.ToyImporter, "read", lambda importer: [*usual(importer), Problem.asking(doubt)])
    file = add(*TEN)
    run_jobs(may_fail=True)
    assert (File.objects.get().error[:12], toy.names(project)) == ("Which is it?", [])
    again = services.read_again(file, user)
    services.set_options(again, again.options | {"encoding": "utf-8"})
    services.accept(again, user)
    run_jobs()
    assert (toy.names(project), File.objects.get().problems) == (TEN, [])


def test_a_file_waits_for_a_retry_if_the_database_was_at_fault(
    project, user, add, run_jobs, in_parts, monkeypatch
):
    fail_once(monkeypatch, "store", OperationalError("database is locked"), 3)
    file = add(*TEN)
    run_jobs(may_fail=True)
    assert (state_of(file), toy.names(project)) == (State.IMPORTING, [])
    queue.retry(jobs.latest(file), user)
    run_jobs()
    assert (toy.names(project), toy.left_over(project)) == (TEN, (0, 0, 0))


def test_what_a_killed_server_had_begun_to_store_is_deleted(project, user, add):
    whole = add("kite").upload
    begun, just_begun = (project.uploads.create(name="a.csv", size=9, created_by=user) for _ in range(2))
    begun.chunks.create(offset=0, content=b"name")
    project.uploads.exclude(pk=just_begun.pk).update(created_at=timezone.now() - timedelta(hours=2))
    uploads.delete_abandoned()
    assert set(project.uploads.all()) == {whole, just_begun}
    assert UploadChunk.objects.get().upload == whole
