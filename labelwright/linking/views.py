"""The pages of linking: its settings, the doubtful pairs, and one item."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from labelwright.files.text import storable
from labelwright.jobs import queue
from labelwright.linking import lookup, services, settings, side_by_side
from labelwright.linking.forms import PairForm, SettingsForm
from labelwright.linking.models import JOB_KIND, Linking
from labelwright.linking.relation import relations_of
from labelwright.linking.selectors import Links, Member
from labelwright.projects import history
from labelwright.relations.query import IN_ORDER, Query
from labelwright.relations.relation import Relation
from labelwright.relations.selection import Selection
from labelwright.relations.table import needed_job
from labelwright.web.forms import cleaned, errors_on
from labelwright.web.requests import Request, go_back, go_to

_MOST_ROWS, _MOST_FOUND = 50, 5


@require_http_methods(["GET", "POST"])
def edit_settings(request: Request, project_id: int, key: str) -> HttpResponse:
    base = lookup.get_base(request, project_id, key)
    links = lookup.find_links(base)
    now = lookup.settings_of(base, links) | {
        "version": history.version(base.project, Linking(relation=key).thing)
    }
    sources = (links or Links(Linking(), base)).sources
    form = SettingsForm(request.POST or None, base, now, sources)
    if form.is_valid():
        with errors_on(form):
            settings.check(base, form.settings())
            services.set_up(base, request.user, form.settings(), form.cleaned_data["version"] or 0)
            services.start(base, request.user)
            return go_to(request, _url("review", base))
    return _page(request, base, "settings.html", form=form, links=links)


@require_http_methods(["GET", "POST"])
def review(request: Request, project_id: int, key: str) -> HttpResponse:
    """Skipping is a POST, since keys wait for those: a quick "same" must not land on the skipped pair."""
    base = lookup.get_base(request, project_id, key)
    return _review(request, links) if (links := lookup.find_links(base)) else redirect(_url("settings", base))


@require_POST
def decide(request: Request, project_id: int, key: str) -> HttpResponse:
    """With no other row, the row is set apart from all of its item's."""
    links, given = lookup.get_links(request, project_id, key), cleaned(PairForm(request.POST))
    row = given["row"]
    others = (
        [each for each in links.item_of(row) if each != row] if given["other"] is None else [given["other"]]
    )
    lookup.decide(links, request.user, row, others, given["verdict"] == "same")
    return _redrawn(request, links)


@require_POST
def undo(request: Request, project_id: int, key: str) -> HttpResponse:
    links = lookup.get_links(request, project_id, key)
    entry = history.undo_last(links.base.project, request.user, links.linking.thing)
    messages.success(request, _("Undone: %s") % entry.words)
    return _redrawn(request, links)


@require_POST
def run(request: Request, project_id: int, key: str) -> HttpResponse:
    links = lookup.get_links(request, project_id, key)
    services.start(links.base, request.user)
    return _redrawn(request, links)


@require_GET
def item(request: Request, project_id: int, key: str, row: int) -> HttpResponse:
    links = lookup.get_links(request, project_id, key)
    ids = links.item_of(row) if row < 2**63 else []
    if not (members := links.members_in_order(ids[:_MOST_ROWS])):
        raise Http404
    search = storable(request.GET.get("search", ""))[:200].strip()
    found = links.members_in_order(
        [each for each in _search(links, search, len(ids)) if each not in ids][:_MOST_FOUND]
    )
    shown = {"item": _beside(links, members), "found": found and _beside(links, [members[0], *found])}
    return _page(
        request, links.base, "item.html", links=links, row=row, count=len(ids), search=search, **shown
    )


def _search(links: Links, words: str, more: int) -> list[int]:
    if not words:
        return []
    query = Query(links.table, Selection(links.query.selection.min_confidence, search=words))
    return [
        row
        for (row,) in query.run(
            f"SELECT id FROM {query.rows} ORDER BY {IN_ORDER} LIMIT ?", _MOST_FOUND + more
        )
    ]


def _redrawn(request: Request, links: Links) -> HttpResponse:
    return (
        _review(request, Links(links.linking, links.base))
        if request.htmx.target == "review"
        else go_back(request)
    )


def _review(request: Request, links: Links) -> HttpResponse:
    base, asked = links.base, request.GET.get("skip", "")
    job = (
        queue.latest(base.project, JOB_KIND, base.key)
        if links.is_current
        else needed_job(base, request.user, JOB_KIND)
    )
    count = len(links.items.open)
    skip = int(asked[:9]) % count if count and asked.isdecimal() else 0
    shown: dict[str, Any] = {"links": links, "job": job, "count": count, "skip": skip}
    for row, other, chance in links.open_pairs(skip, skip + 1):
        if len(members := links.members_in_order([row, other])) == 2:
            shown |= {
                "pair": _beside(links, members),
                "chance": chance,
                "is_linked": other in links.item_of(row),
            }
    return _page(request, base, "review.html#review" if request.htmx else "review.html", **shown)


def _beside(links: Links, members: list[Member]) -> dict[str, Any]:
    table = reverse("relations:table", args=[links.base.project.pk, links.base.key])
    heads = [
        {
            "id": each.id,
            "place": links.base.describe(each.origin),
            "url": f"{table}?{urlencode({'row': each.id})}",
        }
        for each in members
    ]
    return {"heads": heads, "lines": side_by_side.lines(links, members)}


def _url(name: str, base: Relation) -> str:
    return reverse(f"linking:{name}", args=[base.project.pk, base.key])


def _page(request: Request, base: Relation, template: str, **context: Any) -> HttpResponse:
    derived = relations_of(links) if (links := context["links"]) else []
    return render(
        request, f"linking/{template}", {"project": base.project, "base": base, "derived": derived, **context}
    )
