"""Names from the user's own lists, documents and earlier approvals."""

import gzip

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from labeling.selectors.name_lists import lists_of
from labeling.selectors.setup import choices_of
from tests.support.site import HTMX

TOWNS = ["Oslo", "Lima", "Accra", "Porto", "Leeds", "Kyoto", "Quito", "Perth"]
ROWS = [(f"ZX-{100 + 7 * n}", town, f"{3 * n + 1}.50") for n, town in enumerate(TOWNS)]


def as_csv(rows):
    return "".join(",".join(row) + "\n" for row in rows).encode()


def candidates(table, position):
    return [candidate["label"] for candidate in table.columns.get(position=position).suggestion.candidates]


@pytest.fixture
def post(client, project):
    return lambda name, fields, **more: client.post(
        reverse(f"labeling:{name}", args=[project.pk]), fields, **more
    )


@pytest.fixture
def choose(post):
    return lambda name, value="true": post("save_setup", {"name": name, "value": value}, headers=HTMX)


def test_own_names_are_added_to_the_models_or_replace_them(post, choose, add_table):
    post("add_names", {"lines": "Vintage\nBottled in", "weight": 2})
    assert {"Vintage", "year"} <= set(candidates(add_table(b"1999\n2004\n2011\n"), 0))
    choose("only_own_names")
    assert set(candidates(add_table(b"1998\n2003\n2012\n"), 0)) == {"Vintage", "Bottled in"}


@pytest.mark.parametrize(
    ("field", "value", "names"),
    [
        ("lines", "sku = 3\n\n unit, price ", [["sku", 6], ["unit, price", 2]]),
        ("schema", 'CREATE TABLE t (sku text, "unit price" numeric(8, 2));', [["sku", 2], ["unit price", 2]]),
        ("schema", "sku;unit price", [["sku", 2], ["unit price", 2]]),
        ("file", SimpleUploadedFile("old.csv", b"sku,town\nA1,Oslo\n"), [["sku", 2], ["town", 2]]),
    ],
)
def test_names_come_with_their_weights(post, project, field, value, names):
    post("add_names", {field: value, "weight": 2})
    assert lists_of(project).get().details["names"] == names


def test_names_come_only_from_relations_that_the_user_may_read(post, project, add_table, act, make_project):
    other = make_project("labeling")
    table = add_table(b"Oslo\n", to=other)
    act("name", table, 1, name="port")
    fields = {"relation": f"{other.pk}/{table.key}", "weight": 1}
    post("add_names", fields)
    other.memberships.all().delete()
    assert post("add_names", fields, headers=HTMX).status_code == 422
    assert lists_of(project).get().details["names"] == [["port", 1]]


def test_next_months_file_gets_the_approved_names_though_its_columns_moved(client, add_table, act):
    first = add_table(as_csv(ROWS), "january.csv")
    for number, name in enumerate(["stock code", "depot", "handling fee"], 1):
        act("name", first, number, name=name)
    second = add_table(as_csv(row[::-1] for row in ROWS[1:]), "february.csv")
    assert [candidates(second, position)[0] for position in range(3)] == [
        "handling fee",
        "depot",
        "stock code",
    ]
    assert "“january”" in client.get(second.get_absolute_url()).text


def test_own_documents_give_names_with_counts_and_snippets(
    client, project, choose, upload, add_table, run_jobs
):
    text = "".join(f"We ship to harbours such as {town} each week.\n\n" for town in TOWNS)
    upload({"notes.txt": text.encode()}, kind="documents")
    assert [job.kind for job in run_jobs()] == ["imports.import", "labeling.index"]
    assert choices_of(project)["sources"]["sources"] == ["model", "corpus"]
    choose("model", "none")
    table = add_table("\n".join(TOWNS).encode())
    assert "harbour" in candidates(table, 0)[:2]
    why = client.get(reverse("labeling:why", args=[project.pk, table.pk, 1])).text
    assert ("counts</span>" in why, "estimates</span>" in why) == (True, False)
    assert "We ship to harbours such as" in why


def test_the_last_document_takes_its_bars_with_it_and_brings_them_back(
    client, project, choose, upload, press, add_table, run_jobs
):
    upload({"notes.txt": b"Stopovers such as Porto."}, kind="documents")
    table, document = add_table(b"Porto\nOslo\n"), project.files.get(kind="documents")
    choose("model", "none")
    assert "stopover" in client.get(table.get_absolute_url()).text
    assert "In the bin" in press("remove", document).text
    assert "stopover" not in client.get(table.get_absolute_url()).text
    run_jobs()
    assert ("city" in candidates(table, 0), "stopover" in candidates(table, 0)) == (True, False)
    assert choose("language", "en").status_code == 204
    client.post(
        reverse("projects:undo", args=[project.pk, project.history.filter(kind="imports.remove").get().pk])
    )
    assert "stopover" in candidates(add_table(b"Porto\nLima\n"), 0)


def test_a_pdf_is_refused_and_the_other_documents_go_on(project, upload, add_table):
    files = {"paper.pdf": b"%PDF-1.7\n" + bytes(200), "blank.html": b"<p> </p>", "notes.txt": b"Porto."}
    page = upload(files, kind="documents").text
    assert "paper.pdf: The file looks like a PDF" in page
    assert "blank.html: The documents hold no text." in page
    assert [each.name for each in project.uploads.all()] == ["notes.txt"]
    assert "year" in candidates(add_table(b"1959\n1965\n1971\n"), 0)


def test_a_fault_late_in_a_document_fails_that_document_alone(project, upload, add_table, run_jobs):
    words = " ".join(map(str, range(300_000))).replace("0 ", ".\n")
    upload({"cut.txt.gz": gzip.compress(words.encode())[:-50]}, kind="documents")
    run_jobs(may_fail=True)
    assert "year" in candidates(add_table(b"1959\n1965\n1971\n"), 0)
    assert project.files.get(kind="documents").state == "failed"


def test_a_removed_list_is_not_proposed(project, post, press, add_table, run_jobs):
    post("add_names", {"lines": "Vintage", "weight": 2})
    run_jobs()
    press("remove", project.files.get())
    assert "Vintage" not in candidates(add_table(b"1999\n2004\n2011\n"), 0)


@pytest.mark.parametrize("schema", ["x" * 300 + ",y", "CREATE TABLE t ("])
def test_lists_that_are_sent_together_are_refused_together(project, post, schema):
    assert post("add_names", {"lines": "sku", "schema": schema, "weight": 1}, headers=HTMX).status_code == 422
    assert not project.uploads.exists()
    assert not project.jobs.exists()


def test_settings_from_a_second_tab_do_not_revert_the_first(project, choose):
    for name, value in [("language", "pt"), ("language", "pt"), ("values", "30")]:
        assert choose(name, value).status_code == 204
    assert (choices_of(project)["language"], choices_of(project)["sources"]["values"]) == ("pt", 30)
    assert project.history.count() == 2


@pytest.mark.parametrize(
    ("name", "value"), [("values", "0"), ("style", "x"), ("model", "x"), ("nothing", "")]
)
def test_an_impossible_setting_is_refused(project, choose, name, value):
    assert (choose(name, value).status_code, project.history.count()) == (422, 0)


def test_a_remote_source_is_off_until_the_operator_allows_it_and_then_warns(
    client, project, choose, upload, monkeypatch
):
    choose("mediawiki")
    assert choices_of(project)["sources"] == {}
    monkeypatch.setenv("LABELWRIGHT_MEDIAWIKI_URL", "https://wiki.example.org/w/api.php")
    page = client.get(reverse("labeling:setup", args=[project.pk])).text
    assert "will leave this machine, for wiki.example.org" in page
    assert "will leave this machine" not in upload({"a.csv": b"Lisbon"}).text
    choose("mediawiki")
    assert "will leave this machine, for wiki.example.org" in upload({"b.csv": b"Porto"}).text
    choose("mediawiki", "false")
    assert "will leave this machine" not in upload({"c.csv": b"Faro"}).text


def test_the_naming_style_applies_at_once_and_can_be_undone(client, project, choose, add_table):
    table = add_table(b"192.0.2.1\n192.0.2.9\n")
    choose("style", "snake")
    assert "ip_address" in candidates(table, 0)
    assert "order_date" in client.get(table.get_absolute_url()).context["board"]["completions"]
    assert "ip_address" in client.get(reverse("labeling:why", args=[project.pk, table.pk, 1])).text
    client.post(reverse("projects:undo", args=[project.pk, project.history.get(kind="labeling.setup").pk]))
    assert "ip address" in candidates(table, 0)


DATED = b"".join(b"2024-03-%02d,2024-04-%02d\n" % (day, day) for day in range(1, 9))


@pytest.mark.parametrize(
    ("name", "content"), [("invoices 2024.csv", DATED), ("export.csv", b"Unpaid invoices\n\n" + DATED)]
)
def test_the_files_name_and_its_title_say_what_it_is_about(add_table, name, content):
    assert candidates(add_table(content, name), 0)[0] == "invoice date"


def test_a_person_can_say_what_it_is_about(api, project, add_table, act, run_jobs):
    table = add_table(DATED)
    act("run_again", table, about="unpaid invoices")
    act("run_again", table)
    run_jobs()
    assert candidates(table, 0)[0] == "invoice date"
    api("post", f"/projects/{project.pk}/labeling/tables/{table.pk}/run?about=library+loans")
    run_jobs()
    assert candidates(table, 0)[0] == "loan date"


def test_each_decision_ranks_the_open_columns_again_with_no_job(project, add_table, act):
    table = add_table(DATED)
    before, jobs = candidates(table, 1), project.jobs.filter(kind="labeling.name")
    act("name", table, 1, name="admission date")
    assert (candidates(table, 1)[0], jobs.count()) == ("discharge date", 1)
    act("undo", table)
    assert candidates(table, 1) == before
    assert before[0] != "discharge date"


def test_a_reopened_name_stands_beside_the_evidence_and_is_not_approved_again(add_table, act, run_jobs):
    table = add_table(b"a@example.org,1999\nb@example.org,2004\n")
    act("name", table, 2, name="banana")
    act("run_again", table)
    run_jobs()
    act("reopen", table, 2)
    assert (candidates(table, 1)[0], "banana" in candidates(table, 1)[:4]) == ("year", True)
    act("approve_confident", table)
    assert not table.columns.filter(decision__name="banana").exists()
