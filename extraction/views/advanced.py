"""Choosing the model."""

from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from extraction.forms import ModelForm
from extraction.models import Target
from extraction.selectors import things
from extraction.services import targets
from extraction.views.lookup import page, url, with_target
from labelwright.projects import history
from labelwright.web.forms import errors_on
from labelwright.web.requests import Request, go_to


@require_http_methods(["GET", "POST"])
@with_target
def edit(request: Request, target: Target) -> HttpResponse:
    version = history.version(target.project, things.TARGET)
    form = ModelForm(request.POST or None, initial={"model": target.model, "version": version})
    if form.is_valid():
        with errors_on(form):
            given, columns = form.cleaned_data, [(each.pk, each.plain()) for each in target.columns()]
            targets.edit(target, request.user, target.name, given["model"], columns, given["version"] or 0)
            messages.success(request, _("Saved. It applies from the next run."))
            return go_to(request, url("advanced", target))
    return page(request, target, "advanced.html", form=form)
