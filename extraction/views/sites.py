"""The list of sites, and what acts on several of them."""

from django.contrib import messages
from django.contrib.humanize.templatetags.humanize import intcomma
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST

from extraction.engine import CONFIDENT
from extraction.forms import ThresholdForm
from extraction.models import Target
from extraction.selectors import sites, things
from extraction.services import approvals, jobs
from extraction.views.lookup import page, url, with_target
from labelwright.imports.models import State
from labelwright.projects import history
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, go_to, page_of


@require_GET
@with_target
def index(request: Request, target: Target) -> HttpResponse:
    shown_jobs = jobs.latest(target, jobs.READ, jobs.MAP)
    form = ThresholdForm(request.GET)
    threshold = form.cleaned_data["threshold"] if form.is_valid() else CONFIDENT
    statuses = sites.of_sites(target)
    confident = [status for status in statuses if status.is_confident(threshold)]
    return page(
        request,
        target,
        "sites.html",
        jobs=shown_jobs,
        busy=any(job.is_active for job in shown_jobs),
        page=page_of(request, statuses, 100),
        approved=sum(not status.pending for status in statuses),
        next=sites.next_open(target),
        threshold=threshold,
        confident=confident,
        confident_size=sum(status.pending_size for status in confident),
        outdated=sum(status.is_behind(target) for status in statuses),
        failed=target.project.files.filter(state=State.FAILED).count(),
    )


@require_POST
@with_target
def approve_confident(request: Request, target: Target) -> HttpResponse:
    threshold = cleaned(ThresholdForm(request.POST))["threshold"]
    shown = {int(site_id) for site_id in request.POST.getlist("site") if site_id.isdecimal()}
    if done := approvals.approve_confident(target, request.user, threshold, shown):
        counts = {"sites": len(done), "records": intcomma(sum(status.pending_size for status in done))}
        text = ngettext(
            "Approved %(sites)d site with %(records)s records. Press z to undo.",
            "Approved %(sites)d sites with %(records)s records. Press z to undo.",
            len(done),
        )
        messages.success(request, text % counts)
    else:
        messages.info(request, _("No open site is that confident."))
    return go_to(request, url("sites", target))


@require_POST
@with_target
def suggest_again(request: Request, target: Target) -> HttpResponse:
    jobs.suggest_all(target, request.user)
    return go_to(request, url("sites", target))


@require_POST
@with_target
def undo(request: Request, target: Target) -> HttpResponse:
    entry = history.undo_last(target.project, request.user, things.REVIEW)
    messages.success(request, _("Undone: %s") % entry.words)
    site = target.sites.filter(pk=entry.payload["site"], live=True).only("id").first()
    return go_to(request, url("site", target, site.pk) if site else url("sites", target))
