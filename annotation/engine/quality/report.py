"""Answers "can I stop tagging?" with a report that JSON can hold, but for its suspects.

Figures count tokens of letters or digits. A token is right if its attribute and its role both are.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from annotation.engine.quality import outlook
from annotation.engine.quality.cross_validation import Comparison, cross_validate, label_of
from annotation.engine.quality.suspects import suspects
from annotation.engine.rows.maker import AttributeReader
from annotation.engine.rows.mentions import metadata_words
from annotation.engine.text.corpus import Corpus
from annotation.engine.types import DEFAULT_MODEL, MIN_ADS, CannotTrain, Example
from labelwright.learning import metrics
from labelwright.progress import Progress, silent
from labelwright.translation import gettext as _

FORMAT = 2
_CURVE_POINTS = 5
_LISTED = 20
_COUNTED = ("right", "true", "predicted", "spans")
_RESAMPLES = 1000


def report(
    examples: Sequence[Example],
    corpus: Corpus,
    model_name: str = DEFAULT_MODEL,
    progress: Progress = silent,
    readers: Mapping[str, AttributeReader] | None = None,
) -> dict[str, Any]:
    """`examples` come in the order in which they were tagged. Costs about ten trainings."""
    if len(examples) < MIN_ADS or not any(example.spans for example in examples):
        raise CannotTrain(_("Tag at least %(count)s ads to see how good the model is.") % {"count": MIN_ADS})
    unbiased = sum(example.random for example in examples) >= MIN_ADS
    sizes = sorted({size for n in range(_CURVE_POINTS) if (size := len(examples) >> n) >= MIN_ADS})
    curve = []
    for done, size in enumerate(sizes):
        holding = _holding(progress, done, len(sizes))
        compared = cross_validate(examples, corpus, model_name, size, holding, readers)
        figures = estimate([c for c in compared if c.example.random or not unbiased])
        curve.append({"tagged": size, **figures["f1"]})
    confusion = Counter[tuple[str | None, str | None]]()
    for comparison in compared:
        confusion.update(comparison.confusion)
    return {
        "format": FORMAT,
        "model": model_name,
        "tagged": len(examples),
        "estimate": {"unbiased": unbiased, **figures},
        "curve": curve,
        "attributes": attribute_scores(compared),
        "confusions": _confusions(compared, confusion),
        "suspects": suspects(compared),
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


def attribute_scores(compared: list[Comparison]) -> list[dict[str, Any]]:
    """Over all the ads that were checked for each, since the random ones hold too few of a rare attribute."""
    tallies = [_by_attribute(comparison) for comparison in compared]
    found = []
    for name in sorted({span.attribute for each in compared for span in each.example.spans}):
        checked = [place for place, each in enumerate(compared) if name not in each.example.unchecked]
        if not checked:
            continue
        counts = np.array([[tallies[place][name, kind] for kind in _COUNTED] for place in checked], float)
        right, true, predicted, spans = counts.sum(axis=0).tolist()
        score, holding = metrics.LabelScore(right, true, predicted), int((counts[:, -1] > 0).sum())
        draws = np.random.default_rng(0).standard_exponential((_RESAMPLES, len(checked))) @ counts
        low, high = np.quantile(2 * draws[:, 0] / (draws[:, 1] + draws[:, 2]).clip(1e-9), [0.025, 0.975])
        found.append(
            {
                "name": name,
                "precision": score.precision,
                "recall": score.recall,
                "f1": score.f1,
                "spans": int(spans),
                "ads": holding,
                "checked": len(checked),
                "ads_to_tell": outlook.ads_to_tell(len(checked), holding, outlook.FEWEST_HOLDING, high - low),
                "gain": outlook.gain(score.f1, len(checked)),
            }
        )
    return found


def _by_attribute(comparison: Comparison) -> Counter[tuple[str, str]]:
    counts = Counter((span.attribute, "spans") for span in comparison.example.spans)
    counts.update((truth.attribute, "true") for _, truth, _ in comparison.tokens if truth)
    counts.update((guess.attribute, "predicted") for _, _, guess in comparison.tokens if guess)
    counts.update(
        (t.attribute, "right") for _, t, guess in comparison.tokens if t and t.label == label_of(guess)
    )
    return counts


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
