import csv
import io

import openpyxl
import pytest
from django.urls import reverse

from labeling.models import Suggestion, Table
from labeling.tasks import importing
from labelwright.jobs import queue, running
from labelwright.jobs.models import Job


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


def test_each_bad_file_is_named_with_its_cause_and_the_good_one_goes_on(client, project, upload, monkeypatch):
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
    client.post(reverse("labeling:accept", args=[project.pk]))
    assert [table.name for table in Table.objects.exclude(stage="preview")] == ["good"]


def test_pasted_cells_make_a_table(client, project):
    pasted = {"pasted": "Björk\t1997\r\nNas\t1994\r\n"}
    page = client.post(reverse("labeling:upload", args=[project.pk]), pasted, follow=True).text
    assert "<td>Björk</td><td>1997</td>" in page


def test_the_preview_follows_its_options(upload, act):
    page = upload({"t.csv": "city;year\nKraków;2001\nŁódź;2003\n".encode("cp1250")}).text
    assert "<th>city</th><th>year</th>" in page
    table = Table.objects.get()
    page = act("set_options", table, encoding="cp1250", first_row="header").text
    assert "<th>city</th><th>year</th>" in page
    assert "<td>Łódź</td>" in page
    assert "<th>city;year</th>" in act("set_options", table, separator="none").text


def test_a_file_in_doubt_is_previewed_first(upload):
    page = upload(
        {"plain.csv": b"Ka,2009\nUno,1998\n", "headed.csv": b"Fiat,Built\nKa,2009\nUno,1998\n"}
    ).text
    assert "1 of 2 files needs a look" in page
    assert page.index("headed.csv") < page.index("plain.csv")


def test_a_header_is_proposed_but_not_approved(add_table):
    table = add_table(b"hometown,joined\nOslo,2001\nLima,2003\n", first_row="header")
    assert [column.suggestion.label for column in table.columns.all()] == ["hometown", "joined"]
    assert not table.columns.filter(decision__isnull=False)
    assert table.row_count == 2


def test_another_sheet_becomes_a_table_beside_the_first(client, project, add_table, act, run_jobs, download):
    first = add_table(
        workbook(Cars=[["Golf", 2009], ["Uno", 1998], ["Ka", 2001]], Towns=[["Oslo", 1], ["Lima", 2]]),
        "book.xlsx",
    )
    act("read_again", first)
    second = Table.objects.latest("pk")
    act("set_options", second, sheet="Towns")
    client.post(reverse("labeling:accept", args=[project.pk]))
    run_jobs()
    assert list(Table.objects.order_by("pk").values_list("name", flat=True)) == [
        "book – Cars",
        "book – Towns",
    ]
    assert rows_of(download(second))[1:] == [["Oslo", "1"], ["Lima", "2"]]


def test_a_fault_late_in_the_file_leaves_no_half_table(client, project, upload, run_jobs, user, monkeypatch):
    monkeypatch.setattr(importing, "_BLOCK_ROWS", 100)
    upload({"t.csv": b"".join(b"row %d,x\n" % n for n in range(3000))})
    client.post(reverse("labeling:accept", args=[project.pk]))
    with monkeypatch.context() as limit:
        limit.setenv("LABELWRIGHT_MAX_ROWS", "2500")
        run_jobs(may_fail=True)
    table = Table.objects.get()
    assert "more than 2,500 rows" in client.get(table.get_absolute_url()).text
    assert client.get(reverse("relations:browse", args=[project.pk, table.key])).status_code == 404

    queue.retry(Job.objects.get(), user)
    run_jobs()
    page = client.get(reverse("relations:browse", args=[project.pk, table.key]), {"page": 30}).text
    assert "2,901–3,000 of 3,000" in page
    assert "row 2999" in page
    assert table.blocks.count() == 30


def test_each_table_of_a_batch_is_a_job_that_any_worker_takes_and_a_retry_does_only_the_rest(
    client, project, upload, run_jobs, user
):
    upload({"a.csv": b"1959\n1965\n", "b.csv": b"red\nblue\n"})
    client.post(reverse("labeling:accept", args=[project.pk]))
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


def test_a_removed_table_comes_back_with_its_decisions(client, project, add_table, act, download):
    table = add_table(b"Oslo\nLima\n")
    act("name", table, 1, name="city")
    act("remove", table)
    assert client.get(table.get_absolute_url()).status_code == 404
    client.post(reverse("projects:undo", args=[project.pk, project.history.latest("pk").pk]))
    assert rows_of(download(table))[0] == ["city"]
