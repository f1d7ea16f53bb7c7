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


@pytest.mark.browser
def test_the_reference_loads_nothing_from_elsewhere(live_server, blank_page):
    requested = []
    blank_page.on("request", lambda request: requested.append(request.url))
    blank_page.goto(f"{live_server.url}/api/docs")
    expect(blank_page.get_by_text("Upload Table")).to_be_visible()
    assert [url for url in requested if not url.startswith((live_server.url, "data:"))] == []
