"""A rule, put into words."""

from collections.abc import Sequence

from extraction.engine.layouts.slots import Slot
from extraction.engine.reshaping import rules
from extraction.engine.reshaping.rules import Part, Rule
from labelwright.translation import gettext as _


def describe(rule: Rule, slots: Sequence[Slot]) -> str:
    if len(rule) == 1 and rule[0].kind == "text":
        return _("always “%s”") % rule[0].text
    return " + ".join(_part(part, slots) for part in rule)


def _part(part: Part, slots: Sequence[Slot]) -> str:
    if part.slot is None:
        return {"site": _("the site's name"), "file": _("the file's name")}.get(part.kind, f"“{part.text}”")
    slot = slots[part.slot]
    values = {
        "field": slot.name or next(iter(slot.samples), "")[:30],
        "mark": part.text,
        "place": part.place + 1,
        "count": part.count,
        "words": ", ".join(f"“{word}” → {value}" for word, value in part.words),
    }
    text = _wording(part) % values
    cases = {
        "title": _("%s, with capitals"),
        "lower": _("%s, in lower case"),
        "upper": _("%s, in upper case"),
    }
    return cases[part.case] % text if part.case else text


def _wording(part: Part) -> str:
    if part.kind == "words":
        return _("the words of “%(field)s”: %(words)s")
    if part.kind in ("number", "measure"):
        return _("number %(place)d of %(count)d in “%(field)s”")
    if part.kind == "field":
        return "“%(field)s”"
    if part.count:
        return _("piece %(place)d of %(count)d of “%(field)s”, split at “%(mark)s”")
    return {
        rules.BEFORE_FIRST: _("“%(field)s” before its first “%(mark)s”"),
        rules.AFTER_FIRST: _("“%(field)s” after its first “%(mark)s”"),
        rules.BEFORE_LAST: _("“%(field)s” before its last “%(mark)s”"),
        rules.AFTER_LAST: _("“%(field)s” after its last “%(mark)s”"),
    }[part.place]
