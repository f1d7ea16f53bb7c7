from typing import Any

from django import template

from labelwright.imports import kinds, selectors
from labelwright.imports.models import PENDING, File
from labelwright.projects.models import Project
from labelwright.relations import catalogue
from labelwright.web.requests import page_of

register = template.Library()

_FILES_A_PAGE = 50


@register.inclusion_tag("imports/upload_form.html", takes_context=True)
def upload_form(
    context: template.Context, project: Project, kind_key: str, title: str, hint: str, paste_key: str = "p"
) -> dict[str, Any]:
    """A drop zone, and the other ways in that the kind has. Only one on a page may have the `paste_key`."""
    kind, user = kinds.get(kind_key), context["request"].user
    tables = catalogue.choices(user, exclude=project) if kind.takes_tables else []
    shown = {"title": title, "hint": hint, "paste_key": paste_key, "tables": tables}
    return {"project": project, "kind": kind, **shown}


@register.inclusion_tag("imports/file_list.html", takes_context=True)
def file_list(
    context: template.Context, project: Project, *kind_keys: str, state: str = ""
) -> dict[str, Any]:
    """With `state="pending"`, only those that are not imported. The page reloads it when a job ends."""
    files = selectors.files_of(project, *kind_keys)
    pending = files.filter(state__in=PENDING)
    # Before the files, so that a job that ends meanwhile has left its file present, or is polled once more.
    jobs = selectors.jobs_of(project, list(pending))
    page = page_of(context["request"], pending if state else files, _FILES_A_PAGE)
    return {"request": context["request"], "page": page, "jobs": jobs, "id": "-".join(["files", *kind_keys])}


@register.inclusion_tag("imports/file_actions.html")
def file_actions(file: File) -> dict[str, Any]:
    return {"file": file}


@register.inclusion_tag("imports/file_problems.html")
def file_problems(file: File) -> dict[str, Any]:
    return {"file": file, "count": len(file.problems) + file.unlisted}
