"""The corpus's settings, and the use of another project's model."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotation.forms import BorrowForm, SettingsForm
from annotation.models import Corpus
from annotation.selectors.corpus import get_corpus
from annotation.services import jobs, settings
from labelwright.errors import LabelwrightError
from labelwright.jobs import queue
from labelwright.projects.access import visible_projects
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request


@require_GET
def page(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    version = settings.version(corpus)
    corpus = Corpus.of(corpus.project)  # After its version, which must not be newer than what is shown.
    borrowed = corpus.borrowed_model
    context = {
        "project": corpus.project,
        "job": jobs.latest(corpus, jobs.BORROW),
        "form": SettingsForm(None, corpus, version),
        "borrow_form": BorrowForm(None, request.user, corpus),
        "borrowed": borrowed,
        "lender": borrowed and visible_projects(request.user).filter(pk=borrowed.lender_id or 0).first(),
    }
    return render(request, "annotation/setup.html" + ("#borrowing" if request.htmx else ""), context)


@require_POST
def change(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    chosen = cleaned(SettingsForm(request.POST, corpus))
    version = chosen.pop("version")
    settings.change(corpus, request.user, chosen, version)
    messages.success(request, _("Saved."))
    return redirect("annotation:setup", project_id)


@require_POST
def borrow(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    source = cleaned(BorrowForm(request.POST, request.user, corpus))["project"]
    if not corpus.size:
        raise LabelwrightError(_("Add the ads first, so that the model has something to extract."))
    queue.start(corpus.project, request.user, jobs.BORROW.key, arguments={"project": source.pk})
    return redirect("annotation:setup", project_id)


@require_POST
def use_own_model(request: Request, project_id: int) -> HttpResponse:
    settings.use_own_model(get_corpus(request, project_id), request.user)
    return redirect("annotation:setup", project_id)
