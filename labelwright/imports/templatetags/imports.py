from typing import Any

from django import template

from labelwright.imports import kinds, selectors
from labelwright.imports.models import PENDING, File
from labelwright.later_files.drift import in_words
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
    return shown | {
        "project": project,
        "kind": kind,
        "awaited": selectors.awaited(project, kind),
        "lacks_later_sample": selectors.lacks_later_sample(project, kind),
    }


@register.inclusion_tag("imports/file_list.html", takes_context=True)
def file_list(
    context: template.Context, project: Project, *kind_keys: str, state: str = ""
) -> dict[str, Any]:
    """The page reloads it when a job ends.

    `state` is "pending" for those not imported, or "later" for those of sources that have a later file.
    """
    files = selectors.files_of(project, *kind_keys)
    pending = files.filter(state__in=PENDING)
    # Before the files, so that a job that ends meanwhile has left its file present, or is polled once more.
    jobs = [] if state == "later" else selectors.jobs_of(project, list(pending))
    listed = {"": files, "pending": pending, "later": selectors.in_series(project, files)}[state]
    page = page_of(context["request"], listed, _FILES_A_PAGE)
    name = "-".join(["later-files" if state == "later" else "files", *kind_keys])
    return {"request": context["request"], "page": page, "jobs": jobs, "id": name}


register.filter("drift", in_words)


@register.inclusion_tag("imports/file_actions.html")
def file_actions(file: File) -> dict[str, Any]:
    return {"file": file}


@register.inclusion_tag("imports/file_problems.html")
def file_problems(file: File) -> dict[str, Any]:
    return {"file": file, "count": len(file.problems) + file.unlisted}
