"""The site admin's list of accounts."""

from django.contrib.auth.models import User
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from labelwright.accounts import people
from labelwright.projects.access import require_site_admin
from labelwright.web.requests import Request, absolute_url, page_of


@require_GET
def index(request: Request) -> HttpResponse:
    require_site_admin(request.user)
    accounts = User.objects.annotate(projects=Count("memberships")).order_by("-is_active", "username")
    return render(request, "accounts/people.html", {"page": page_of(request, accounts, 100)})


def _person(request: Request, user_id: int) -> User:
    require_site_admin(request.user)
    return get_object_or_404(User, pk=user_id)


@require_POST
def reset_link(request: Request, user_id: int) -> HttpResponse:
    person = _person(request, user_id)
    context = {
        "title": _("A new password for %s") % person.username,
        "text": _("Send them this link. It works once, within two days."),
        "secret": absolute_url(request, people.reset_path(person)),
    }
    return render(request, "components/secret.html", context)


@require_POST
def set_active(request: Request, user_id: int) -> HttpResponse:
    people.set_active(request.user, _person(request, user_id), request.POST.get("on") == "1")
    return redirect("accounts:people")


@require_POST
def set_site_admin(request: Request, user_id: int) -> HttpResponse:
    people.set_site_admin(request.user, _person(request, user_id), request.POST.get("on") == "1")
    return redirect("accounts:people")
