"""What the tagger's script is told, as JSON."""

from typing import Any

from django.contrib.auth.models import User

from annotation.engine.types import with_suggestions
from annotation.models import Ad, Attribute, Corpus, Pick, State
from annotation.selectors.ads import find_ad
from annotation.selectors.excerpts import field_lines
from annotation.selectors.schema import Schema, shown
from annotation.selectors.taggings import is_blind, live_taggings, state_of, view_of
from labelwright.files.ads.types import flattened
from labelwright.learning.tokens import tokenize
from labelwright.projects.models import Role

_SPAN_KEYS = ("start", "end", "attribute", "meta", "confidence")
_LONGEST_FIELDS = 300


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
    taggings = live_taggings(corpus, ad)
    seen, revision = view_of(ad, taggings, user, overrules=overrules)
    blind = not overrules and is_blind(taggings, user)
    # The queue has the suggestions of the newest model. Everywhere else an ad has the tags of its row.
    offered = pick.suggestions if pick and not overrules else None
    if blind:
        spans = schema.visible(with_suggestions(seen.own_spans, seen.suggestions or []) if seen else [])
    else:
        spans = schema.visible(schema.spans_of(ad, seen, offered))
    state = ad.state if overrules else state_of(seen, taggings) if seen else State.NEW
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
        "amendments": 0 if blind else ad.last_amendment,
        "unchecked": [each.name for each in schema.unchecked_in(seen)],
        "fields": " · ".join(_fields_shown(corpus, ad))[:_LONGEST_FIELDS],
    }


def quick_pass_payload(
    corpus: Corpus, user: User, ad: Ad, schema: Schema, attribute: Attribute
) -> dict[str, Any]:
    """With suggestions for this attribute alone. Saving it leaves the other unchecked ones unchecked."""
    payload = ad_payload(corpus, user, ad, schema, None, overrules=True)
    others = [each for each in schema.attributes if each.name in payload["unchecked"] and each != attribute]
    hidden = {each.pk for each in others}
    spans = [span for span in payload["spans"] if "confidence" not in span or span["attribute"] not in hidden]
    return payload | {
        "spans": spans,
        "row": row_payload(ad.text, [list(span.values()) for span in spans], schema),
        "unchecked": [],
        "checked": [each.pk for each in schema.attributes if each not in others],
    }


def one_ad(corpus: Corpus, user: User, ad_id: int, *, overrules: bool | None = None) -> dict[str, Any]:
    """Unless told, an analyst sees the tags that count, except of an ad that is in their own queue."""
    ad = find_ad(corpus, ad_id)
    pick = getattr(ad, "pick", None)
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


def _fields_shown(corpus: Corpus, ad: Ad) -> list[str]:
    own_id, fields = ad.id_and_fields(corpus.file_ids)
    if corpus.project.role == Role.ANNOTATOR:
        own_id = own_id if "id" in corpus.annotator_fields else None
        fields = {name: value for name, value in flattened(fields).items() if name in corpus.annotator_fields}
    return field_lines(own_id, fields)
