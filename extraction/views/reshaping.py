"""The dialog in which a person types what a few cells should be."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from extraction.engine.reshaping import rules
from extraction.models import Column, Target
from extraction.selectors.reshaping import Reshaper
from extraction.selectors.review import Review
from extraction.selectors.sites import SiteStatus
from extraction.services import reshapes
from extraction.views.lookup import get_status, page, url, with_target
from labelwright.errors import LabelwrightError
from labelwright.files.text import storable
from labelwright.web.requests import Request, go_to

_LINES, _MISFITS = 8, 4
_TYPED = "typed-"
_LONGEST = 1000


@require_http_methods(["GET", "POST"])
@with_target
def show(request: Request, target: Target, site_id: int) -> HttpResponse:
    """Changes nothing."""
    status, data = get_status(target, site_id), request.POST or request.GET
    reshaper, columns = _reshaper(data, target, status), target.columns()
    shown: dict[str, Any] = {"offered": [], "rule": None}
    try:
        shown |= {"offered": [*map(reshaper.in_words, reshaper.fitting)], "rule": reshaper.rule}
    except LabelwrightError as error:
        shown["fault"] = str(error)
    size = sum(each.row_count for each in status.record_sets)
    current = Paginator(range(size), _LINES).get_page(data.get("go") or data.get("page"))
    records = reshaper.records(max(current.start_index() - 1, 0), current.end_index())
    misfits = reshaper.misfits(shown["rule"]) if shown["rule"] else []
    # A line that is typed in stays, wherever its record is.
    more = [each for each in reshaper.typed_records + misfits[:_MISFITS] if each not in records]
    shown |= {
        "lines": reshaper.lines([*records, *dict.fromkeys(more)], shown["rule"]),
        "misfits": len(misfits),
        "tried": min(size, reshaper.most_tried),
        "has_rule": reshaper.column.pk in status.reshapes,
    }
    template = "reshape.html#results" if request.method == "POST" else "reshape.html"
    return page(
        request, target, template, site=status.site, columns=columns, reshaper=reshaper, page=current, **shown
    )


@require_POST
@with_target
def save(request: Request, target: Target, site_id: int) -> HttpResponse:
    status = get_status(target, site_id)
    reshaper, removes = _reshaper(request.POST, target, status), "remove" in request.POST
    rule = None if removes else reshaper.rule
    if not rule and not removes:
        raise LabelwrightError(_("Type what a cell should be."))
    reshapes.set_rule(
        target, request.user, status.site, reshaper.column, rules.as_json(rule) if rule else None
    )
    messages.success(request, _("Saved. Press z to undo."))
    return go_to(request, url("site", target, site_id))


def _reshaper(data: Any, target: Target, status: SiteStatus) -> Reshaper:
    typed = {
        int(pk): storable(data[name])[:_LONGEST]
        for name in data
        if name.startswith(_TYPED) and (pk := name.removeprefix(_TYPED)[:18]).isdecimal()
    }
    choice = data.get("choice", "")[:2]
    return Reshaper(
        target,
        status,
        _column(data.get("column", ""), target, status),
        typed,
        int(choice) if choice.isdecimal() else 0,
    )


def _column(wanted: str, target: Target, status: SiteStatus) -> Column:
    """At first, one that the site's first records leave empty or flagged."""
    columns = target.columns()
    if not wanted:
        rows = [each.cells for each in Review(target, status).preview(0, _LINES)]
        unfilled = (each for at, each in enumerate(columns) if all(row[at].value is None for row in rows))
        return next(unfilled, columns[0])
    if found := next((each for each in columns if str(each.pk) == wanted), None):
        return found
    raise Http404
