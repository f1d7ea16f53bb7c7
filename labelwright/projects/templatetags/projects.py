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
def project_tabs(request: HttpRequest, project: Project) -> dict[str, list[dict[str, Any]]]:
    """Those that the user's role allows. The current one has the longest URL that the path starts with."""
    workflow = workflows.of(project)
    groups = {
        "steps": [*workflow.tabs, Tab(_("Table"), "relations:index")],
        "more": [
            Tab(_("Advanced"), workflow.advanced),
            Tab(_("Recipe"), "recipe"),
            Tab(_("History"), "projects:history", also=["projects:bin"]),
            Tab(_("Team"), "projects:team", Role.ADMIN),
        ],
    }
    allowed = [tab for tabs in groups.values() for tab in tabs if project.role in roles_from(tab.role)]
    urls = {reverse(name, args=[project.pk]): tab for tab in allowed for name in (tab.url_name, *tab.also)}
    current = urls.get(max(filter(request.path.startswith, urls), key=len, default=""))
    return {
        name: [
            {"title": tab.title, "url": reverse(tab.url_name, args=[project.pk]), "current": tab is current}
            for tab in tabs
            if tab in allowed
        ]
        for name, tabs in groups.items()
    }


@register.simple_tag
def name_version(project: Project) -> int:
    return history.version(project, changes.NAME_THING)
