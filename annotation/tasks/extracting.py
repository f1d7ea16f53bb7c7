"""Gives a row to every ad that no person has decided, and fills in what nobody looked for in the others."""

from typing import Any

from django.db.models import Q
from django.db.models.functions import Length
from django.utils.translation import gettext as _

from annotation.models import DECIDED, RELATION, AdQuerySet, Corpus, Suggestion
from annotation.relation import AdRelation
from annotation.selectors.examples import newest_tagged, training_examples
from annotation.selectors.schema import Schema, stored_spans
from annotation.tasks import drift
from annotation.tasks.training import (
    MOST_FOR_EXTRACTION,
    learn_conventions,
    own_model,
    store,
    stored_model,
)
from labelwright import environment
from labelwright.errors import LabelwrightError
from labelwright.jobs.running import Run
from labelwright.projects.inserting import as_json, insert
from labelwright.relations import changes
from labelwright.relations.table import prepare

_ADS_A_READ = 5000
# Few enough that a person's save never waits long for SQLite's one writer.
_ADS_A_LOCK = 1000
_COLUMNS = ("ad_id", "spans", "confidence")


def extract(run: Run) -> None:
    """Writes only suggestions, so that no run can touch what a person did, even during it."""
    corpus = Corpus.of(run.project)
    borrowed = corpus.borrowed_model is not None
    if not borrowed:
        examples = training_examples(corpus, Schema(corpus), MOST_FOR_EXTRACTION)
        if corpus.count_decided() > (learnt := len(newest_tagged(corpus, MOST_FOR_EXTRACTION))):
            run.notice(_("The model learnt from the %d ads that were saved last.") % learnt)
        learn_conventions(run, corpus, examples, sizes=True)
        model = own_model(run, corpus, examples)
        with run.saving():
            store(corpus, model, trained_on=len(examples))
    with run.saving():
        run.arguments |= {"borrowed": borrowed, "at_change": corpus.changes}
        run.job.save(update_fields=["arguments"])
    step = _ads_a_part(corpus)
    parts = [{"first": first, "last": first + step - 1} for first in range(1, corpus.last_number + 1, step)]
    run.split(_("Tagging ads, in parts"), parts or [{"first": 0, "last": 0}])


def extract_new(run: Run) -> None:
    """It trains nothing, and leaves every other row as it is."""
    corpus = Corpus.of(run.project)
    with run.saving():
        run.arguments |= {"borrowed": corpus.borrowed_model is not None}
        run.job.save(update_fields=["arguments"])
    new = _open_ads(corpus, only_new=True).filter(number__gte=run.arguments["from"])
    numbers, step = list(new.order_by("number").values_list("number", flat=True)), _ads_a_part(corpus)
    runs = [numbers[start : start + step] for start in range(0, len(numbers), step)] or [[0]]
    run.split(_("Tagging ads, in parts"), [{"first": each[0], "last": each[-1]} for each in runs])


def _ads_a_part(corpus: Corpus) -> int:
    lengths = list(corpus.ads.order_by("digest").values_list(Length("text"), flat=True)[:200])
    characters = environment.whole_number("LABELWRIGHT_PART_CHARACTERS", 2_500_000)
    return max(characters * len(lengths) // (sum(lengths) + 50 * len(lengths) + 1), 1)


def _open_ads(corpus: Corpus, *, only_new: bool) -> AdQuerySet:
    ads = corpus.ads.filter(
        ~Q(state__in=DECIDED) | Q(tagging__checklist__in=Schema(corpus).open_checklists())
    )
    return ads.filter(suggestion=None) if only_new else ads


def extract_part(run: Run) -> None:
    corpus = Corpus.of(run.project)
    model = stored_model(corpus, borrowed=run.arguments["borrowed"])
    if model is None:
        raise LabelwrightError(_("The project changed its model meanwhile. Extract again."))
    rest, schema = _open_ads(corpus, only_new="from" in run.arguments), Schema(corpus)
    for numbers in rest.ranges(_ADS_A_READ, run.arguments["first"], run.arguments["last"]):
        listed = rest.filter(number__range=numbers).order_by("number")
        ads: list[Any] = list(
            listed.values_list("pk", "number", "first_number", "text", "extras", named=True)
        )
        rows = [
            (ad.pk, as_json(stored_spans(guess)), guess.confidence)
            for ad, guess in zip(ads, model.predict(corpus, ads, schema), strict=True)
        ]
        for start in range(0, len(rows), _ADS_A_LOCK):
            run.progress(_("Tagging ads"))
            own = ads[start : start + _ADS_A_LOCK]
            with run.saving():
                insert(Suggestion, _COLUMNS, rows[start : start + _ADS_A_LOCK], replace=True)
                changes.mark_range(run.project, RELATION, own[0].number, own[-1].number)
                changes.mark(run.project, RELATION, [ad.first_number for ad in own if ad.first_number])


def finish(run: Run) -> None:
    with run.saving():
        Corpus.objects.filter(project=run.project).update(extracted_at_change=run.arguments["at_change"])
    prepare(AdRelation(Corpus.of(run.project)), run.user)


def finish_new(run: Run) -> None:
    corpus = Corpus.of(run.project)
    drift.tell(run, corpus)
    prepare(AdRelation(corpus), run.user)
