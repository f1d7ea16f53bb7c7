"""Measures how good the model is, and how far the people agree."""

from collections import defaultdict

from annotation.engine.quality import agreement
from annotation.engine.quality import report as quality
from annotation.models import Agreement, Corpus, Report
from annotation.selectors.examples import tagged_examples
from annotation.selectors.schema import Schema
from annotation.selectors.taggings import independent_taggings
from annotation.tasks.training import corpus_sample
from labelwright.files.ads.types import Span
from labelwright.jobs.running import Run

# A report costs about ten trainings.
_MOST_ADS = 1000
_MOST_COMPARED = 300


def measure(run: Run) -> None:
    corpus = Corpus.of(run.project)
    tagged = corpus.count_decided()
    pairs = tagged_examples(corpus, Schema(corpus), _MOST_ADS)
    examples = [example for _ad, example in pairs]
    details = quality.report(examples, corpus_sample(corpus), corpus.model_name, run.progress)
    for suspect in details["suspects"]:
        ad, _example = pairs[suspect.pop("example")]
        suspect |= {"ad": ad.pk, "number": ad.number, "revision": ad.revision}
    curve = [point["value"] for point in details["curve"]]
    fields = {
        "at_change": corpus.changes,
        "tagged": tagged,
        "f1": details["estimate"]["f1"]["value"],
        "rising": len(curve) > 1 and curve[-1] - curve[-2] >= Report.WORTHWHILE_GAIN,
        "details": details,
    }
    with run.saving():
        Report.objects.update_or_create(corpus=corpus, defaults=fields)


def compare(run: Run) -> None:
    """Measures agreement on the ads with several independent opinions, those saved last first."""
    corpus = Corpus.of(run.project)
    schema = Schema(corpus)
    spans: dict[str, dict[str, list[Span]]] = defaultdict(dict)
    for ad, taggings in independent_taggings(corpus, _MOST_COMPARED):
        spans[ad.text] |= {str(each.person_id): schema.engine_spans(each.own_spans) for each in taggings}
    details = agreement.measure(spans, run.progress)
    with run.saving():
        Agreement.objects.update_or_create(
            corpus=corpus, defaults={"at_change": corpus.changes, "details": details}
        )
