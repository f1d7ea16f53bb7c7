"""Measures how good the model is, and how far the people agree."""

from collections.abc import Sequence
from typing import Any

from annotation.engine.quality import agreement
from annotation.engine.quality import report as quality
from annotation.engine.quality.suspects import Suspect
from annotation.engine.rows.mentions import metadata_words
from annotation.engine.types import Example, StoredSpan
from annotation.models import DECIDED, Ad, Agreement, Corpus, Report
from annotation.selectors import reports
from annotation.selectors.examples import tagged_examples
from annotation.selectors.loading import Most, first_ads
from annotation.selectors.schema import Schema
from annotation.selectors.suspects import is_kept
from annotation.selectors.taggings import MOST_COMPARED, first_answers
from annotation.tasks.training import corpus_sample, own_model
from labelwright.files.ads.types import Span
from labelwright.jobs.running import Run

# A report costs about ten trainings.
_MEASURED = Most(1000, 1_000_000)
_MOST_SUSPECTS = 100
_LONGEST_WORDS = 60
_READ_FOR_WORDS, _MOST_WORDS, _SURE_OF_A_WORD = Most(2000, 1_500_000), 30, 0.5


def measure(run: Run) -> None:
    corpus = Corpus.of(run.project)
    tagged, schema = corpus.count_decided(), Schema(corpus)
    pairs = tagged_examples(corpus, schema, _MEASURED)
    examples = [example for _ad, example in pairs]
    details = quality.report(
        examples, corpus_sample(corpus), corpus.model_name, run.progress, schema.maker.readers
    )
    details["suspects"] = _as_stored(details["suspects"], [ad for ad, _example in pairs])
    details |= {"found": _words_found(run, corpus, schema, examples), "basis": reports.basis(corpus, schema)}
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
    corpus = Corpus.of(run.project)
    details = agreement.measure(first_answers(corpus, Schema(corpus), MOST_COMPARED), run.progress)
    with run.saving():
        Agreement.objects.update_or_create(
            corpus=corpus, defaults={"at_change": corpus.changes, "details": details}
        )


def _as_stored(suspects: Sequence[Suspect], ads: Sequence[Ad]) -> list[dict[str, Any]]:
    def stored(span: Span) -> StoredSpan:
        return [span.start, span.end, int(span.attribute), span.meta]

    return [
        {
            "ad": ads[each.example].pk,
            "start": each.span.start,
            "end": each.span.end,
            "tagged": list(map(stored, each.tagged)),
            "proposed": [stored(each.proposed)] if each.proposed else [],
            "confidence": each.confidence,
        }
        for each in suspects
        if not is_kept(ads[each.example], each.span.start, each.span.end)
    ][:_MOST_SUSPECTS]


def _words_found(run: Run, corpus: Corpus, schema: Schema, tagged: list[Example]) -> dict[str, Any]:
    """The commonest metadata words of the untagged ads that no tagged ad has."""
    rest = corpus.ads.exclude(state__in=DECIDED).filter(duplicate=False)
    ads = first_ads(rest.order_by("digest"), _READ_FOR_WORDS)
    guessed = []
    for ad, guess in zip(
        ads, own_model(run, corpus, tagged, hurried=True).predict(corpus, ads, schema), strict=True
    ):
        pairs = zip(guess.spans, guess.span_confidences, strict=True)
        guessed.append(
            Example(ad.text, [span for span, confidence in pairs if confidence >= _SURE_OF_A_WORD])
        )
    known = {(name, words) for name, own in metadata_words(tagged).items() for words, _times in own}
    return {
        name: [pair for pair in own if (name, pair[0]) not in known and len(pair[0]) <= _LONGEST_WORDS][
            :_MOST_WORDS
        ]
        for name, own in metadata_words(guessed).items()
    }
