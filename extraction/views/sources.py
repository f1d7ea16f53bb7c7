"""The files and relations that a project has taken in."""

from collections.abc import Sequence

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from extraction.forms import ReadingForm, RelationSourceForm
from extraction.models import Intake, Kind, Record, State, Target
from extraction.services import jobs, sources
from extraction.tasks.records import check_selector
from extraction.views.lookup import page, store_files, url, with_target
from labelwright.relations import catalogue
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, go_to, page_of

_RECORDS_SHOWN = 25


@require_GET
@with_target
def index(request: Request, target: Target) -> HttpResponse:
    shown_jobs = jobs.latest(target, jobs.READ)
    listed = target.intakes.exclude(state=State.REMOVED).order_by("-id")
    return page(
        request,
        target,
        "sources.html",
        jobs=shown_jobs,
        page=page_of(request, listed, 50),
        form=ReadingForm(),
        site_names=target.sites.filter(live=True).order_by("name").values_list("name", flat=True),
        relations=catalogue.choices(request.user, exclude=target.project),
    )


@require_POST
@with_target
def add_records(request: Request, target: Target) -> HttpResponse:
    options = cleaned(ReadingForm(request.POST))
    origins: Sequence[sources.Origin]
    if "relation" in request.POST:
        chosen = cleaned(RelationSourceForm(request.POST))
        origins, options["approved_only"] = [chosen["relation"]], not chosen["model_rows"]
    else:
        origins = store_files(request, target.project)
    sources.add(target, request.user, Kind.RECORDS, origins, options)
    return go_to(request, url("sources", target))


@require_POST
@with_target
def add_labelled(request: Request, target: Target) -> HttpResponse:
    sources.add(target, request.user, Kind.LABELLED, store_files(request, target.project), {})
    return go_to(request, url("sources", target))


@require_GET
@with_target
def show(request: Request, target: Target, intake_id: int) -> HttpResponse:
    shown_jobs = jobs.latest(target, jobs.READ)
    intake = _intake(target, intake_id)
    record_sets = list(intake.record_sets.filter(live=True).defer("counts", "samples").order_by("id"))
    records = Record.objects.filter(record_set__in=record_sets).order_by("record_set_id", "number")
    return page(
        request,
        target,
        "source.html",
        jobs=shown_jobs if intake.state == State.WAITING else [],
        intake=intake,
        record_sets=record_sets,
        page=page_of(request, records, _RECORDS_SHOWN),
        form=ReadingForm(initial=intake.options),
    )


@require_POST
@with_target
def read_again(request: Request, target: Target, intake_id: int) -> HttpResponse:
    intake, options = _intake(target, intake_id), cleaned(ReadingForm(request.POST))
    if intake.upload and intake.is_page and options["selector"]:
        check_selector(intake.upload, options["selector"])
    fresh = sources.read_again(target, request.user, intake, intake.options | options)
    return go_to(request, url("source", target, fresh.pk))


@require_POST
@with_target
def remove(request: Request, target: Target, intake_id: int) -> HttpResponse:
    intake = _intake(target, intake_id)
    sources.remove(target, request.user, intake)
    messages.success(request, _("“%s” is in the bin, from which it can be restored.") % intake.name)
    return go_to(request, url("sources", target))


def _intake(target: Target, intake_id: int) -> Intake:
    return get_object_or_404(target.intakes.exclude(state=State.REMOVED), pk=intake_id)
