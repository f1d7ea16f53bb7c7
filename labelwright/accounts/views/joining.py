"""Where an invitation's link leads."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from labelwright.accounts.forms import NewAccountForm
from labelwright.projects import team
from labelwright.web.errors import error_response
from labelwright.web.requests import Request, sign_in_as


@login_not_required
@require_http_methods(["GET", "POST"])
def join(request: Request, secret: str) -> HttpResponse:
    invitation = team.find_invitation(secret)
    if invitation is None:
        text = _("It has been used, was withdrawn, or is over a week old. Ask for a new one.")
        return error_response(request, 404, _("This invitation does not work"), text)
    project = invitation.project
    form = NewAccountForm(request.POST or None)
    if request.user.is_authenticated:
        # An admin who tries the link out does not use it up.
        if project.memberships.filter(user=request.user).exists():
            return redirect(project)
        if request.method == "POST":
            team.join(invitation, request.user)
            return redirect(project)
    elif form.is_valid():
        user = form.save(commit=False)
        team.join(invitation, user)
        sign_in_as(request, user)
        return redirect(project)
    return render(request, "accounts/join.html", {"invitation": invitation, "form": form})
