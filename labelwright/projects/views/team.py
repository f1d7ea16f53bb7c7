from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from labelwright.projects import history, team
from labelwright.projects.access import get_project
from labelwright.projects.forms import InvitationForm, RoleForm
from labelwright.projects.models import Role
from labelwright.web.forms import VersionForm, cleaned
from labelwright.web.requests import Request, absolute_url


@require_http_methods(["GET", "POST"])
def index(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, role=Role.ADMIN)
    form, link = InvitationForm(request.POST or None), ""
    if form.is_valid():
        link = absolute_url(request, team.invite(project, request.user, **form.cleaned_data))
    changes = dict(project.history.values_list("user").annotate(Count("pk")))
    members = project.memberships.select_related("user").order_by("user__username")
    versions = history.versions(project, [team.member_thing(member.user_id) for member in members])
    context = {
        "project": project,
        "members": [
            (m, m.user.username, changes.get(m.user_id, 0), versions[team.member_thing(m.user_id)])
            for m in members
        ],
        "roles": Role.choices,
        "invitations": team.open_invitations().filter(project=project).order_by("pk"),
        "form": form,
        "secret": link,
    }
    return render(request, "projects/team.html", context)


@require_POST
def set_role(request: Request, project_id: int, user_id: int) -> HttpResponse:
    project = get_project(request, project_id, role=Role.ADMIN)
    member = get_object_or_404(project.memberships, user=user_id).user
    role = None if "remove" in request.POST else cleaned(RoleForm(request.POST))["role"]
    team.set_role(project, request.user, member, role, cleaned(VersionForm(request.POST))["version"])
    messages.success(
        request, _("Saved.") if role else _("%s is out of the project. Their work stays.") % member
    )
    return redirect("projects:home") if member == request.user else redirect("projects:team", project.pk)


@require_POST
def withdraw(request: Request, project_id: int, invitation_id: int) -> HttpResponse:
    project = get_project(request, project_id, role=Role.ADMIN)
    get_object_or_404(project.invitations, pk=invitation_id).delete()
    return redirect("projects:team", project.pk)
