"""The list of attributes, and changes to them."""

from collections import Counter

from django.contrib import messages
from django.db.models import Count, F, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotation.forms import REPEATS, AttributeForm, NewAttributeForm
from annotation.models import DECIDED, Amendment, TaggedSpan
from annotation.selectors.corpus import get_corpus
from annotation.selectors.schema import Schema
from annotation.selectors.unchecked import count_by_attribute
from annotation.services import attributes
from labelwright.errors import LabelwrightError
from labelwright.projects import history
from labelwright.web.forms import VersionForm, cleaned, errors_on
from labelwright.web.requests import Request, go_to


@require_GET
def index(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    schema = Schema(corpus)
    spans = TaggedSpan.objects.filter(tagging__in=corpus.ads.filter(state__in=DECIDED).values("tagging"))
    own = Counter(dict(spans.values_list("attribute").annotate(Count("pk"))))
    # Not those that a later save has taken in.
    unseen = Q(ad__tagging=None) | Q(pk__gt=F("ad__tagging__amendments_seen"))
    across = Amendment.objects.tags().filter(unseen, corpus.present("ad__number"), attribute__corpus=corpus)
    own.update(dict(across.values_list("attribute").annotate(Count("pk"))))
    merged, unchecked = Counter[int](), count_by_attribute(corpus, schema)
    for pk, count in own.items():
        merged[getattr(schema.current(pk), "pk", 0)] += count
    context = {
        "project": corpus.project,
        "in_use": [
            (each, REPEATS[each.repeats], merged[each.pk], unchecked[each.pk]) for each in schema.attributes
        ],
        "retired": [
            (each, schema.current(pk), own[pk]) for pk, each in schema.known.items() if not each.active
        ],
        "form": NewAttributeForm(auto_id="new-%s"),
    }
    return render(request, "annotation/attributes.html", context)


@require_POST
def add(request: Request, project_id: int) -> HttpResponse:
    attributes.add(get_corpus(request, project_id), request.user, **cleaned(NewAttributeForm(request.POST)))
    return redirect("annotation:attributes", project_id)


@require_http_methods(["GET", "POST"])
def edit(request: Request, project_id: int, attribute_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    attribute = get_object_or_404(corpus.attributes, pk=attribute_id)
    version, schema = history.version(corpus.project, attribute.thing), Schema(corpus)
    form = AttributeForm(
        request.POST or None, schema, schema.known[attribute.pk], version, corpus.field_names()
    )
    context = {"project": corpus.project, "attribute": schema.known[attribute.pk], "form": form}
    if form.is_valid():
        with errors_on(form):
            attributes.edit(corpus, request.user, attribute, **form.cleaned_data)
            return go_to(request, reverse("annotation:attributes", args=[project_id]))
    others = [other for other in schema.attributes if other != attribute]
    return render(request, "annotation/attribute.html", context | {"others": others})


@require_POST
def merge(request: Request, project_id: int, attribute_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    attribute = get_object_or_404(corpus.attributes, pk=attribute_id)
    into = next(
        (each for each in Schema(corpus).attributes if str(each.pk) == request.POST.get("into")), None
    )
    if into is None:
        raise LabelwrightError(_("Choose the attribute to merge it into."))
    attributes.merge(corpus, request.user, attribute, into, **cleaned(VersionForm(request.POST)))
    return redirect("annotation:attributes", project_id)


@require_POST
def remove(request: Request, project_id: int, attribute_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    attribute = get_object_or_404(corpus.attributes, pk=attribute_id)
    attributes.remove(corpus, request.user, attribute, **cleaned(VersionForm(request.POST)))
    messages.success(request, _("Removed “%s”. Restoring it brings its tags back.") % attribute.name)
    return redirect("annotation:attributes", project_id)


@require_POST
def restore(request: Request, project_id: int, attribute_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    attributes.restore(corpus, request.user, get_object_or_404(corpus.attributes, pk=attribute_id))
    return redirect("annotation:attributes", project_id)
