import io


def test_from_upload_to_the_relation(newcomer, api):
    root = f"/projects/{newcomer.project.pk}"
    app = root + "/extraction"

    def upload(path, name, text):
        file = io.BytesIO(text.encode())
        file.name = name
        response = api("post", app + path, data={"file": file})
        assert response.status_code == 201, response.text
        newcomer.run_jobs()
        return response.json()

    assert api("get", app + "/target").status_code == 404
    assert "no target yet" in api("get", app + "/sites").text
    target = upload("/target", "books.sql", "CREATE TABLE books (title text, cost numeric)")
    target["columns"][1]["name"] = "price"
    assert api("put", app + "/target", json=target).json() == target
    upload("/sources", "shop.json", '[{"name": "Emma", "sum": "$8.99"}, {"name": "Kim", "sum": "$4.50"}]')
    assert api("get", app + "/sources").json()["items"][0]["kept"] == 2

    [site] = api("get", app + "/sites").json()["items"]
    assert (site["name"], site["open_records"], site["has_proposal"]) == ("shop", 2, True)
    path = f"{app}/sites/{site['id']}"
    for field in api("get", path + "/fields").json()["items"]:
        column = {"name": "title", "sum": "price"}[field["name"]]
        assert api("put", f"{path}/fields/{field['id']}", json={"column": column}).status_code == 204
    assert (
        "“colour” is no column" in api("put", path + "/fields/0", json={"column": "colour"}).json()["detail"]
    )
    assert [api("put", path + "/approval").json()["rows"] for _ in range(2)] == [2, 0]
    assert "Kim" in api("get", root + "/relations/table/rows").text

    assert api("get", app + "/quality").status_code == 404
    assert api("post", app + "/quality").status_code == 202
    newcomer.run_jobs()
    assert [column["name"] for column in api("get", app + "/quality").json()["columns"]] == ["title", "price"]

    api("delete", path + "/approval")
    assert newcomer.table() == []
    no_body = {"data": "", "content_type": "application/json"}
    assert api("post", app + "/approve-confident", **no_body).json() == {"approved": 1}
    assert newcomer.table() == [("Emma", "8.99"), ("Kim", "4.50")]
