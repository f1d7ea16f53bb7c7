"""Gives a row to every ad that no person has decided."""

from django.utils.translation import gettext as _

from annotation.examples import tagged_examples
from annotation.models import DECIDED, Corpus, Prediction, Tagging
from annotation.schema import Schema
from annotation.tasks.training import MOST_FOR_EXTRACTION, borrowed_model, own_model
from labelwright.jobs.running import Run

_ADS_A_WRITE = 1000
_ADS_A_LOCK = 200


def extract(run: Run) -> None:
    """Writes only predictions, so that no run can touch what a person did, even during it."""
    corpus = Corpus.of(run.project)
    model = borrowed_model(corpus)
    if not model:
        pairs = tagged_examples(corpus, Schema(corpus), MOST_FOR_EXTRACTION)
        if corpus.count_decided() > MOST_FOR_EXTRACTION:
            run.notice(_("The model learnt from the %d ads that were saved last.") % MOST_FOR_EXTRACTION)
        model = own_model(run, corpus, [example for _ad, example in pairs])
    rest = corpus.ads.exclude(state__in=DECIDED).only("number", "text")
    done, total = 0, rest.count()
    for ads in rest.in_batches(_ADS_A_WRITE):
        run.progress(_("Tagging ads"), done, total)
        schema = Schema(corpus)
        rows = [
            Prediction(ad=ad, spans=spans, confidence=confidence, values=schema.filter_values(ad.text, spans))
            for ad, (spans, confidence) in zip(ads, model.predict(ads), strict=True)
        ]
        with run.saving():
            Prediction.objects.bulk_create(
                rows,
                update_conflicts=True,
                unique_fields=["ad"],
                update_fields=["spans", "confidence", "values"],
            )
        done += len(ads)
    with run.saving():
        Corpus.objects.filter(pk=corpus.pk).update(extracted_at_change=corpus.changes)


def refilter(run: Run) -> None:
    """Brings what the table's filters compare in line with the attributes."""
    corpus = Corpus.of(run.project)
    for first in range(1, corpus.size + 1, _ADS_A_LOCK):
        run.progress(_("Reading rows"), first, corpus.size)
        with run.saving():
            corpus.lock()
            schema, taggings, predictions = Schema(corpus), [], []
            for ad in corpus.ads.with_spans().filter(number__range=(first, first + _ADS_A_LOCK - 1)):
                if ad.tagging:
                    taggings += _revalued(ad.tagging, schema.filter_values(ad.text, ad.person_spans()))
                if hasattr(ad, "prediction"):
                    predictions += _revalued(ad.prediction, schema.filter_values(ad.text, ad.model_spans()))
            Tagging.objects.bulk_update(taggings, ["values"])
            Prediction.objects.bulk_update(predictions, ["values"])


def _revalued(row: Tagging | Prediction, values: dict[str, str | float]) -> list:
    changed, row.values = row.values != values, values
    return [row] if changed else []
