from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from extraction.models import Target
from extraction.selectors import sites
from labelwright.projects.access import get_project
from labelwright.web.requests import Request, go_to

_View = Callable[..., HttpResponseBase]


def with_target(view: _View) -> _View:
    """Authorises, and passes the project's target for its id. Until there is one, all paths lead to it."""

    @wraps(view)
    def authorised(request: Request, project_id: int, **ids: int) -> HttpResponseBase:
        project = get_project(request, project_id, "extraction")
        target = Target.objects.filter(project=project).first()
        if target is None:
            if ids:
                raise Http404
            return go_to(request, reverse("extraction:target", args=[project_id]))
        target.project = project
        return view(request, target, **ids)

    return authorised


def get_status(target: Target, site_id: int) -> sites.SiteStatus:
    if status := sites.of_site(target, site_id):
        return status
    raise Http404


def url(name: str, target: Target, *ids: int) -> str:
    return reverse(f"extraction:{name}", args=[target.project_id, *ids])


def page(request: Request, target: Target, template: str, **context: Any) -> HttpResponse:
    return render(request, f"extraction/{template}", {"project": target.project, "target": target, **context})
