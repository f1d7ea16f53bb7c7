import csv
import io

import openpyxl
import pytest
from django.urls import reverse

from labeling.models import RowBlock, Suggestion
from labeling.tasks.importing import TableImporter
from labelwright.jobs import queue, running


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        (b"\xef\xbb\xbf2009\tFord\n2004\tOpel\n", [["2009", "Ford"], ["2004", "Opel"]]),
        (b"Citro\xebn,\x80950\n", [["Citroën", "€950"]]),
        (b"02134,NA,0\n00501,None,1\n", [["02134", "NA", "0"], ["00501", "None", "1"]]),
        (b'TV,Sony 40",120\nSofa,blue,80\n', [["TV", 'Sony 40"', "120"], ["Sofa", "blue", "80"]]),
        (b"Golf;1,6;4500,00\nPolo;1,2;3900,50\n", [["Golf", "1,6", "4500,00"], ["Polo", "1,2", "3900,50"]]),
    ],
)
def test_cells_come_out_as_they_went_in(add_table, download, content, rows):
    assert rows_of(download(add_table(content)))[1:] == rows


def test_a_spreadsheet_gets_numbers_but_keeps_codes_and_formulas_as_text(add_table, download):
    table = add_table(b"02134,-5,=1+1\n00501,12,@home\n")
    sheet = openpyxl.load_workbook(io.BytesIO(download(table, "xlsx"))).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [("02134", "s"), (-5, "n"), ("=1+1", "s")]


def test_a_long_row_is_kept_and_flagged(client, add_table, download):
    table = add_table(b"Volkswagen,Golf,2009\nFiat,Uno,1998\nOpel,Ami,2004\nFord,Ka,2009,red\n")
    assert rows_of(download(table))[3:] == [["Opel", "Ami", "2004", ""], ["Ford", "Ka", "2009", "red"]]
    assert "Line 4:" in client.get(table.get_absolute_url()).text


def test_each_bad_file_is_named_with_its_cause_and_the_good_one_goes_on(project, upload, monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_MAX_FILE_MB", "1")
    files = {
        "good.csv": b"a,1\nb,2\n",
        "empty.csv": b"",
        "photo.csv": b"\x89PNG\r\n\x1a\n" + bytes(200),
        "cut.xlsx": workbook(One=[["a", 1]])[:900],
        "huge.csv": b"a,b\n" * 300_000,
    }
    page = upload(files).text
    for cause in (
        "empty.csv: The file is empty",
        "an image",
        "damaged",
        "huge.csv: The file is larger than 1 MB",
    ):
        assert cause in page
    assert [upload.name for upload in project.uploads.all()] == ["good.csv"]


def test_pasted_cells_make_a_table(client, project):
    pasted = {"pasted": "Björk\t1997\r\nNas\t1994\r\n"}
    page = client.post(reverse("imports:upload", args=[project.pk, "tables"]), pasted, follow=True).text
    assert "<td>Björk</td><td>1997</td>" in page


def test_the_preview_follows_its_options(project, upload, press):
    page = upload({"t.csv": "city;year\nKraków;2001\nŁódź;2003\n".encode("cp1250")}).text
    assert "<th>city</th><th>year</th>" in page
    file = project.files.get()
    page = press("set_options", file, encoding="cp1250", first_row="data").text
    assert "<td>city</td><td>year</td>" in page
    assert "<td>Łódź</td>" in page
    assert "<td>city;year</td>" in press("set_options", file, separator="none", first_row="data").text


def test_a_start_line_can_be_given_though_no_title_was_found(upload, accept, run_jobs, download):
    assert "Starts on line" in upload({"t.csv": b"Ka,2009\nUno,1998\nAmi,2004\n"}).text
    table = accept(start_line=2).context["table"]
    run_jobs()
    assert rows_of(download(table))[1:] == [["Uno", "1998"], ["Ami", "2004"]]


def test_a_header_is_proposed_but_not_approved(add_table):
    table = add_table(b"hometown,joined\nOslo,2001\nLima,2003\n", first_row="header")
    assert [column.suggestion.label for column in table.columns.all()] == ["hometown", "joined"]
    assert not table.columns.filter(decision__isnull=False)
    assert table.file.rows == 2


def test_another_sheet_is_the_next_one_and_starts_on_its_own_line(
    project, add_table, press, accept, run_jobs, download
):
    book = workbook(Cars=[["Golf", 2009], ["Uno", 1998], ["Ka", 2001]], Towns=[["Oslo", 1], ["Lima", 2]])
    first = add_table(book, "book.xlsx", sheet="Cars", start_line=2)
    press("add_sheet", first.file)
    second = accept().context["table"]
    run_jobs()
    assert [table.name for table in project.tables.order_by("pk")] == ["book – Cars", "book – Towns"]
    assert rows_of(download(first))[1:] == [["Uno", "1998"], ["Ka", "2001"]]
    assert rows_of(download(second))[1:] == [["Oslo", "1"], ["Lima", "2"]]


def test_a_fault_late_in_the_file_leaves_no_half_table(
    client, project, upload, accept, press, run_jobs, monkeypatch
):
    monkeypatch.setattr(TableImporter, "rows_a_chunk", 100)
    upload({"t.csv": b"".join(b"row %d,x\n" % n for n in range(3000))})
    table = accept().context["table"]
    with monkeypatch.context() as limit:
        limit.setenv("LABELWRIGHT_MAX_ROWS", "2500")
        run_jobs(may_fail=True)
    assert "more than 2,500 rows" in client.get(table.get_absolute_url()).text
    assert client.get(reverse("relations:table", args=[project.pk, table.key])).status_code == 404
    assert not RowBlock.objects.exists()

    press("read_again", project.files.get())
    table = accept().context["table"]
    run_jobs()
    page = client.get(reverse("relations:table", args=[project.pk, table.key]), {"page": 60}).text
    assert "2,951–3,000 of 3,000" in page
    assert "row 2999" in page
    assert RowBlock.objects.count() == 30


@pytest.mark.parametrize("cancelled", ["file", "job"])
def test_a_cancelled_table_says_so(client, api, project, upload, accept, press, run_jobs, cancelled):
    upload({"t.csv": b"Oslo\nLima\n"})
    table = accept().context["table"]
    if cancelled == "file":
        press("cancel", project.files.get())
    else:
        queue.cancel(project.jobs.get())
    run_jobs()
    for url in (table.get_absolute_url(), reverse("labeling:tables", args=[project.pk])):
        assert "Cancelled: nothing was imported" in client.get(url).text
    [listed] = api("get", f"/projects/{project.pk}/labeling/tables").json()["items"]
    assert (listed["state"], listed["rows"]) == ("cancelled", 0)


def test_the_same_file_sent_twice_is_one_table(project, add_table):
    first = add_table(b"Oslo\nLima\n")
    assert add_table(b"Oslo\nLima\n", "copy.csv") == first
    assert (project.tables.count(), project.uploads.count()) == (1, 1)
    assert add_table(b"Oslo\nAccra\n") != first, "A name alone does not make two tables one."


def test_each_table_is_a_job_that_any_worker_takes_and_a_retry_does_only_the_rest(
    client, project, upload, run_jobs, user
):
    upload({"a.csv": b"1959\n1965\n", "b.csv": b"red\nblue\n"})
    client.post(reverse("imports:accept", args=[project.pk]), {"file": [f.pk for f in project.files.all()]})
    for job in project.jobs.order_by("-id"):
        running.run_job(job.pk, "reader")
    first, second = project.jobs.filter(kind="labeling.name").order_by("subject")
    running.run_job(second.pk, "namer")
    queue.cancel(first)
    assert list(Suggestion.objects.values_list("column__table__name", flat=True)) == ["b"]
    queue.retry(first, user)
    assert [job.subject for job in run_jobs()] == [first.subject]
    assert Suggestion.objects.count() == 2


def test_the_sample_loads_in_one_click(client, run_jobs):
    client.post("/new/labeling/sample/")
    run_jobs()
    assert "3 tables · 0 of 19 columns decided" in client.get("/").text


@pytest.mark.parametrize("way", ["the bin", "its file"])
def test_a_removed_table_comes_back_with_its_decisions(client, project, add_table, act, press, download, way):
    table = add_table(b"Oslo\nLima\n")
    act("name", table, 1, name="city")
    press("remove", table.file)
    assert client.get(table.get_absolute_url()).status_code == 404
    assert "No tables yet" in client.get("/").text
    if way == "the bin":
        client.post(reverse("projects:undo", args=[project.pk, project.history.latest("pk").pk]))
    else:
        add_table(b"Oslo\nLima\n")
    assert rows_of(download(table)) == [["city"], ["Oslo"], ["Lima"]]


def test_a_table_that_was_added_again_is_not_restored_beside_itself(project, add_table, press, download):
    first = add_table(b"Oslo\nLima\n").file
    press("remove", first)
    table = add_table(b"Oslo\nLima\n")
    assert "is in the project already" in press("restore", first).text
    assert list(project.files.filter(state="present")) == [table.file]


def test_a_table_that_is_removed_while_it_waits_is_named_when_it_is_restored(
    project, upload, accept, press, run_jobs
):
    upload({"t.csv": b"1959\n1965\n"})
    accept()
    running.run_job(project.jobs.get().pk, "reader")
    press("remove", project.files.get())
    assert run_jobs() == []
    press("restore", project.files.get())
    run_jobs()
    assert Suggestion.objects.get().label == "year"
