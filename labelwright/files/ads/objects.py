"""Makes ads of objects that have been taken apart, be they items of JSON or rows of a table."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from labelwright.files.ads.documents import take_out, text_of
from labelwright.files.ads.json_shapes import Parts, read_span
from labelwright.files.ads.offsets import OffsetGuesser
from labelwright.files.ads.source import AdSource
from labelwright.files.ads.types import UNCHECKED, Ad, Span
from labelwright.files.ads.versions import Answers, agreed
from labelwright.files.errors import Problem
from labelwright.translation import gettext as _


class Item(NamedTuple):
    line: int
    parts: Parts


def ads_of(source: AdSource, items: Iterable[Item | Problem], sample: list[Item]) -> Iterator[Ad | Problem]:
    """`sample` holds the first items, whose offsets may settle those of the ones before them."""
    offsets = OffsetGuesser(source.options.offsets)
    for early in sample:
        _ad(early, source.column, offsets)
    offsets = OffsetGuesser(source.options.offsets, offsets.lead_of_utf16)
    answers = Answers()
    annotations: list[Ad] = []
    for item in items:
        ad = item if isinstance(item, Problem) else _ad(item, source.column, offsets)
        if annotations and not _is_same_task(ad, annotations[0]):
            yield agreed(annotations)
            annotations = []
        if isinstance(item, Problem):
            yield item
        elif not isinstance(ad, Ad):
            yield source.problems.add(
                item.line, _("There is no text under “%s”.") % source.column, rejected=True
            )
        elif item.parts.yes_or_no:
            answers.add(ad, item.parts.yes_or_no)
        elif item.parts.is_annotation:
            annotations.append(ad)
        else:
            if item.parts.warning:
                source.problems.add(item.line, item.parts.warning)
            yield ad
        if isinstance(ad, Ad) and ad.spans:
            source.doubts.pop("offsets", None)
            if doubt := offsets.doubt:
                source.doubts["offsets"] = doubt
    if annotations:
        yield agreed(annotations)
    yield from answers.ads(source.problems)


def misplaced(claimed: str, actual: str) -> str:
    """What is wrong if a span's own text is not that at its offsets, spacing aside."""
    if claimed.replace("\\n", " ").split() == actual.replace("\\n", " ").split():
        return ""
    message = _("By its offsets, the span “%(claimed)s” is “%(actual)s”.")
    return message % {"claimed": claimed[:40], "actual": actual[:40]}


def _is_same_task(ad: Ad | Problem | None, other: Ad) -> bool:
    return isinstance(ad, Ad) and ad.id is not None and (ad.id, ad.text) == (other.id, other.text)


def _ad(item: Item, column: str, offsets: OffsetGuesser) -> Ad | None:
    line, parts = item
    value, fields = take_out(parts.content, column)
    if (text := text_of(column, value)) is None:
        return None
    spans, fault = _spans(parts.spans, text) if parts.spans else ([], "")
    if spans and not parts.offsets_are_known:
        spans = list(offsets.in_code_points(text, spans, line))
    if isinstance(fields.get("id"), float) and fields["id"].is_integer():  # As data frames write it.
        fields["id"] = int(fields["id"])
    own_id = fields.pop("id") if type(fields.get("id")) in (str, int) else None
    unchecked = (
        _take_unchecked(fields) if UNCHECKED in fields and (parts.tagged or fields[UNCHECKED] == []) else ()
    )
    return Ad(
        text,
        tuple(spans),
        parts.tagged,
        parts.predicted,
        fault or parts.fault,
        own_id,
        fields,
        line,
        unchecked,
    )


def _take_unchecked(fields: dict[str, Any]) -> tuple[str, ...]:
    """Anything but a list of names is a field of the user's. A data frame fills its gaps with null."""
    given = fields[UNCHECKED]
    if given is None or (isinstance(given, list) and all(isinstance(name, str) for name in given)):
        return tuple(dict.fromkeys(filter(None, map(str.strip, fields.pop(UNCHECKED) or ()))))
    return ()


def _spans(given: list[Any], text: str) -> tuple[list[Span], str]:
    """The spans, and why they cannot be trusted, if so."""
    spans, fault = [], ""
    for each in given:
        if not (read := read_span(each)):
            shown = json.dumps(each, ensure_ascii=False, default=str)[:80]
            fault = _("%s is not a span, which has a start, an end and a label.") % shown
            continue
        spans += read
        if isinstance(each, dict) and isinstance(each.get("text"), str):
            fault = misplaced(each["text"], text[read[0].start : read[0].end]) or fault
    return spans, fault
