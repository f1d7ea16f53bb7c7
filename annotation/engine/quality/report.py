"""Answers "can I stop tagging?" with a report that JSON can hold.

Figures count tokens of letters or digits. A token is right if its attribute and its role both are.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from annotation.engine.quality.cross_validation import Comparison, cross_validate, label_of
from annotation.engine.rows.mentions import metadata_words
from annotation.engine.text.corpus import Corpus
from annotation.engine.types import DEFAULT_MODEL, MIN_ADS, CannotTrain, Example
from labelwright.learning import metrics
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

FORMAT = 1
_CURVE_POINTS = 5
_LISTED = 20
_SURE = 0.8
_RESAMPLES = 1000


def report(
    examples: Sequence[Example], corpus: Corpus, model_name: str = DEFAULT_MODEL, progress: Progress = silent
) -> dict[str, Any]:
    """`examples` come in the order in which they were tagged. Costs about ten trainings."""
    if len(examples) < MIN_ADS or not any(example.spans for example in examples):
        raise CannotTrain(_("Tag at least %(count)s ads to see how good the model is.") % {"count": MIN_ADS})
    unbiased = sum(example.random for example in examples) >= MIN_ADS
    sizes = sorted({size for n in range(_CURVE_POINTS) if (size := len(examples) >> n) >= MIN_ADS})
    curve = []
    for done, size in enumerate(sizes):
        compared = cross_validate(examples, corpus, model_name, size, _holding(progress, done, len(sizes)))
        figures = estimate([c for c in compared if c.example.random or not unbiased])
        curve.append({"tagged": size, **figures["f1"]})
    confusion = sum((comparison.confusion for comparison in compared), Counter())
    return {
        "format": FORMAT,
        "model": model_name,
        "tagged": len(examples),
        "estimate": {"unbiased": unbiased, **figures},
        "curve": curve,
        "attributes": _attributes(compared),
        "confusions": _confusions(compared, confusion),
        "suspects": sorted(_suspects(compared), key=lambda suspect: -suspect["confidence"])[:_LISTED],
        "metadata": metadata_words(examples),
    }


def _holding(progress: Progress, done: int, total: int) -> Progress:
    """Each training's own steps show as one, and can still be cancelled."""
    place = done, total
    return lambda step, done=0, total=0: progress(_("Measuring quality"), *place)


def estimate(compared: list[Comparison]) -> dict[str, Any]:
    """A 95% interval from resampling whole ads, since the tokens of one ad err together."""
    tallies = np.array([_tally(comparison) for comparison in compared], float)
    draws = np.random.default_rng(0).standard_exponential((_RESAMPLES, len(compared)))
    right, tokens, doubled_hits, tags = (np.vstack([np.ones(len(compared)), draws]) @ tallies).T
    return {
        "ads": len(compared),
        "f1": _interval(doubled_hits / tags.clip(1e-9), len(compared)),
        "accuracy": _interval(right / tokens.clip(1e-9), len(compared)),
    }


def _tally(comparison: Comparison) -> tuple[float, ...]:
    confusion = comparison.confusion
    scores = metrics.label_scores(confusion).values()
    hits = sum(score.right for score in scores)
    return (
        hits + confusion[None, None],
        confusion.total(),
        2 * hits,
        sum(s.true + s.predicted for s in scores),
    )


def _interval(values: np.ndarray, ads: int) -> dict[str, float]:
    """Student's t, because resampling a few ads understates their spread."""
    from scipy.special import stdtrit

    value = float(values[0])
    reach = float(stdtrit(ads - 1, 0.975) * values[1:].std() * np.sqrt((ads + 1) / (ads - 1)))
    # Ads that are all right, or all wrong, have no spread at all, yet the next one may differ.
    reach = max(reach, 1 / (ads + 1))
    return {
        "value": round(value, 4),
        "low": round(max(value - reach, 0), 4),
        "high": round(min(value + reach, 1), 4),
    }


def _attributes(compared: list[Comparison]) -> list[dict[str, Any]]:
    """Over all tagged ads, since the random ones alone hold too few of a rare attribute."""
    right, true, predicted, spans, ads = (Counter[str]() for _ in range(5))
    for comparison in compared:
        spans.update(span.attribute for span in comparison.example.spans)
        ads.update({span.attribute for span in comparison.example.spans})
        true.update(truth.attribute for _, truth, _ in comparison.tokens if truth)
        predicted.update(guess.attribute for _, _, guess in comparison.tokens if guess)
        right.update(t.attribute for _, t, guess in comparison.tokens if t and t.label == label_of(guess))
    scores = {name: metrics.LabelScore(right[name], true[name], predicted[name]) for name in sorted(spans)}
    return [
        {
            "name": name,
            "precision": s.precision,
            "recall": s.recall,
            "f1": s.f1,
            "spans": spans[name],
            "ads": ads[name],
        }
        for name, s in scores.items()
    ]


def _confusions(compared: list[Comparison], confusion: metrics.Confusion) -> list[dict[str, Any]]:
    words: dict[tuple[str | None, str | None], Counter[str]] = defaultdict(Counter)
    for comparison in compared:
        for token, truth, guess in comparison.tokens:
            words[label_of(truth), label_of(guess)][token.text] += 1
    return [
        {
            "tagged": truth,
            "predicted": guess,
            "tokens": n,
            "words": [w for w, _ in words[truth, guess].most_common(3)],
        }
        for truth, guess, n in metrics.commonest_mistakes(confusion, _LISTED)
    ]


def _suspects(compared: list[Comparison]) -> Iterator[dict[str, Any]]:
    """For each ad, the surest span of the model's that the person tagged otherwise, or not at all."""
    for place, comparison in enumerate(compared):
        confidences = dict(
            zip(comparison.suggestion.spans, comparison.suggestion.span_confidences, strict=True)
        )
        disputes = [
            (confidences[guess], [token for token, _, _ in run], truth, guess)
            for (truth, guess), run in groupby(comparison.tokens, key=lambda item: item[1:])
            if guess and guess.label != label_of(truth) and confidences[guess] >= _SURE
        ]
        if disputes:
            confidence, tokens, truth, guess = max(disputes, key=lambda dispute: dispute[0])
            start, end = tokens[0].start, tokens[-1].end
            yield {
                "example": place,
                "start": start,
                "end": end,
                "words": comparison.example.text[start:end],
                "tagged": label_of(truth),
                "predicted": guess.label,
                "confidence": confidence,
            }
