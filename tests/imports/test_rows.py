"""Which rows are there as files come and go."""

import pytest

from labelwright.imports import presence, services
from labelwright.imports.holdings import Places
from labelwright.imports.models import State
from labelwright.projects import history
from tests.imports import toy

FIFTEEN = [f"toy {letter}" for letter in "abcdefghijklmno"]


@pytest.fixture
def add(project, user, run_jobs):
    def add(content, name="a.csv", **options):
        file = toy.add(project, user, content, name, **{"first_row": "header"} | options)
        run_jobs()
        file.refresh_from_db()
        return file

    return add


def test_a_removed_file_leaves_the_rows_that_another_holds(project, user, add, in_parts):
    first, second = add(toy.csv(*FIFTEEN[:10])), add(toy.csv(*FIFTEEN[5:], header="price,name"), "b.csv")
    assert (second.rows, second.known, second.added) == (10, 5, 5)
    toy.write_note(project, "toy a", "only in the first")
    toy.write_note(project, "toy f", "in both")
    ids = [row.pk for row in toy.rows(project)]

    presence.remove(first, user)
    assert (toy.names(project), toy.notes(project)) == (FIFTEEN[5:], {"toy f": "in both"})
    places = Places(project.sources.get())
    assert [places.get(number) for number in (5, 6, 15, 16)] == [None, (second, 2), (second, 11), None]

    presence.restore(first, user)
    assert [row.pk for row in toy.rows(project)] == ids
    assert toy.notes(project) == {"toy a": "only in the first", "toy f": "in both"}
    assert Places(project.sources.get()).get(6) == (first, 7)


def test_equal_lines_of_one_file_are_two_rows(project, user, add):
    twice = add(toy.csv("top", "top", "kite"))
    add(toy.csv("top", "ball"), "b.csv")
    assert toy.names(project) == ["top", "top", "kite", "ball"]
    presence.remove(twice, user)
    assert toy.names(project) == ["top", "ball"]


def test_rows_in_many_ranges_are_found(project, user, add):
    names = [f"{n} toys" for n in range(40)]
    whole = add(toy.csv(*names))
    add(toy.csv(*names[1::2]), "b.csv")
    presence.remove(whole, user)
    source = project.sources.get()
    assert toy.names(project) == names[1::2]
    assert [source.has(number) for number in (1, 2, 39, 40, 41)] == [False, True, False, True, False]


def test_the_same_file_twice_is_added_once_but_a_name_alone_is_not_the_same(project, add):
    first = add(toy.csv("top", "kite"), "export.csv")
    assert add(toy.csv("top", "kite"), "copy.csv") == first
    assert add(toy.csv("ball"), "export.csv") != first
    assert (project.files.count(), project.uploads.count()) == (2, 2)


def test_an_undone_import_is_in_the_bin(project, user, add):
    file = add(toy.csv("top"))
    history.undo(project.history.get(kind=presence.ADD.key), user)
    assert (toy.names(project), [each.words for each in history.in_bin(project)]) == ([], ["Removed “a.csv”"])
    presence.restore(file, user)
    assert (toy.names(project), list(history.in_bin(project))) == (["top"], [])


@pytest.fixture
def reading_again(project, user, add):
    """A file whose first row was taken for a toy, and the preview that mends that."""
    old = add(b"name,price\nkite,4\ntop,3\n", first_row="data")
    toy.ToyRow.objects.filter(number=2).update(note="checked")
    again = services.read_again(old, user)
    services.set_options(again, {"first_row": "skip"})
    return old, again


def decided(project):
    return [(row.number, row.note) for row in toy.rows(project)]


def test_reading_again_keeps_decisions_and_can_be_undone(project, user, run_jobs, reading_again):
    old, again = reading_again
    services.accept(again, user)
    assert decided(project) == [(1, ""), (2, "checked"), (3, "")]
    run_jobs()
    assert decided(project) == [(2, "checked"), (3, "")]
    again.refresh_from_db()
    assert (again.added, again.known) == (2, 0)

    history.undo(project.history.get(kind=presence.READ_AGAIN.key), user)
    assert decided(project) == [(1, ""), (2, "checked"), (3, "")]
    assert list(project.files.filter(state=State.PRESENT)) == [old]


def test_a_new_reading_does_not_bring_back_a_removed_file(project, user, run_jobs, reading_again):
    old, again = reading_again
    services.accept(again, user)
    presence.remove(old, user)
    run_jobs()
    assert (decided(project), list(project.files.all())) == ([], [old])
