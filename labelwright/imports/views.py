from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from labelwright.errors import LabelwrightError, OutOfDate
from labelwright.imports import kinds, presence, selectors, services
from labelwright.imports.importer import importer_of
from labelwright.imports.later import previews as later_previews
from labelwright.imports.later.forms import ShownForm
from labelwright.imports.models import File, State
from labelwright.projects.access import get_project
from labelwright.projects.models import Project
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, go_to


def get_file(request: Request, project_id: int, file_id: int) -> File:
    return get_object_or_404(get_project(request, project_id).files.select_related("upload"), pk=file_id)


@require_POST
def upload(request: Request, project_id: int, kind_key: str) -> HttpResponse:
    """A file that is refused stops no other."""
    project, kind = get_project(request, project_id), kinds.KINDS.get(kind_key)
    if kind is None or kind.workflow != project.workflow_key:
        raise Http404
    sent = list(_sent(request, project, kind))
    if not sent:
        raise LabelwrightError(
            _("Choose a file, or paste some text.") if kind.pasted_name else _("Choose a file.")
        )
    url = reverse(kind.page, args=[project_id])
    for store in sent:
        try:
            received = services.receive(file := store(), request.user)
        except LabelwrightError as error:
            messages.error(request, str(error))
            continue
        if received.state == State.PREVIEW:
            url = reverse("imports:preview", args=[project_id])
        elif received != file:
            _tell_of_same(request, received)
    return go_to(request, url)


def _sent(request: Request, project: Project, kind: kinds.FileKind) -> Iterator[Callable[[], File]]:
    store = partial(services.upload, project, request.user, kind)
    for file in request.FILES.getlist("files"):
        yield partial(store, file.name or "", file)
    if kind.pasted_name and request.POST.get("pasted", "").strip():
        yield partial(
            store, str(kind.pasted_name), BytesIO(request.POST["pasted"].encode("utf-8", "replace"))
        )
    if kind.later_sample and "later_sample" in request.POST:
        yield partial(store, kind.later_sample.later.name, BytesIO(kind.later_sample.later.read_bytes()))
    if kind.takes_tables and (reference := request.POST.get("relation")):
        model_rows = "model_rows" in request.POST
        yield partial(services.copy_table, project, request.user, kind, reference, model_rows=model_rows)


@require_GET
def preview(request: Request, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    cards = [selectors.preview_card(file, request.user) for file in selectors.in_preview(project)]
    if not cards:
        newest = selectors.files_of(project).first()
        return redirect(_page(newest) if newest else project)
    importers = dict.fromkeys(type(importer_of(card.file)) for card in cards)
    has_first_file = not all(card.later and card.later.found for card in cards)
    context = {
        "project": project,
        "cards": sorted(cards, key=lambda card: (not card.waits, not card.needs_a_look)),
        "caption": (has_first_file and cards[0].file.file_kind.accept_caption) or _("Import"),
        "styles": [sheet for importer in importers for sheet in importer.styles],
        "notices": [notice for importer in importers for notice in importer.notices(project)],
    }
    return render(request, "imports/preview.html", context)


@require_POST
def set_options(request: Request, project_id: int, file_id: int) -> HttpResponse:
    file = get_file(request, project_id, file_id)
    form = importer_of(file).form(request.POST)
    # A menu that the page did not show keeps its choice.
    sent = {
        name: value
        for name, value in cleaned(form).items()
        if name not in form.fields or not form[name].field.widget.value_omitted_from_data(form.data, {}, name)
    }
    services.set_options(file, file.options | sent)
    return _card(request, file)


@require_POST
def set_later(request: Request, project_id: int, file_id: int) -> HttpResponse:
    """The menu that was changed is the one that differs from what the card showed."""
    file = get_file(request, project_id, file_id)
    if later := later_previews.preview(file):
        services.set_later(file, later.after(request.POST))
    return _card(request, file)


@require_GET
def card(request: Request, project_id: int, file_id: int) -> HttpResponse:
    """Once its comparison is made."""
    file = get_file(request, project_id, file_id)
    return _card(request, file) if file.state == State.PREVIEW else HttpResponse()


def _card(request: Request, file: File) -> HttpResponse:
    return render(request, "imports/preview_card.html", {"card": selectors.preview_card(file, request.user)})


@require_POST
def accept(request: Request, project_id: int) -> HttpResponse:
    """Only the files that the page showed. Those that cannot be imported yet stay in the preview."""
    project = get_project(request, project_id)
    shown = set(request.POST.getlist("file"))
    accepted, refused = [], False
    for file in selectors.files_of(project).defer("problems").order_by("pk"):
        if str(file.pk) not in shown:
            continue
        try:
            accepted.append(_accept(request, file) if file.state == State.PREVIEW else file)
        except LabelwrightError as error:
            messages.error(request, str(error))
            refused = True
    if refused or not accepted:
        return redirect("imports:preview", project_id)
    return redirect(importer_of(accepted[0]).next_url() or _page(accepted[0]))


def _accept(request: Request, file: File) -> File:
    if request.POST.get(f"options-{file.pk}", file.options_text) != file.options_text:
        text = _("How “%s” is read was changed in another tab. Check its preview again.")
        raise OutOfDate(text % file)
    if shown := cleaned(ShownForm({"later": request.POST.get(f"later-{file.pk}")}))["later"]:
        services.set_later(file, shown)
    accepted = services.accept(file, request.user)
    if accepted != file:
        _tell_of_same(request, accepted)
    return accepted


def _tell_of_same(request: Request, same: File) -> None:
    messages.info(request, _("“%s” is in the project already, so nothing was added.") % same)


@require_GET
def show(request: Request, project_id: int, file_id: int) -> HttpResponse:
    file = get_file(request, project_id, file_id)
    context = {"project": file.project, "file": file, "jobs": selectors.jobs_of(file.project, [file])}
    return render(request, "imports/file.html", context)


@require_POST
def add_sheet(request: Request, project_id: int, file_id: int) -> HttpResponse:
    file, seen = get_file(request, project_id, file_id), request.POST.get("newest", "")
    added = services.add_sheet(file, request.user, int(seen) if seen.isdecimal() else None)
    return go_to(request, added.get_absolute_url())


@require_POST
def read_again(request: Request, project_id: int, file_id: int) -> HttpResponse:
    if file := _unless_deleted(request, project_id, file_id):
        return go_to(request, services.read_again(file, request.user).get_absolute_url())
    return go_to(request, reverse("imports:preview", args=[project_id]))


@require_POST
def cancel(request: Request, project_id: int, file_id: int) -> HttpResponse:
    file = get_file(request, project_id, file_id)
    services.cancel(file, request.user)
    return go_to(request, _page(file))


@require_POST
def discard(request: Request, project_id: int, file_id: int) -> HttpResponse:
    if file := _unless_deleted(request, project_id, file_id):
        services.discard(file, request.user)
        if file.state != State.PREVIEW or not selectors.in_preview(file.project).exists():
            return go_to(request, _page(file))
    return go_to(request, reverse("imports:preview", args=[project_id]))


@require_POST
def remove(request: Request, project_id: int, file_id: int) -> HttpResponse:
    file = get_file(request, project_id, file_id)
    presence.remove(file, request.user)
    messages.success(request, _("“%s” is in the bin, from which it can be restored.") % file)
    return go_to(request, _page(file))


@require_POST
def restore(request: Request, project_id: int, file_id: int) -> HttpResponse:
    file = get_file(request, project_id, file_id)
    presence.restore(file, request.user)
    return go_to(request, _page(file))


def _unless_deleted(request: Request, project_id: int, file_id: int) -> File | None:
    """For a button whose first click deletes the file, and whose second is no mistake."""
    get_project(request, project_id)
    if File.objects.filter(pk=file_id).exclude(project=project_id).exists():
        raise Http404
    return File.objects.filter(pk=file_id, project=project_id).exclude(state=State.DISCARDED).first()


def _page(file: File) -> str:
    return reverse(file.file_kind.page, args=[file.project_id])
