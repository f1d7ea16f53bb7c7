"""Turns a quality report into what its page says and draws."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from annotation.engine.quality import outlook
from annotation.engine.types import RANDOM_EVERY
from annotation.models import Corpus, Report
from annotation.selectors.schema import Schema
from labelwright.web.templatetags.components import score

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 500, 14, 190


@dataclass(frozen=True)
class Verdict:
    answer: str
    reason: str


def basis(corpus: Corpus, schema: Schema) -> list[Any]:
    """What a report no longer holds without: the model, what the attributes are, and the files."""
    retired = [
        [pk, getattr(schema.current(pk), "pk", None)] for pk, each in schema.known.items() if not each.active
    ]
    return [corpus.model_name, retired, sorted(corpus.file_ids)]


def still_holds(measured_on: list[Any] | None, corpus: Corpus, schema: Schema) -> bool:
    """More files, like more tags, only add to what was measured."""
    *now, files = basis(corpus, schema)
    return measured_on is not None and measured_on[:-1] == now and set(measured_on[-1]) <= set(files)


def ads_to_tell(estimate: dict[str, Any], tagged: int) -> int:
    """Of the ads still to come from the queue, one in three is drawn at random and so is scored."""
    scored, f1 = estimate["ads"], estimate["f1"]
    more = outlook.ads_to_tell(scored, scored, outlook.FEWEST_SCORED, f1["high"] - f1["low"])
    return more * RANDOM_EVERY if estimate["unbiased"] and scored < tagged else more


def headline(corpus: Corpus, schema: Schema) -> str:
    """For the tagger's page."""
    found = Report.objects.filter(corpus=corpus).values_list(
        "details__estimate", "details__basis", "rising", "tagged"
    )
    estimate, measured_on, rising, tagged = found.first() or (None, None, False, 0)
    if not estimate or not still_holds(measured_on, corpus, schema):
        return ""
    more = ads_to_tell(estimate, tagged)
    figures = {"f1": score(estimate["f1"]["value"]), "ads": estimate["ads"], "more": more}
    if more:
        return _("F1 %(f1)s on only %(ads)d unseen ads; about %(more)d more will tell") % figures
    return _("F1 %(f1)s on %(ads)d unseen ads") % figures + " ↗" * rising


def verdict(report: Report) -> Verdict:
    curve, estimate = report.details["curve"], report.details["estimate"]
    more = _("About %d more tagged ads will tell.") % max(ads_to_tell(estimate, report.tagged), 1)
    if len(curve) < 2 or estimate["f1"]["high"] - estimate["f1"]["low"] > outlook.WIDEST:
        return Verdict(_("Not yet"), f"{_('Too few ads are tagged to tell how good the model is.')} {more}")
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
    if (scored := estimate["ads"]) < outlook.FEWEST_SCORED:
        advice = _("That rests on only %d ads. You can extract now, and tag more if the rows fall short.")
        return Verdict(_("Too early to tell"), f"{step} {advice % scored} {more}")
    advice = _("More ads will add little. Mending the suspects may add more.")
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


def findings(report: Report, schema: Schema) -> dict[str, Any]:
    """The report's lists under today's names."""
    details = report.details

    def named(item: dict[str, Any]) -> dict[str, Any]:
        return item | {side: _label(item[side], schema) for side in ("tagged", "predicted")}

    scores = [each | {"attribute": schema.known[int(each["name"])]} for each in details["attributes"]]
    return {
        "scores": sorted(
            (each for each in scores if each["attribute"].active), key=lambda each: each["f1"] or 0
        ),
        "confusions": [named(each) for each in details["confusions"][:10]],
    }


def _label(label: str | None, schema: Schema) -> dict[str, Any]:
    if label is None:
        return {}
    pk, _colon, role = label.partition(":")
    return {"attribute": schema.current(int(pk)) or schema.known[int(pk)], "meta": bool(role)}
