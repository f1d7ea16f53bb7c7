"""A single record, which may differ from its site."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import trigger_client_event

from extraction.forms import posted_columns
from extraction.models import RELATION, Column, Record, SlotColumns, Target
from extraction.selectors import rows
from extraction.selectors.places import Locator
from extraction.services import decisions
from extraction.views.lookup import get_status, page, with_target
from labelwright.web.requests import Request


@require_GET
@with_target
def show(request: Request, target: Target, record_id: int) -> HttpResponse:
    record = _record(target, record_id)
    mapping, columns = _site_mapping(target, record), target.columns()
    by_id: dict[int | None, Column] = {column.pk: column for column in columns}
    elements = [
        {"text": text, "key": key, "column": by_id.get(column_id), "differs": column_id != mapping.get(slot)}
        for (text, _path, key), slot, column_id in zip(
            record.elements,
            record.slots,
            rows.column_ids([record], {record.record_set.site_id: mapping})[0],
            strict=True,
        )
    ]
    then = request.GET.get("then")
    shown = {"record": record, "elements": elements, "columns": columns}
    next_match = then and f"{reverse('relations:open', args=[target.project_id, RELATION])}?{then}"
    return page(request, target, "record.html", next_match=next_match, **shown)


@require_POST
@with_target
def correct(request: Request, target: Target, record_id: int) -> HttpResponse:
    record = _record(target, record_id)
    wanted = posted_columns(request.POST, "element", range(len(record.slots)), target.columns())
    mapping = _site_mapping(target, record)
    overrides = dict(record.overrides.values_list("element", "column_id")) | wanted
    differing = {at: column for at, column in overrides.items() if column != mapping.get(record.slots[at])}
    decisions.correct(target, request.user, record, differing, "left_out" in request.POST)
    return trigger_client_event(HttpResponse(status=204), "table-changed", {"target": "body"})


def _record(target: Target, record_id: int) -> Record:
    records = Record.objects.filter(record_set__in=target.record_sets().exclude(site=None))
    record = get_object_or_404(
        records.select_related("record_set__approval", "record_set__file"), pk=record_id
    )
    if not record.is_there:
        raise Http404
    Locator().locate([record])
    return record


def _site_mapping(target: Target, record: Record) -> SlotColumns:
    if record.record_set.approval:
        return record.record_set.approval.columns
    return get_status(target, record.record_set.site_id or 0).mapping()
