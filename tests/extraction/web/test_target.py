import pytest

from extraction.models import Target


def described(analyst):
    return [(c.name, c.type, c.required, c.repeats, c.key) for c in analyst.target.columns()]


def test_every_tab_leads_to_the_target_until_there_is_one(newcomer):
    for name in ("sites", "sources", "advanced", "quality"):
        assert newcomer.client.get(newcomer.url(name)).url == newcomer.url("target")
    assert "Start with the target table" in newcomer.text("target")


def test_a_table_gives_columns_and_keeps_its_rows(newcomer):
    newcomer.upload("target", "books.csv", 'title;price\nKim;"1.250,50 €"\nUlysses;3,00 €\n')
    assert described(newcomer) == [
        ("title", "text", False, None, False),
        ("price", "number", False, None, False),
    ]
    assert newcomer.table() == [("Kim", "1250.50"), ("Ulysses", "3.00")]
    assert "2 rows of its own" in newcomer.text("target")


def test_the_form_makes_a_target(newcomer):
    line = {"name": "authors", "type": "text", "required": "on", "repeats": "True", "key": "on"}
    data = {f"form-0-{key}": value for key, value in line.items()} | {"form-1-type": "text"}
    newcomer.post("target", name="t", **data, **{"form-TOTAL_FORMS": 2, "form-INITIAL_FORMS": 0})
    assert described(newcomer) == [("authors", "text", True, True, True)]


def test_another_projects_relation_is_a_target_or_a_source(analyst, make_analyst):
    analyst.approve(analyst.add("shop"))
    reference, other = f"{analyst.project.pk}/table", make_analyst()
    other.post("take_target", relation=reference)
    other.copy(reference)
    other.run_jobs()
    assert other.table() == analyst.books
    other.approve(other.target.sites.get())
    assert other.table("new-rows") == analyst.books


@pytest.mark.parametrize(("choice", "kept"), [({}, 6), ({"model_rows": "on"}, 8)])
def test_a_source_takes_another_projects_unapproved_rows_only_when_asked(analyst, make_analyst, choice, kept):
    analyst.approve(analyst.add("shop"))
    analyst.add("stall", [("Kim", "Rudyard Kipling", "3.50"), ("Dracula", "Bram Stoker", "4.50")])
    other = make_analyst()
    other.post("take_target", sql="CREATE TABLE books (title text)")
    other.copy(f"{analyst.project.pk}/table", **choice)
    other.run_jobs()
    assert other.project.files.get().added == kept


def test_a_relation_that_the_user_cannot_read_is_refused(analyst, make_analyst):
    analyst.project.memberships.all().delete()
    other = make_analyst()
    assert "cannot read" in other.post("take_target", relation=f"{analyst.project.pk}/table", status=422).text


def test_repeated_column_names_get_a_clear_message(newcomer):
    newcomer.send("target", "t.csv", "title,Title\na,b\n")
    assert "Columns 1 and 2 of the target are both named" in newcomer.preview()
    assert not Target.objects.exists()


def test_the_form_refuses_repeated_names_too(analyst):
    assert "both named" in analyst.edit_target(status=200, author={"name": "Title"}).text


def test_editing_keeps_approvals_and_can_be_undone(analyst):
    analyst.approve(analyst.add("shop"))
    analyst.edit_target(
        title={"name": "author"}, author={"name": "title"}, price={"DELETE": "on"}, add=["isbn"]
    )
    assert [column.name for column in analyst.target.columns()] == ["author", "title", "isbn"]
    assert analyst.table()[0] == ("Emma", "Jane Austen", "")
    analyst.undo()
    assert analyst.table() == analyst.books


def test_rows_can_be_added_later_by_column_name(analyst):
    analyst.upload("rows", "more.csv", "Price,title\n2,Kim\n")
    assert analyst.table() == [("Kim", "", "2")]
    analyst.send("rows", "more.csv", "colour\nred\n")
    assert "“colour” is no column" in analyst.preview()


@pytest.mark.parametrize("has_records", [False, True])
def test_setting_the_target_is_undone_only_while_nothing_rests_on_it(analyst, has_records):
    if has_records:
        analyst.add("shop")
    analyst.undo(status=422 if has_records else 200, skip=has_records)
    assert Target.objects.exists() == has_records


@pytest.mark.parametrize("kind", ["file", "added file", "relation"])
def test_a_large_target_keeps_every_row(newcomer, make_analyst, kind):
    rows = [(f"Book {number}", f"Author {number % 7}") for number in range(2500)]
    content = "title,author\n" + "\n".join(map(",".join, rows))
    if kind == "added file":
        newcomer.post("take_target", sql="CREATE TABLE books (title text, author text)")
    newcomer.upload("rows" if kind == "added file" else "target", "books.csv", content)
    taker = newcomer
    if kind == "relation":
        taker = make_analyst()
        taker.post("take_target", relation=f"{newcomer.project.pk}/table")
        taker.run_jobs()
    assert taker.table() == rows
