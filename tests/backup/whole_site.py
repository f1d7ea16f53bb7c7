"""Fills a site with every workflow's sample, and says what a site shows.

`python -m tests.backup.whole_site` migrates the site that the environment names, and prints what it shows.
"""

import json
import sys

from django.urls import reverse

from labelwright.serving.startup import prepare_database, start_django


def fill(user, run_jobs):
    from labelwright.projects import changes, workflows
    from labelwright.relations import exports
    from labelwright.relations.selection import Selection

    for key, workflow in workflows.registered().items():
        project = changes.create_project(user, key, key)
        workflow.load_sample(project, user)
        changes.rename(project, user, str(workflow.sample_name))
        run_jobs()
        relation = workflow.relations(project)[0]
        exports.start(relation, user, Selection(min_confidence=0), exports.Destination("csv"))
        run_jobs()


def shown():
    """By project: each relation's rows, and each stored export. Every page on the way must open."""
    from django.contrib.auth.models import User
    from django.test import Client

    from labelwright.projects.models import Project

    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get(is_superuser=True))

    def get(url, **query):
        response = client.get(url, query, follow=True)
        assert response.status_code == 200, url
        return response.getvalue().decode()

    get("/")
    return {project.name: _project(project, get) for project in Project.objects.order_by("pk")}


def _project(project, get):
    from labelwright.projects import workflows
    from labelwright.relations import catalogue

    for name in [
        *(tab.url_name for tab in workflows.of(project).tabs),
        "relations:exports",
        "projects:history",
    ]:
        get(reverse(name, args=[project.pk]))
    files = {}
    for relation in catalogue.of_project(project):
        get(relation.url)
        get(reverse("relations:table", args=[project.pk, relation.key]))
        url = reverse("relations:download", args=[project.pk, relation.key, "jsonl"])
        files[relation.key] = get(url, min_confidence=0, origin="on").splitlines()
    for export in project.exports.order_by("pk"):
        files[export.subject] = get(reverse("relations:file", args=[project.pk, export.pk])).splitlines()
    return files


if __name__ == "__main__":
    start_django()
    prepare_database()
    json.dump(shown(), sys.stdout)
