from typing import Any

from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from labelwright.projects import changes, history, workflows
from labelwright.projects.access import roles_from
from labelwright.projects.models import Project, Role
from labelwright.projects.workflows import Tab

register = template.Library()


@register.filter
def banner_template(project: Project) -> str:
    return workflows.of(project).banner_template


@register.simple_tag
def project_tabs(request: HttpRequest, project: Project) -> list[dict[str, Any]]:
    """The tabs that the user's role allows. The current one has the longest URL that the path starts with."""
    shared = [
        Tab(_("Export"), "relations:index", Role.ANALYST),
        Tab(_("History"), "projects:history", Role.ANALYST),
        Tab(_("Team"), "projects:team", Role.ADMIN),
    ]
    tabs = [tab for tab in (*workflows.of(project).tabs, *shared) if project.role in roles_from(tab.role)]
    urls = [reverse(tab.url_name, args=[project.pk]) for tab in tabs]
    current = max((url for url in urls if request.path.startswith(url)), key=len, default="")
    return [
        {"title": tab.title, "url": url, "current": url == current}
        for tab, url in zip(tabs, urls, strict=True)
    ]


@register.simple_tag
def name_version(project: Project) -> int:
    return history.version(project, changes.NAME_THING)
