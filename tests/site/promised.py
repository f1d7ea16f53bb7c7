"""A project for the tests of what is promised, made through the API alone."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile


def extracted_ads(api, run_jobs):
    """The id of a project with five ads that a person tagged, and one that the model did."""
    project = api("post", "/projects", json={"name": "Flats", "workflow": "annotation"}).json()["id"]
    label = [[0, 4, "town"], [5, 9, "rent:meta"], [10, 13, "rent"]]
    ads = [
        {"id": n, "text": f"{town} rent {n}50", "label": label if n < 6 else [], "seller": "Ana"}
        for n, town in enumerate(["Oslo", "Lima", "Bern", "Rome", "Kiev", "Riga"], 1)
    ]
    file = SimpleUploadedFile("ads.json", json.dumps(ads).encode())
    api("post", f"/projects/{project}/annotation/files", data={"file": file})
    run_jobs()
    api("post", f"/projects/{project}/annotation/extract")
    run_jobs()
    return project
