import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect


def test_from_upload_to_rows(api, run_jobs):
    project = (
        f"/projects/{api('post', '/projects', json={'name': 'Stock', 'workflow': 'labeling'}).json()['id']}"
    )
    api("post", f"{project}/labeling/names", json={"title": "Ours", "weights": {"vintage": 50}})
    file = SimpleUploadedFile("wine.csv", b"skip me\nRioja|1999|a\nDouro|2004|b\n")
    made = api(
        "post", f"{project}/labeling/tables", data={"file": file, "separator": "pipe", "start_line": "2"}
    )
    table = f"{project}/labeling/tables/{made.json()['id']}"
    assert api("post", f"{table}/run").json() == {"detail": "The table has not been read yet."}
    run_jobs()

    columns = api("get", f"{table}/columns?limit=1&offset=1").json()
    assert columns["count"] == 3
    assert "vintage" in [candidate["name"] for candidate in columns["items"][0]["candidates"]]
    assert columns["items"][0]["name"] is None
    for number, name in enumerate(["region", "vintage", None], 1):
        api("put", f"{table}/columns/{number}/decision", json={"name": name})
    rows = f"{project}/relations/{made.json()['relation']}/rows"
    assert api("get", rows).json()["items"][0] == {"region": "Rioja", "vintage": 1999}

    latest = api("get", f"{project}/history").json()["items"][0]
    assert api("post", f"{project}/history/{latest['id']}/undo").json()["undone_at"]
    assert api("get", rows).json()["items"][0]["column_3"] == "a"


def test_an_unreadable_file_is_refused_with_its_cause(api, project):
    file = SimpleUploadedFile("photo.csv", b"\x89PNG\r\n\x1a\n" + bytes(99))
    response = api("post", f"/projects/{project.pk}/labeling/tables", data={"file": file})
    assert response.status_code == 422
    assert response.json()["detail"].startswith("photo.csv: The file looks like an image")
    assert not project.uploads.exists()


@pytest.fixture
def tables(project):
    return f"/projects/{project.pk}/labeling/tables"


def send(api, tables, content, name="t.csv", **options):
    return api("post", tables, data={"file": SimpleUploadedFile(name, content), **options})


def test_a_table_reports_the_lines_that_were_left_out(api, tables, run_jobs):
    send(api, tables, b'["Oslo", 1]\n["Lima", 2]\n["Acc\n["Hull", 4]\n', "t.jsonl")
    run_jobs()
    [table] = api("get", tables).json()["items"]
    assert (table["state"], table["rows"], table["rejected"]) == ("ready", 3, 1)
    assert [(problem["line"], problem["rejected"]) for problem in table["problems"]] == [(3, True)]


def test_a_file_in_doubt_is_refused_with_the_choices(api, project, tables, run_jobs):
    content = b"a,b;c\nd,e;f\ng,h;i\n"
    refusal = send(api, tables, content)
    assert (refusal.status_code, refusal.json()["option"]) == (422, "separator")
    assert not project.uploads.exists()
    send(api, tables, content, separator=refusal.json()["choices"][0]["value"])
    run_jobs()
    [table] = api("get", tables).json()["items"]
    assert (table["state"], table["problems"]) == ("ready", [])


def test_a_request_sent_twice_makes_one_table(api, tables, run_jobs):
    ids = {send(api, tables, b"Oslo\nLima\n").json()["id"] for _ in range(2)}
    run_jobs()
    assert ids == {send(api, tables, b"Oslo\nLima\n").json()["id"]}


@pytest.mark.parametrize("is_read", [False, True])
def test_only_a_table_that_was_read_goes_to_the_bin(api, project, tables, run_jobs, is_read):
    table = send(api, tables, b"Oslo\nLima\n").json()
    if is_read:
        run_jobs()
    assert api("delete", f"{tables}/{table['id']}").status_code == 204
    run_jobs()
    assert api("get", tables).json()["items"] == []
    assert [file.state for file in project.files.all()] == ["removed"] * is_read


def test_a_decision_with_an_old_version_is_refused(api, tables, run_jobs):
    columns = f"{tables}/{send(api, tables, b'Oslo').json()['id']}/columns"
    run_jobs()
    decision, seen = f"{columns}/1/decision", api("get", columns).json()["items"][0]["version"]
    assert api("put", decision, json={"name": "town", "version": seen}).status_code == 204
    for name in ("port", None):
        assert api("put", decision, json={"name": name, "version": seen}).status_code == 409
    assert api("delete", f"{decision}?version={seen}").status_code == 409
    assert api("get", columns).json()["items"][0]["name"] == "town"


@pytest.mark.browser
def test_the_reference_loads_nothing_from_elsewhere(live_server, blank_page):
    requested = []
    blank_page.on("request", lambda request: requested.append(request.url))
    blank_page.goto(f"{live_server.url}/api/docs")
    expect(blank_page.get_by_text("Upload Table")).to_be_visible()
    assert [url for url in requested if not url.startswith((live_server.url, "data:"))] == []
