"""Estimates the model's quality on tagged ads that it did not train on."""

from annotation.engine import quality
from annotation.examples import tagged_examples
from annotation.models import Corpus, Report
from annotation.schema import Schema
from annotation.tasks.training import corpus_sample
from labelwright.jobs.running import Run

# A report costs about ten trainings.
_MOST_ADS = 1000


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
