"""Searches, filters and sorts the table in the database."""

import re
from collections.abc import Mapping
from decimal import Decimal

from django.db.models import Case, F, FloatField, Q, TextField, When
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.models import BY_MODEL, DECIDED, HAS_ROW, AdQuerySet, Attribute, Corpus, State
from annotation.selectors.schema import Schema, number_key, text_key
from labelwright.errors import LabelwrightError
from labelwright.values.formats import Format
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules
from labelwright.values.text import fold

SHOWN = {
    "": (gettext_lazy("All ads"), Q()),
    "person": (gettext_lazy("Tagged by a person"), Q(state__in=DECIDED)),
    "model": (gettext_lazy("Extracted by the model"), BY_MODEL),
    "none": (gettext_lazy("With no row yet"), ~HAS_ROW),
    "flagged": (State.FLAGGED.label, Q(state=State.FLAGGED)),
    "disputed": (State.DISPUTED.label, Q(state=State.DISPUTED)),
    "returned": (State.RETURNED.label, Q(state=State.RETURNED)),
    "skipped": (State.SKIPPED.label, Q(state=State.SKIPPED)),
    "empty": (State.EMPTY.label, Q(state=State.EMPTY)),
    "duplicate": (gettext_lazy("Duplicates"), Q(duplicate=True)),
}
_COMPARISONS = {"<": "lt", "<=": "lte", ">": "gt", ">=": "gte", "=": "exact", "": "exact"}
_MOST_WORDS = 20


def filter_name(attribute: Attribute) -> str:
    return f"a{attribute.pk}"


def matching(corpus: Corpus, schema: Schema, query: Mapping[str, str]) -> AdQuerySet:
    """`query` holds `q` (words, or "a phrase"), `show`, `sort`, and a filter for each attribute."""
    ads = corpus.ads.filter(SHOWN.get(query.get("show", ""), SHOWN[""])[1])
    for phrase, word in re.findall(r'"([^"]+)"|(\S+)', _clean(query.get("q", "")))[:_MOST_WORDS]:
        ads = ads.filter(folded_text__contains=fold(phrase or word))
    order = [F("number").asc()]
    for attribute in schema.attributes:
        name = filter_name(attribute)
        if wanted := _clean(query.get(name, "")):
            ads = _filtered(ads, attribute, wanted, schema)
        if query.get("sort") in (name, f"-{name}"):
            value = _number(attribute) if attribute.is_numeric else _text(attribute)
            order.insert(
                0, value.asc(nulls_last=True) if query["sort"] == name else value.desc(nulls_last=True)
            )
    if query.get("sort") == "unsure":
        order.insert(0, Case(When(BY_MODEL, "suggestion__confidence")).asc(nulls_last=True))
    return ads.order_by(*order)


def _filtered(ads: AdQuerySet, attribute: Attribute, wanted: str, schema: Schema) -> AdQuerySet:
    text, number = text_key(attribute), number_key(attribute)
    ads = ads.alias(**{text: _text(attribute), number: _number(attribute)})
    if wanted in ("*", "-"):
        return ads.filter(**{f"{text}__isnull": wanted == "-"})
    if answer := {"yes": "=yes", "no": "=no", _("yes"): "=yes", _("no"): "=no"}.get(wanted.lower()):
        return ads.filter(**{text: answer})
    if not attribute.is_numeric:
        return ads.filter(**{f"{text}__contains": fold(wanted)})
    rules = Rules(attribute.name, "number", unit=attribute.rules().unit)
    reader = Reader(rules, Format(schema.conventions.format_of("").usual_decimal))
    for lookup, bound in _bounds(wanted):
        if not isinstance(value := reader.read(bound).value, Decimal):
            message = _("%s: filter by a number, such as 3, >500 or 500..900.")
            raise LabelwrightError(message % attribute.name)
        ads = ads.filter(**{f"{number}__{lookup}": float(value)})
    return ads


def _bounds(wanted: str) -> list[tuple[str, str]]:
    if len(ends := re.split(r"\.\.|(?<=\d)\s*[-–]", wanted)) == 2:
        return [(lookup, end) for lookup, end in zip(("gte", "lte"), ends, strict=True) if end.strip()]
    bound = wanted.lstrip("<>=")
    return [(_COMPARISONS.get(wanted.removesuffix(bound), "exact"), bound)]


def _value(key: str) -> Case:
    of_person, of_model = (
        KeyTextTransform(key, "tagging__values"),
        KeyTextTransform(key, "suggestion__values"),
    )
    return Case(
        When(tagging__values__isnull=False, then=of_person), default=of_model, output_field=TextField()
    )


def _text(attribute: Attribute) -> Case:
    return _value(text_key(attribute))


def _number(attribute: Attribute) -> Cast:
    return Cast(_value(number_key(attribute)), FloatField())


def _clean(typed: str) -> str:
    return typed.replace("\0", "").strip()
