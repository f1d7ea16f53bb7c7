"""The site admin's page of connections."""

from django import forms
from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from labelwright.projects import history
from labelwright.projects.access import require_site_admin, visible_projects
from labelwright.projects.models import Membership, Project, Role
from labelwright.relations import connections, grants
from labelwright.relations.models import Access, ConnectionGrant
from labelwright.web.forms import VersionForm, cleaned
from labelwright.web.requests import Request, go_back, page_of

_PROJECTS_A_PAGE = 50


class _GrantForm(VersionForm):
    project = forms.IntegerField()
    connection = forms.CharField()
    access = forms.MultipleChoiceField(choices=Access, required=False)


@require_GET
def index(request: Request) -> HttpResponse:
    require_site_admin(request.user)
    admins = Membership.objects.filter(role=Role.ADMIN).select_related("user").order_by("user__username")
    projects = Project.objects.filter(deleted_at=None).order_by("-pk")
    page = page_of(
        request,
        projects.prefetch_related("connection_grants", Prefetch("memberships", admins, to_attr="admins")),
        _PROJECTS_A_PAGE,
    )
    # Also one whose variable is gone, so that its grants can be ended before the name is used again.
    granted = ConnectionGrant.objects.values_list("connection", flat=True)
    names = sorted({*connections.configured(), *granted})
    context = {
        "page": page,
        "names": names,
        "rows": [(project, _cells(project, names)) for project in page],
        # A project's name is for its members. Other site admins know it by its number and its admins.
        "own": set(visible_projects(request.user).values_list("pk", flat=True)),
        "kinds": Access.choices,
    }
    return render(request, "relations/connections.html", context)


@require_POST
def grant(request: Request) -> HttpResponse:
    require_site_admin(request.user)
    wanted = cleaned(_GrantForm(request.POST))
    project = get_object_or_404(Project, pk=wanted["project"], deleted_at=None)
    if wanted["access"]:
        connections.check_configured(wanted["connection"])
    grants.set_access(project, request.user, wanted["connection"], wanted["access"], wanted["version"])
    messages.success(request, _("The access is saved."))
    return go_back(request)


def _cells(project: Project, names: list[str]) -> list[tuple[str, set[str], int]]:
    versions = history.versions(project, map(grants.thing, names))
    return [(name, grants.access_of(project, name), versions[grants.thing(name)]) for name in names]
