"""The files that a project has taken in."""

from django.http import HttpResponse
from django.views.decorators.http import require_GET

from extraction.models import Target
from extraction.views.lookup import page, with_target
from labelwright.web.requests import Request


@require_GET
@with_target
def index(request: Request, target: Target) -> HttpResponse:
    return page(request, target, "sources.html", has_sites=target.sites.filter(live=True).exists())
