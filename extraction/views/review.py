"""One site's page."""

from typing import Any

from django.contrib import messages
from django.contrib.humanize.templatetags.humanize import intcomma
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST

from extraction import approvals, decisions, standings, upkeep
from extraction.forms import posted_columns
from extraction.models import Target
from extraction.review import Field, Review, Screen
from extraction.views.lookup import get_standing, page, url, with_target
from labelwright.web.requests import Request, go_to

_PREVIEW_ROWS = 10


@require_GET
@with_target
def show(request: Request, target: Target, site_id: int) -> HttpResponse:
    jobs = upkeep.jobs(target, upkeep.READ, upkeep.MAP)
    standing = get_standing(target, site_id)
    review = Review(target, standing)
    following = standings.next_open(target, after=standing.site)
    return page(
        request,
        target,
        "site.html",
        jobs=jobs,
        waiting=standing.pending and not standing.is_proposed and any(job.is_active for job in jobs),
        following=following if following != standing.site else None,
        last_batch=standing.shown[-1].pk,
        **_outcome(request, review),
    )


@require_POST
@with_target
def choose(request: Request, target: Target, site_id: int) -> HttpResponse:
    standing = get_standing(target, site_id)
    screen = _screen(request, target, standing)
    review = Review(target, standing, screen)
    field = _field(request, review)
    column = next((column for column in review.columns if column.pk == field.column_id), None)
    decisions.choose(target, request.user, standing.site, field.slot, column, field.title)
    review = Review(target, get_standing(target, site_id), screen)
    return page(
        request, target, "site_update.html", field=_field(request, review), **_outcome(request, review)
    )


@require_POST
@with_target
def outcome(request: Request, target: Target, site_id: int) -> HttpResponse:
    """Changes nothing. It is a POST because a site may have more fields than fit in a URL."""
    standing = get_standing(target, site_id)
    review = Review(target, standing, _screen(request, target, standing))
    return page(request, target, "site_update.html", **_outcome(request, review))


@require_POST
@with_target
def approve(request: Request, target: Target, site_id: int) -> HttpResponse:
    standing = get_standing(target, site_id)
    site, seen = standing.site, request.POST.get("last_batch", "")
    mapping = _screen(request, target, standing).mapping
    if count := approvals.approve(target, request.user, site, mapping, int(seen) if seen.isdecimal() else 0):
        text = ngettext(
            "Approved %(site)s: %(rows)s row. Press z to undo.",
            "Approved %(site)s: %(rows)s rows. Press z to undo.",
            count,
        )
        messages.success(request, text % {"site": site.name, "rows": intcomma(count)})
    else:
        messages.info(request, _("%s was approved already.") % site.name)
    following = standings.next_open(target, after=site)
    return go_to(request, url("site", target, following.pk) if following else url("rows", target))


@require_POST
@with_target
def reopen(request: Request, target: Target, site_id: int) -> HttpResponse:
    approvals.reopen(target, request.user, get_standing(target, site_id).site)
    messages.info(request, _("The site's rows are out of the table until you approve it again."))
    return go_to(request, url("site", target, site_id))


def _screen(request: Request, target: Target, standing: standings.Standing) -> Screen:
    marked = set(request.POST.getlist("doubtful"))
    mapping = posted_columns(request.POST, "field", standing.shares, target.columns())
    return Screen(mapping, {slot for slot in standing.shares if str(slot) in marked})


def _field(request: Request, review: Review) -> Field:
    for field in review.fields:
        if str(field.slot) == request.POST.get("slot") and f"field-{field.slot}" in request.POST:
            return field
    raise Http404


def _outcome(request: Request, review: Review) -> dict[str, Any]:
    size = sum(batch.size for batch in review.standing.shown)
    records = Paginator(range(size), _PREVIEW_ROWS).get_page(
        request.POST.get("page") or request.GET.get("page")
    )
    return {
        "review": review,
        "standing": review.standing,
        "site": review.site,
        "columns": review.columns,
        "page": records,
        "preview": review.preview(records.start_index() - 1, records.end_index()),
    }
