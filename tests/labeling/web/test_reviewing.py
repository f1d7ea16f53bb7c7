import io
from zipfile import ZipFile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from labeling.models import Decision, Suggestion
from labeling.selectors.kind_titles import KIND_TITLES
from labeling.selectors.tables import next_unfinished
from labeling.tasks import naming
from labelwright.learning.names.kinds import KINDS
from tests.support.site import HTMX, client_of

CONTACTS = b"".join(b"user%d@example.org,%d,https://example.org/%d\n" % (n, 1990 + n, n) for n in range(12))


@pytest.fixture
def table(add_table):
    return add_table(CONTACTS)


def decided(table):
    return dict(Decision.objects.filter(column__table=table).values_list("column__position", "name"))


def suggestion(table, number):
    return Suggestion.objects.filter(column__table=table, column__position=number - 1)


def header(content):
    return content.decode("utf-8-sig").splitlines()[0]


def test_without_the_model_kinds_still_get_names_and_the_page_says_how_to_fix_it(client, table):
    page = client.get(table.get_absolute_url()).text
    assert suggestion(table, 2).get().label == "year"
    assert "could not be had" in page
    assert "huggingface.co" in page


def test_only_decisions_reach_the_result(table, act, download):
    assert header(download(table)) == "column_1,column_2,column_3"
    act("name", table, 1, name="  contact   address ")
    act("ignore", table, 2)
    assert header(download(table)) == "contact address,column_3"
    act("reopen", table, 2)
    assert header(download(table)) == "contact address,column_2,column_3"


def test_a_repeated_name_is_warned_of_and_numbered(table, act, download):
    act("name", table, 1, name="link")
    act("name", table, 2, name="link_2")
    page = act("name", table, 3, name="Link").text
    assert "Same name as column 1" in page
    assert "Same name as column 3" in page
    assert header(download(table)) == "link,link_2,Link_3"


@pytest.mark.parametrize("name", ["", "   ", "x" * 201, "a\x00b"])
def test_an_impossible_name_is_refused(table, act, name):
    response = act("name", table, 1, name=name)
    assert (response.status_code, response.text[:5]) == (422, "Name:")
    assert decided(table) == {}


def test_approving_all_confident_leaves_the_rest_and_is_undone_as_one(table, act):
    act("name", table, 1, name="mine")
    Suggestion.objects.update(confident=True, label="guess")
    suggestion(table, 3).update(confident=False)
    act("approve_confident", table)
    assert decided(table) == {0: "mine", 1: "guess"}
    act("undo", table)
    assert decided(table) == {0: "mine"}
    act("undo", table)
    assert decided(table) == {}
    assert act("undo", table).text == "You have nothing to undo here."


def test_approving_all_confident_saves_the_names_that_the_page_showed(table, act):
    first, second, _third = table.columns.values_list("pk", flat=True)
    act("name", table, 1, name="mine")
    act("approve_confident", table, shown=f'[[{first}, "old"], [{second}, "as shown"]]')
    assert decided(table) == {0: "mine", 1: "as shown"}
    assert act("approve_confident", table, shown="[[1, 2, 3]]").status_code == 422


@pytest.mark.parametrize(
    "line",
    [
        "mail,born,home page",
        '"mail"; "born"; "home page";\r\n',
        "mail\tborn\thome page\na\tb\tc",
        "mail\nborn\nhome page",
    ],
)
def test_a_pasted_header_names_all_columns_and_is_undone_as_one(table, act, line):
    act("name", table, 1, name="mine")
    act("paste_header", table, line=line)
    assert decided(table) == {0: "mail", 1: "born", 2: "home page"}
    act("undo", table)
    assert decided(table) == {0: "mine"}


def test_a_pasted_header_leaves_ignored_and_unnamed_columns(table, act):
    act("ignore", table, 1)
    act("paste_header", table, line="mail,,site")
    assert decided(table) == {0: "", 2: "site"}


def test_a_header_of_another_width_or_from_an_old_page_changes_nothing(client, table, act):
    seen = client.get(table.get_absolute_url()).context["board"]["version"]
    assert "has 2 names, but the table has 3 columns" in act("paste_header", table, line="a,b").text
    assert "has 4 names" in act("paste_header", table, line="a,b,c,d").text
    act("name", table, 1, name="theirs")
    assert act("paste_header", table, line="a,b,c", version=seen).status_code == 409
    assert decided(table) == {0: "theirs"}


def test_undo_never_takes_a_colleagues_later_decision(project, table, act, make_user):
    colleague = make_user("colleague")
    project.memberships.create(user=colleague, role="analyst")
    act("name", table, 1, name="mine")
    client_of(colleague).post(reverse("labeling:name", args=[project.pk, table.pk, 1]), {"name": "theirs"})
    assert "A later change by colleague is in the way" in act("undo", table).text
    assert decided(table) == {0: "theirs"}


def test_only_the_latest_change_to_a_column_can_be_undone(client, project, table, act):
    for name in ("price", "author", "price"):
        act("name", table, 1, name=name)
    first = project.history.filter(kind="labeling.decide").earliest("pk")
    client.post(reverse("projects:undo", args=[project.pk, first.pk]))
    assert decided(table) == {0: "price"}


@pytest.mark.parametrize("action", ["name", "ignore", "reopen"])
def test_a_page_that_is_out_of_date_changes_nothing(client, project, table, act, action):
    seen = client.get(table.get_absolute_url()).context["page"][0].version
    for _click in range(2):
        assert act("name", table, 1, name="first", version=seen).status_code == 200
    assert act(action, table, 1, name="second", version=seen).status_code == 409
    assert act("name", table, 2, name="other", version=seen).status_code == 200
    assert decided(table) == {0: "first", 1: "other"}
    assert project.history.filter(subject=table.key).count() == 2


def test_decisions_are_stored_as_data_and_put_into_words(project, table, act):
    act("name", table, 1, name="mine")
    act("ignore", table, 2)
    act("reopen", table, 2)
    Suggestion.objects.update(confident=True, label="guess")
    act("approve_confident", table)
    entries = project.history.filter(subject=table.key).order_by("pk")
    assert [entry.summary for entry in entries] == [""] * 4
    assert [entry.words for entry in entries] == [
        "table: Named column 1 “mine”",
        "table: Ignored column 2",
        "table: Reopened column 2",
        "table: Approved 2 confident names",
    ]


def test_running_again_never_replaces_a_decision(table, act, run_jobs):
    act("name", table, 2, name="season")
    act("ignore", table, 3)
    act("run_again", table)
    assert len(run_jobs()) == 1
    assert decided(table) == {1: "season", 2: ""}
    assert Suggestion.objects.count() == 3


def test_columns_appear_as_they_finish(add_table, monkeypatch):
    stored, name_columns = [], naming.name_columns

    def watched(sample, options, progress, on_column):
        def watch(result, ranking):
            on_column(result, ranking)
            stored.append(Suggestion.objects.count())

        return name_columns(sample, options, progress, watch)

    monkeypatch.setattr(naming, "name_columns", watched)
    add_table(CONTACTS)
    assert stored == [1, 2, 3]


def test_a_poll_brings_the_columns_only_when_it_has_changed(client, table, act):
    url = f"{table.get_absolute_url()}?revision={table.revision}"
    assert client.get(url, headers=HTMX).status_code == 204
    act("ignore", table, 1)
    assert "1 of 3 columns decided" in client.get(url, headers=HTMX).text


def test_weak_evidence_is_shown_as_weak(client, table):
    Suggestion.objects.update(weak=False)
    assert "not enough evidence" not in client.get(table.get_absolute_url()).text
    suggestion(table, 1).update(weak=True)
    page = client.get(table.get_absolute_url()).text
    assert page.count("not enough evidence") == 1
    assert 'class="bar weak"' in page


def test_every_kind_of_value_has_a_title():
    assert KIND_TITLES.keys() == KINDS


def test_typing_a_name_offers_those_in_use_and_the_next_table_is_an_unfinished_one(
    client, table, add_table, act
):
    finished, last = add_table(b"red\nblue\n"), add_table(b"1\n2\n")
    act("name", finished, 1, name="hue")
    assert client.get(table.get_absolute_url()).context["board"]["completions"][0] == "hue"
    assert next_unfinished(table.project, after=table) == last
    assert next_unfinished(table.project, after=last) == table


def test_all_tables_come_in_one_zip_under_names_of_their_own(client, project, add_table, act):
    act("name", add_table(b"red\n", "../Cores à venda.csv"), 1, name="hue")
    add_table(b"blue\n", "cores à venda.csv")
    act("ignore", add_table(b"nothing\n"), 1)
    response = client.get(reverse("relations:download_all", args=[project.pk]))
    with ZipFile(io.BytesIO(response.getvalue())) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            "cores-à-venda.csv": b"hue\r\nred\r\n",
            "cores-à-venda_2.csv": b"column_1\r\nblue\r\n",
        }


def test_hostile_text_stays_text(client, project, add_table, act):
    hostile = "<img src=x onerror=alert(1)>"
    table = add_table(f"{hostile},1\nb,2\n".encode(), f"{hostile}.csv")
    act("name", table, 1, name=hostile)
    for name, arguments in {
        "labeling:tables": [],
        "labeling:review": [table.pk],
        "relations:table": [table.key],
        "projects:history": [],
    }.items():
        page = client.get(reverse(name, args=[project.pk, *arguments])).text
        assert "&lt;img src=x" in page
        assert "<img src=x" not in page


def test_a_wide_table_costs_no_more_queries_and_comes_in_pages(client, add_table, table):
    wide = add_table(b",".join([b"1999"] * 70) + b"\n" + b",".join([b"2004"] * 70))
    counts = []
    for shown in (table, wide):
        with CaptureQueriesContext(connection) as queries:
            page = client.get(shown.get_absolute_url(), {"page": 2}).text
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert page.count("<section") == 10
