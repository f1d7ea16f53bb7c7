"""What the tagger's script is told, as JSON."""

from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotation import jobs, queue, standing
from annotation.excerpts import field_lines
from annotation.models import Ad, Corpus, Pick, Report, State
from annotation.saving import SAVE, find_ad, overlap
from annotation.schema import Schema, shown
from labelwright.jobs import recovery
from labelwright.jobs.access import as_seen_by
from labelwright.jobs.models import Job
from labelwright.learning.tokens import tokenize
from labelwright.projects.models import Role
from labelwright.web.templatetags.components import score

_SPAN_KEYS = ("start", "end", "attribute", "meta", "confidence")
_TRAIL = 50
_LONGEST_FIELDS = 300


def news(corpus: Corpus, user: User) -> dict[str, Any]:
    """The person's next ads, the attributes, and how far the work has come."""
    schema = Schema(corpus)
    picks = queue.hand(corpus, user)
    report = Report.objects.filter(corpus=corpus).values("f1", "rising").first()
    quality = _("F1 %s on unseen ads") % score(report["f1"]) + " ↗" * report["rising"] if report else ""
    job = jobs.latest(corpus, jobs.RETRAIN)
    training, model = _model_state(
        job and as_seen_by(corpus.project.role, job), any(p.suggestions is not None for p in picks)
    )
    return {
        "upcoming": [ad_payload(corpus, user, pick.ad, schema, pick, overrules=False) for pick in picks],
        "done": corpus.count_decided(),
        "goal": corpus.goal,
        "quality": quality,
        "training": training,
        "model": model if any(pick.kind == Pick.Kind.FIRST for pick in picks) else "",
        **attributes_payload(schema),
    }


def attributes_payload(schema: Schema) -> dict[str, Any]:
    fields = ("id", "name", "colour", "key", "guideline")
    merged = {pk: schema.current(pk) for pk, attribute in schema.known.items() if attribute.merged_into_id}
    return {
        "attributes": [{field: getattr(each, field) for field in fields} for each in schema.attributes],
        "merged": {pk: into.pk for pk, into in merged.items() if into},
    }


def ad_payload(
    corpus: Corpus, user: User, ad: Ad, schema: Schema, pick: Pick | None, *, overrules: bool
) -> dict[str, Any]:
    """With `overrules`, the tags that count; without, the person's own, and nothing of a colleague's."""
    taggings = standing.live_taggings(corpus, ad)
    seen, revision = standing.view_of(ad, taggings, user, overrules=overrules)
    spans = schema.visible(seen.stored_spans()) if seen else []
    state = ad.state if overrules else seen.state if seen else State.NEW
    # A model that has learnt from a colleague's tags on this very ad would give them away.
    blind = not overrules and any(
        each.person_id != user.pk and each.state != State.SKIPPED for each in taggings
    )
    if state in (State.NEW, State.SKIPPED, State.FLAGGED) and not blind:
        offered = schema.visible(
            pick.suggestions if pick and pick.suggestions is not None else ad.model_spans()
        )
        spans = sorted(spans + [each for each in offered if not any(overlap(each, span) for span in spans)])
    return {
        "id": ad.pk,
        "number": ad.number,
        "text": ad.text,
        # An ad of nothing but marks or control characters has no token, yet the cursor needs a place.
        "tokens": [token[1:] for token in tokenize(ad.text)] or [(0, len(ad.text))],
        "spans": [dict(zip(_SPAN_KEYS, span, strict=False)) for span in spans],
        "row": row_payload(ad.text, spans, schema),
        "state": state,
        "blind": blind,
        "overrules": overrules,
        "note": seen.note if seen else "",
        "saved_by": seen.person.username if seen else "",
        "revision": revision,
        "fields": " · ".join(_fields_shown(corpus, ad))[:_LONGEST_FIELDS],
    }


def one_ad(corpus: Corpus, user: User, ad_id: int, *, overrules: bool | None = None) -> dict[str, Any]:
    """Unless told, an analyst sees the tags that count, except of an ad that is in their own queue."""
    ad = find_ad(corpus, ad_id)
    pick = corpus.picks.filter(ad=ad).first()
    if overrules is None:
        overrules = corpus.project.role != Role.ANNOTATOR and not (pick and pick.person_id == user.pk)
    return ad_payload(corpus, user, ad, Schema(corpus), pick, overrules=overrules)


def row_payload(text: str, spans: list[list[Any]], schema: Schema) -> list[dict[str, Any]]:
    return [
        {
            "name": of.name,
            "colour": of.colour,
            "value": shown(cell),
            "raw": cell.raw,
            "flag": cell.flag.reason if cell.flag else "",
        }
        for of, cell in schema.cells(text, spans)
        if cell
    ]


def trail(corpus: Corpus, user: User) -> list[int]:
    """The ads that the person saved last, the oldest first."""
    saves = corpus.project.history.filter(user=user, subject="", kind=SAVE, undone_at=None).order_by("-id")
    return list(dict.fromkeys(saves.values_list("payload__ad", flat=True)[:_TRAIL]))[::-1]


def _fields_shown(corpus: Corpus, ad: Ad) -> list[str]:
    own_id, fields = ad.id_and_fields()
    if corpus.project.role == Role.ANNOTATOR:
        own_id = own_id if "id" in corpus.annotator_fields else None
        fields = {name: value for name, value in fields.items() if name in corpus.annotator_fields}
    return field_lines(own_id, fields)


def _model_state(job: Job | None, suggests: bool) -> tuple[bool, str]:
    """Whether new suggestions are on their way, and a phrase about it."""
    if job and job.is_active:
        if recovery.lane_has_worker(job.lane):
            return True, _("Learning…")
        return True, _("No worker is running, so the model is not learning.")
    if job and job.error:
        return False, _("The model could not learn: %s") % job.error
    return False, "" if suggests else _("Suggestions start after a few ads.")
