"""What the model finds for a person to rule on: suspects, and metadata words."""

from itertools import groupby
from typing import Any

from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotation.forms import SuspectForm, UndoForm, WordForm
from annotation.models import Corpus, Report
from annotation.selectors import suspects as suspect_lists
from annotation.selectors import words as word_lists
from annotation.selectors.corpus import get_corpus
from annotation.selectors.schema import Schema
from annotation.services import amending, attributes, jobs
from labelwright.files.writers import WRITERS, Column
from labelwright.projects import history
from labelwright.values.types import ColumnType
from labelwright.web.downloads import file_download
from labelwright.web.forms import cleaned
from labelwright.web.requests import Request, go_back

_WORDS_SHOWN = 30


@require_GET
def suspects(request: Request, project_id: int) -> HttpResponse:
    return _suspects_page(request, get_corpus(request, project_id))


@require_POST
def settle(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    chosen = cleaned(SuspectForm(request.POST))
    amending.settle(corpus, request.user, chosen["ad"], chosen["start"], take=chosen["take"])
    return _suspects_page(request, corpus, chosen["place"] or 0) if request.htmx else go_back(request)


@require_GET
def words(request: Request, project_id: int) -> HttpResponse:
    return _words_page(request, get_corpus(request, project_id))


@require_POST
def rule_on_word(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    chosen = cleaned(WordForm(request.POST, corpus))
    attributes.rule_on_word(
        corpus, request.user, chosen["attribute"], chosen["words"], accept=chosen["accept"]
    )
    return _words_page(request, corpus, chosen["place"] or 0) if request.htmx else go_back(request)


@require_GET
def download_words(request: Request, project_id: int) -> FileResponse:
    corpus = get_corpus(request, project_id)
    found = word_lists.up_to_date(corpus, Schema(corpus))
    rows = [(each.attribute.name, each.words, each.times) for each in found if each.source != "model"]
    columns = [Column("attribute"), Column("words"), Column("count", ColumnType.INTEGER)]
    writer = WRITERS["safe-csv"]
    name = _("%s, metadata words") % corpus.project.name
    return file_download(
        name, writer.extension, writer.media_type, lambda out: writer.write(out, columns, rows)
    )


@require_POST
def undo(request: Request, project_id: int) -> HttpResponse:
    corpus = get_corpus(request, project_id)
    subject = cleaned(UndoForm(request.POST))["subject"]
    messages.success(
        request, _("Undone: %s") % history.undo_last(corpus.project, request.user, subject).words
    )
    return go_back(request)


def _suspects_page(request: Request, corpus: Corpus, place: int = 0) -> HttpResponse:
    schema = Schema(corpus)
    rows = [
        (
            each,
            *(
                span and {"attribute": schema.known[span[2]], "meta": span[3]}
                for span in (each.tagged, each.proposed)
            ),
        )
        for each in suspect_lists.standing(corpus, schema)
    ]
    return _page(request, corpus, "suspects", {"rows": rows, "place": min(place, len(rows) - 1)})


def _words_page(request: Request, corpus: Corpus, place: int = 0) -> HttpResponse:
    found = word_lists.as_measured(corpus, Schema(corpus))
    of_people = groupby((each for each in found if each.source != "model"), key=lambda each: each.attribute)
    of_model = sorted((each for each in found if each.source == "model"), key=lambda each: -each.times)
    context = {
        "known": [(attribute, list(own)) for attribute, own in of_people],
        "found": of_model[:_WORDS_SHOWN],
        "place": min(place, len(of_model) - 1),
    }
    return _page(request, corpus, "words", context)


def _page(request: Request, corpus: Corpus, name: str, context: dict[str, Any]) -> HttpResponse:
    """`place` in the context is the row to go on from."""
    measured_at = Report.objects.filter(corpus=corpus).values_list("at_change", flat=True).first()
    context |= {
        "project": corpus.project,
        "job": jobs.latest(corpus, jobs.MEASURE),
        "is_measured": measured_at is not None,
        "has_changed": measured_at not in (None, corpus.changes),
    }
    return render(request, f"annotation/{name}.html" + ("#findings" if request.htmx else ""), context)
