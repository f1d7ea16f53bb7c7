"""What the tagger's script is told of the queue and of the progress."""

from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotation.models import Attribute, Corpus, Pick
from annotation.selectors import reports, unchecked
from annotation.selectors.payloads import ad_payload, attributes_payload, quick_pass_payload
from annotation.selectors.schema import Schema
from annotation.services import jobs
from annotation.services.picks import IN_HAND, hand
from annotation.services.saving import REVIEW, SAVE
from labelwright.jobs import recovery
from labelwright.jobs.access import as_seen_by
from labelwright.jobs.models import Job
from labelwright.projects.models import Role

_TRAIL = 50


def news(corpus: Corpus, user: User, quick_pass: Attribute | None) -> dict[str, Any]:
    """The person's next ads, the attributes, and how far the work has come."""
    schema = Schema(corpus)
    if quick_pass:
        return _of_quick_pass(corpus, user, schema, quick_pass)
    picks = hand(corpus, user)
    job = jobs.latest(corpus, jobs.RETRAIN)
    training, model = _model_state(
        job and as_seen_by(corpus.project.role, job), any(p.suggestions is not None for p in picks)
    )
    return {
        "upcoming": [ad_payload(corpus, user, pick.ad, schema, pick, overrules=False) for pick in picks],
        "done": corpus.count_decided(),
        "goal": corpus.goal,
        "quality": reports.headline(corpus, schema),
        "sought": getattr(schema.current(corpus.sought_id or 0), "pk", None),
        "has_unchecked": corpus.project.role != Role.ANNOTATOR
        and unchecked.unchecked_ads(corpus, schema).exists(),
        "training": training,
        "model": model if any(pick.kind == Pick.Kind.FIRST for pick in picks) else "",
        **attributes_payload(schema),
    }


def _of_quick_pass(corpus: Corpus, user: User, schema: Schema, attribute: Attribute) -> dict[str, Any]:
    ads, tagged = unchecked.likeliest(corpus, schema, attribute, IN_HAND), corpus.count_decided()
    training, model = _model_state(jobs.latest(corpus, jobs.RETRAIN), suggests=True)
    return {
        "upcoming": [quick_pass_payload(corpus, user, ad, schema, attribute) for ad in ads],
        "done": tagged - unchecked.unchecked_ads(corpus, schema, attribute).count(),
        "goal": tagged,
        "quality": "",
        "training": training,
        "model": model,
        **attributes_payload(schema),
    }


def trail(corpus: Corpus, user: User) -> list[int]:
    """The ads that the person saved last, the oldest first."""
    saves = corpus.project.history.filter(
        user=user, subject="", kind__in=[SAVE.key, REVIEW.key], undone_at=None
    ).order_by("-id")
    return list(dict.fromkeys(saves.values_list("payload__ad", flat=True)[:_TRAIL]))[::-1]


def _model_state(job: Job | None, suggests: bool) -> tuple[bool, str]:
    """Whether new suggestions are on their way, and a phrase about it."""
    if job and job.is_active:
        if recovery.lane_has_worker(job.lane):
            return True, _("Learning…")
        return True, _("No worker is running, so the model is not learning.")
    if job and job.error:
        return False, _("The model could not learn: %s") % job.error
    return False, "" if suggests else _("Suggestions start after a few ads.")
