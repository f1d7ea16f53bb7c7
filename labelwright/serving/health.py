"""Whether the database, the broker and the workers are there: a page for admins, and JSON for a monitor."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_safe

from labelwright.jobs import broker, recovery
from labelwright.jobs.models import ACTIVE_STATES, Job, Lane
from labelwright.projects.access import require_site_admin
from labelwright.web.requests import Request


def _checks() -> dict[str, bool]:
    try:
        workers, database = all(map(recovery.lane_has_worker, Lane.values)), True
    except DatabaseError:
        workers = database = False
    return {"database": database, "broker": broker.is_reachable(), "workers": workers}


@login_not_required
@require_safe
def endpoint(request: HttpRequest) -> JsonResponse:
    checks = _checks()
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


@require_GET
def page(request: Request) -> HttpResponse:
    require_site_admin(request.user)
    jobs = Job.objects.filter(state__in=ACTIVE_STATES, is_split=False)
    context = {
        "checks": _checks(),
        "database": connection.display_name,
        "workers": recovery.live_workers().order_by("name"),
        "jobs": dict(jobs.values_list("state").annotate(Count("pk"))),
    }
    return render(request, "health.html", context)
