"""Ads as JSON or JSONL: plain objects, plain strings, or the exports of other tagging tools."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from labelwright.files.ads.json_shapes import Parts, read_span, take_apart
from labelwright.files.ads.offsets import OffsetGuesser
from labelwright.files.ads.source import TextSource
from labelwright.files.ads.types import Ad, Options, Span
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.json_items import JsonItem, json_items
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

_SAMPLE = 50


class JsonAds(TextSource):
    format = "json"

    def __init__(self, text: TextFile, options: Options) -> None:
        super().__init__(text, options)
        samples = defaultdict(list)
        for item in islice(self._values(), _SAMPLE):
            if isinstance(item, JsonItem) and isinstance(item.value, dict):
                for key, value in take_apart(item.value).content.items():
                    if isinstance(value, str):
                        samples[key].append(value)
        self.columns = list(samples)
        self.column = options.column or "text"
        if options.column and samples and options.column not in samples:
            message = _("No text is under “%(key)s”. The keys are %(keys)s.")
            raise UnreadableFile(message % {"key": options.column, "keys": ", ".join(samples)})
        if samples and not options.column:
            self.column = self._guess_column(samples)

    def _values(self) -> Iterator[JsonItem | Problem]:
        for item in json_items(self._text):
            if isinstance(item, JsonItem) and (wrapped := _wrapped_list(item.value)):
                yield from (JsonItem(item.line, value) for value in wrapped)
            else:
                yield item

    def _read(self) -> Iterator[Ad | Problem]:
        offsets = OffsetGuesser(self.options.offsets)
        for item in self._values():
            if isinstance(item, Problem):
                yield item
            elif isinstance(item.value, str):
                yield Ad(item.value, line=item.line)
            elif isinstance(item.value, dict):
                yield self._ad(take_apart(item.value), item.line, offsets)
            else:
                yield self._reject(item.line, _("An object with “%s” was expected.") % self.column)
            if offsets.doubt:
                self.doubts["offsets"] = offsets.doubt

    def _ad(self, parts: Parts, line: int, offsets: OffsetGuesser) -> Ad | Problem:
        fields = parts.content
        text = fields.pop(self.column, None)
        if not isinstance(text, str):
            return self._reject(line, _("There is no text under “%s”.") % self.column)
        if parts.warning:
            self.problems.add(line, parts.warning)
        spans, fault = _spans(parts.spans, text)
        if not parts.offsets_are_known:
            spans = list(offsets.in_code_points(text, spans))
        if isinstance(fields.get("id"), float) and fields["id"].is_integer():  # As data frames write it.
            fields["id"] = int(fields["id"])
        own_id = fields.pop("id") if type(fields.get("id")) in (str, int) else None
        return Ad(
            text, tuple(spans), parts.tagged, parts.predicted, fault or parts.fault, own_id, fields, line
        )


def _spans(given: list[Any], text: str) -> tuple[list[Span], str]:
    """The spans, and why they cannot be trusted, if so."""
    spans, fault = [], ""
    for each in given:
        if not (read := read_span(each)):
            shown = json.dumps(each, ensure_ascii=False)[:80]
            fault = _("%s is not a span, which has a start, an end and a label.") % shown
            continue
        spans += read
        claimed = each.get("text") if isinstance(each, dict) else None
        actual = text[read[0].start : read[0].end]
        if (
            isinstance(claimed, str)
            and claimed.replace("\\n", " ").split() != actual.replace("\\n", " ").split()
        ):
            message = _("By its offsets, the span “%(claimed)s” is “%(actual)s”.")
            fault = message % {"claimed": claimed[:40], "actual": actual[:40]}
    return spans, fault


def _wrapped_list(value: Any) -> list[Any]:
    """The ads of a document such as {"count": 2, "ads": [{…}, {…}]}."""
    if (
        not isinstance(value, dict)
        or "text" in value
        or ("data" in value and isinstance(value["data"], dict))
    ):
        return []
    lists = [each for each in value.values() if isinstance(each, list) and each]
    has_prose = any(isinstance(each, str) and " " in each for each in value.values())
    if len(lists) != 1 or has_prose or read_span(lists[0][0]):
        return []
    return lists[0] if all(isinstance(each, dict) for each in lists[0]) else []
