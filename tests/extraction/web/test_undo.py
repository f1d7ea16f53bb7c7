"""An undo takes back its own change or names what is in the way. A form that is out of date is refused."""

import pytest

from extraction.models import Choice, Target
from labelwright.projects import changes, history


def names(analyst):
    return [column.name for column in analyst.target.columns()]


def test_setting_the_target_is_not_undone_past_an_edit_or_its_rows(analyst):
    analyst.edit_target(add=["isbn"])
    assert "Edited the target" in analyst.undo(status=422, skip=1).text
    analyst.upload("rows", "more.csv", "title,isbn\nKim,1\n")
    assert "more.csv" in analyst.undo(status=422, skip=2).text
    assert "more.csv" in analyst.undo(status=422, skip=1).text
    assert analyst.table() == [("Kim", "", "", "1")]


def test_an_early_choice_is_not_undone_past_later_ones_that_lead_back_to_it(analyst):
    site = analyst.add("shop")
    analyst.choose(site, "Emma", "price")
    for column in ("author", None, "author"):
        analyst.choose(site, "Emma", column)
    assert "is in the way" in analyst.undo(status=422, skip=2).text
    chosen = []
    for _ in range(3):
        analyst.undo()
        chosen.append(Choice.objects.values_list("column__name", flat=True).get())
    assert chosen == [None, "author", "price"]


def test_the_form_of_a_second_tab_does_not_revert_the_first(analyst):
    version = history.version(analyst.project, "target")
    analyst.edit_target(version=version, author={"name": "writer"})
    refused = analyst.edit_target(status=200, version=version, author={"name": "author"}, add=["isbn"])
    assert "Nothing was saved, because owner has changed this" in refused.text
    assert 'value="isbn"' in refused.text
    assert names(analyst) == ["title", "writer", "price"]


def test_a_target_that_is_put_without_ids_keeps_its_cells(analyst, api):
    analyst.approve(analyst.add("shop"))
    columns = [{"name": "price", "type": "number"}, {"name": "Title"}, {"name": "author"}]
    api("put", f"/projects/{analyst.project.pk}/extraction/target", {"name": "books", "columns": columns})
    analyst.run_jobs()
    assert analyst.table() == [(price, title, author) for title, author, price in analyst.books]


@pytest.mark.parametrize("kind", ["target", "records"])
def test_rows_are_taken_from_another_project_at_once(analyst, make_analyst, user, kind):
    analyst.approve(analyst.add("shop"))
    other, reference = make_analyst(), f"{analyst.project.pk}/table"
    if kind == "records":
        other.post("take_target", sql="CREATE TABLE books (title text)")
    other.send(kind, relation=reference)
    changes.move_to_bin(analyst.project, user)
    if file := other.project.files.filter(state="preview").first():
        other.accept(file)
    other.run_jobs()
    assert Target.objects.get(project=other.project).record_sets().get().size == len(analyst.books)
