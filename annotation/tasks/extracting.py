"""Gives a row to every ad that no person has decided."""

from django.utils.translation import gettext as _

from annotation.models import DECIDED, Ad, Corpus, State, Suggestion
from annotation.selectors.examples import tagged_examples
from annotation.selectors.schema import Schema
from annotation.services import ad_state
from annotation.tasks.training import (
    MOST_FOR_EXTRACTION,
    Model,
    learn_conventions,
    own_model,
    store,
    stored_model,
)
from labelwright import environment
from labelwright.errors import LabelwrightError
from labelwright.jobs.running import Run

_ADS_A_READ = 1000
# Few enough that a person's save never waits long for SQLite's one writer.
_ADS_A_LOCK = 200


def extract(run: Run) -> None:
    """Writes only suggestions, so that no run can touch what a person did, even during it."""
    corpus = Corpus.of(run.project)
    borrowed = corpus.borrowed_model is not None
    if not borrowed:
        examples = [example for _ad, example in tagged_examples(corpus, Schema(corpus), MOST_FOR_EXTRACTION)]
        if corpus.count_decided() > MOST_FOR_EXTRACTION:
            run.notice(_("The model learnt from the %d ads that were saved last.") % MOST_FOR_EXTRACTION)
        learn_conventions(run, corpus, examples, sizes=True)
        model = own_model(run, corpus, examples)
        with run.saving():
            store(corpus, model, trained_on=len(examples))
    with run.saving():
        run.arguments |= {"borrowed": borrowed, "at_change": corpus.changes}
        run.job.save(update_fields=["arguments"])
    lengths = [len(text) for text in corpus.ads.order_by("digest").values_list("text", flat=True)[:200]]
    characters = environment.whole_number("LABELWRIGHT_PART_CHARACTERS", 2_500_000)
    step = max(characters * len(lengths) // (sum(lengths) + 50 * len(lengths) + 1), 1)
    parts = [{"first": first, "last": first + step - 1} for first in range(1, corpus.last_number + 1, step)]
    run.split(_("Tagging ads, in parts"), parts or [{"first": 0, "last": 0}])


def extract_part(run: Run) -> None:
    corpus = Corpus.of(run.project)
    model = stored_model(corpus, borrowed=run.arguments["borrowed"])
    if model is None:
        raise LabelwrightError(_("The project changed its model meanwhile. Extract again."))
    rest = corpus.ads.exclude(state__in=DECIDED).only("number", "text", "state")
    for ads in rest.in_chunks(_ADS_A_READ, run.arguments["first"], run.arguments["last"]):
        rows = _suggestions(model, ads, Schema(corpus))
        for start in range(0, len(rows), _ADS_A_LOCK):
            run.progress(_("Tagging ads"))
            with run.saving():
                Suggestion.objects.bulk_create(
                    rows[start : start + _ADS_A_LOCK],
                    update_conflicts=True,
                    unique_fields=["ad"],
                    update_fields=["spans", "confidence", "values"],
                )
        if seen := [ad.pk for ad in ads if ad.state != State.NEW]:
            with run.saving():
                ad_state.update_values(Ad.objects.with_spans().filter(pk__in=seen), Schema(corpus))


def finish(run: Run) -> None:
    with run.saving():
        Corpus.objects.filter(project=run.project).update(extracted_at_change=run.arguments["at_change"])


def _suggestions(model: Model, ads: list[Ad], schema: Schema) -> list[Suggestion]:
    return [
        Suggestion(ad=ad, spans=spans, confidence=confidence, values=schema.filter_values(ad.text, spans))
        for ad, (spans, confidence) in zip(ads, model.predict(ads, schema), strict=True)
    ]


def refilter(run: Run) -> None:
    """Brings what the table's filters compare in line with the attributes."""
    corpus = Corpus.of(run.project)
    everything = Ad.objects.filter(corpus=corpus).with_spans()
    for ads in everything.in_chunks(_ADS_A_LOCK, 1, corpus.last_number):
        run.progress(_("Reading rows"), ads[0].number, corpus.last_number)
        schema = Schema(corpus)
        suggestions = [
            Suggestion(ad=ad, spans=ad.model_spans(), confidence=ad.suggestion.confidence, values=values)
            for ad in ads
            if hasattr(ad, "suggestion")
            and (values := schema.filter_values(ad.text, ad.model_spans())) != ad.suggestion.values
        ]
        with run.saving():
            ad_state.update_values(ads, schema)
            Suggestion.objects.bulk_create(
                suggestions, update_conflicts=True, unique_fields=["ad"], update_fields=["values"]
            )
