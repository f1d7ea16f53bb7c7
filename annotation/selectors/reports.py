"""Turns a quality report into what its page says and draws."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from annotation.engine.rows.mentions import metadata_words
from annotation.models import Corpus, Report
from annotation.selectors.examples import tagged_examples
from annotation.selectors.schema import Schema
from labelwright.web.templatetags.components import score

# Beyond this width, the interval says too little to stop on.
_TOO_WIDE = 0.2
# On fewer scored ads, a flat curve is as likely to be chance.
_FEWEST_TO_STOP_ON = 20
_MOST_ADS_FOR_WORDS = 5000
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 500, 14, 190


@dataclass(frozen=True)
class Verdict:
    answer: str
    reason: str


def verdict(report: Report) -> Verdict:
    curve, f1 = report.details["curve"], report.details["estimate"]["f1"]
    if len(curve) < 2 or f1["high"] - f1["low"] > _TOO_WIDE:
        return Verdict(_("Not yet"), _("Too few ads are tagged to tell how good the model is."))
    half, whole = curve[-2:]
    step = _("Going from %(half)d to %(whole)d tagged ads took F1 from %(before)s to %(after)s.") % {
        "half": half["tagged"],
        "whole": whole["tagged"],
        "before": score(half["value"]),
        "after": score(whole["value"]),
    }
    if report.rising:
        advice = _("Doubling them again usually gains less than that. Stop if this is good enough for you.")
        return Verdict(_("The model is still improving"), f"{step} {advice}")
    if (scored := report.details["estimate"]["ads"]) < _FEWEST_TO_STOP_ON:
        advice = _("That rests on only %d ads. You can extract now, and tag more if the rows fall short.")
        return Verdict(_("Too early to tell"), f"{step} {advice % scored}")
    advice = _("More ads will add little. Correcting the mistakes below may add more.")
    return Verdict(_("Yes: the curve has levelled off"), f"{step} {advice}")


def chart(report: Report) -> dict[str, Any]:
    """Whole-number coordinates for the learning curve's SVG."""
    curve = report.details["curve"]
    floor = min(int(10 * min(point["low"] for point in curve)), 8)

    def y(share: float) -> int:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (10 * share - floor) / (10 - floor))

    points = [
        point
        | {
            "x": round(_LEFT + (_RIGHT - _LEFT) * point["tagged"] / curve[-1]["tagged"]),
            "y": y(point["value"]),
        }
        for point in curve
    ]
    edge = [(p["x"], y(p["high"])) for p in points] + [(p["x"], y(p["low"])) for p in reversed(points)]
    return {
        "points": points,
        "band": " ".join(f"{across},{down}" for across, down in edge),
        "ticks": [(tenth / 10, y(tenth / 10)) for tenth in range(10, floor - 1, -1 if floor > 4 else -2)],
    }


def findings(report: Report, corpus: Corpus, schema: Schema) -> dict[str, Any]:
    """The report's lists under today's names, without the doubts about ads that were saved again since."""
    details = report.details
    revisions = dict(
        corpus.ads.filter(pk__in=[s["ad"] for s in details["suspects"]]).values_list("pk", "revision")
    )

    def named(item: dict[str, Any]) -> dict[str, Any]:
        return item | {side: _label(item[side], schema) for side in ("tagged", "predicted")}

    scores = [each | {"attribute": schema.known[int(each["name"])]} for each in details["attributes"]]
    return {
        "scores": sorted(
            (each for each in scores if each["attribute"].active), key=lambda each: each["f1"] or 0
        ),
        "words": [
            (each, found) for each in schema.attributes if (found := details["metadata"].get(str(each.pk)))
        ],
        "confusions": [named(each) for each in details["confusions"][:10]],
        "suspects": [
            named(each) for each in details["suspects"] if revisions.get(each["ad"]) == each["revision"]
        ],
    }


def learnt_words(corpus: Corpus, schema: Schema) -> list[tuple[Any, list[tuple[str, int]]]]:
    """Each attribute that has metadata, with its words and their counts."""
    words = metadata_words([example for _ad, example in tagged_examples(corpus, schema, _MOST_ADS_FOR_WORDS)])
    return [(each, words[str(each.pk)]) for each in schema.attributes if str(each.pk) in words]


def _label(label: str | None, schema: Schema) -> dict[str, Any]:
    if label is None:
        return {}
    pk, _colon, role = label.partition(":")
    return {"attribute": schema.current(int(pk)) or schema.known[int(pk)], "meta": bool(role)}
