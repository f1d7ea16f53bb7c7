"""Takes each sample through its decisions, next month's file, an edit and linking, and keeps its recipe."""

import json
import warnings

from django.urls import reverse

from labelwright.notebook import apply_recipe
from tests.backup.busy_site import ApiProject

# For each workflow: its kind of file, and the route that takes one.
_FILES = {
    "labeling": ("tables", "tables"),
    "annotation": ("ads", "files"),
    "extraction": ("records", "sources"),
}


def decide(row, folder):
    """Returns what the recipe makes of next month's file. Both are written into `folder`."""
    from labelwright.imports import kinds

    project, key = ApiProject(row), row.workflow_key
    {"labeling": _name, "annotation": _extract, "extraction": _approve}[key](project)
    project.run()
    kind, route = _FILES[key]
    later = kinds.get(kind).later_sample.later
    (own := folder / "recipes" / key).mkdir(parents=True)
    (own / later.name).write_bytes(later.read_bytes())
    recipe = project.client.get(reverse("download_recipe", args=[row.pk]))
    own.with_suffix(".recipe").write_bytes(recipe.getvalue())
    project.upload(route, later.name, later.read_text("utf-8").splitlines())
    project.run()
    _edit_and_link(project)
    return applied(own.with_suffix(".recipe"))


def applied(recipe):
    with warnings.catch_warnings(action="ignore"):
        rows = apply_recipe(recipe, *recipe.with_suffix("").iterdir())["rows"]
    return [json.dumps(row, default=str, ensure_ascii=False) for row in rows]


def _put(project, path, body):
    project.call("put", path, data=body, content_type="application/json")


def _name(project):
    for table in project.items("tables"):
        path = f"tables/{table['id']}/columns"
        for column in project.items(path):
            _put(
                project, f"labeling/{path}/{column['number']}/decision", {"name": f"name {column['number']}"}
            )


def _extract(project):
    project.call("post", "annotation/extract")


def _approve(project):
    for site in project.items("sites"):
        project.call("put", f"extraction/sites/{site['id']}/approval")


def _edit_and_link(project):
    relation = project.call("get", "relations")["items"][0]
    path = f"relations/{relation['key']}"
    column = next(each for each in relation["columns"] if each["type"] == "text" and each["id"].isdecimal())
    first, second = project.call("get", f"{path}/rows?limit=2")["ids"]
    _put(project, f"{path}/rows/{first}/cells/{column['id']}", {"value": "edited"})
    if project.row.workflow_key == "extraction":
        _put(project, f"{path}/linking", {})
        project.run()
        _put(project, f"{path}/linking/pairs/{first}/{second}", {"same": True})
    project.run()
