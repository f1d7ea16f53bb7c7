"""One site's page."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.humanize.templatetags.humanize import intcomma
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST

from extraction.forms import posted_columns
from extraction.models import RELATION, Target
from extraction.selectors import sites
from extraction.selectors.review import Field, Review, Screen
from extraction.services import approvals, decisions, jobs
from extraction.views.lookup import get_status, page, url, with_target
from labelwright.jobs.models import Job, State
from labelwright.web.requests import Request, go_to

_PREVIEW_ROWS = 10
#: A slow or absent worker holds up a site that has suggestions for no longer than this.
_PATIENCE = timedelta(seconds=10)


@require_GET
@with_target
def show(request: Request, target: Target, site_id: int) -> HttpResponse:
    status, last = get_status(target, site_id), jobs.latest(target, jobs.MAP)
    # After a failure or a cancellation it waits to be asked.
    if status.is_behind(target) and all(job.state == State.DONE for job in last):
        jobs.suggest(target, request.user, site_id)
    shown_jobs = jobs.latest(target, jobs.READ, jobs.MAP)
    review = Review(target, status)
    following = sites.next_open(target, after=status.site)
    return page(
        request,
        target,
        "site.html",
        jobs=shown_jobs,
        waiting=_waits(target, status, shown_jobs),
        following=following if following != status.site else None,
        last_set=status.shown[-1].pk,
        **_outcome(request, review),
    )


@require_POST
@with_target
def choose(request: Request, target: Target, site_id: int) -> HttpResponse:
    status = get_status(target, site_id)
    screen = _screen(request, target, status)
    review = Review(target, status, screen)
    field = _field(request, review)
    decisions.choose(target, request.user, status.site, field.slot, field.column, field.own_title)
    review = Review(target, get_status(target, site_id), screen)
    return page(
        request, target, "site_update.html", field=_field(request, review), **_outcome(request, review)
    )


@require_POST
@with_target
def outcome(request: Request, target: Target, site_id: int) -> HttpResponse:
    """Changes nothing. It is a POST because a site may have more fields than fit in a URL."""
    status = get_status(target, site_id)
    review = Review(target, status, _screen(request, target, status))
    return page(request, target, "site_update.html", **_outcome(request, review))


@require_POST
@with_target
def approve(request: Request, target: Target, site_id: int) -> HttpResponse:
    status = get_status(target, site_id)
    site, seen = status.site, request.POST.get("last_set", "")
    mapping = _screen(request, target, status).mapping
    if count := approvals.approve(target, request.user, site, mapping, int(seen) if seen.isdecimal() else 0):
        text = ngettext(
            "Approved %(site)s: %(rows)s row. Press z to undo.",
            "Approved %(site)s: %(rows)s rows. Press z to undo.",
            count,
        )
        messages.success(request, text % {"site": site.name, "rows": intcomma(count)})
    else:
        messages.info(request, _("%s was approved already.") % site.name)
    following = sites.next_open(target, after=site)
    table = reverse("relations:table", args=[target.project_id, RELATION])
    return go_to(request, url("site", target, following.pk) if following else table)


@require_POST
@with_target
def reopen(request: Request, target: Target, site_id: int) -> HttpResponse:
    approvals.reopen(target, request.user, get_status(target, site_id).site)
    messages.info(request, _("The site's rows are out of the table until you approve it again."))
    return go_to(request, url("site", target, site_id))


def _waits(target: Target, status: sites.SiteStatus, latest: list[Job]) -> bool:
    """Doubtful suggestions that the model is about to replace are not put up for approval."""
    active = [job for job in latest if job.is_active]
    if not status.is_suggested:
        return bool(status.pending and active)
    is_learning = any(job.kind == jobs.MAP and timezone.now() - job.created_at < _PATIENCE for job in active)
    return is_learning and status.is_behind(target) and status.doubts > 0


def _screen(request: Request, target: Target, status: sites.SiteStatus) -> Screen:
    marked = set(request.POST.getlist("doubtful"))
    mapping = posted_columns(request.POST, "field", status.shares, target.columns())
    return Screen(mapping, {slot for slot in status.shares if str(slot) in marked})


def _field(request: Request, review: Review) -> Field:
    for field in review.fields:
        if str(field.slot) == request.POST.get("slot") and f"field-{field.slot}" in request.POST:
            return field
    raise Http404


def _outcome(request: Request, review: Review) -> dict[str, Any]:
    size = sum(record_set.size for record_set in review.status.shown)
    records = Paginator(range(size), _PREVIEW_ROWS).get_page(
        request.POST.get("page") or request.GET.get("page")
    )
    return {
        "review": review,
        "status": review.status,
        "site": review.site,
        "columns": review.columns,
        "page": records,
        "preview": review.preview(records.start_index() - 1, records.end_index()),
    }
