"""brat's standoff format: beside each text, a file with a line such as `T1⇥make 0 4⇥Ford` for each span."""

import re
from dataclasses import replace

from labelwright.files.ads.objects import misplaced
from labelwright.files.ads.offsets import from_utf16
from labelwright.files.ads.types import Ad, Span
from labelwright.translation import gettext as _

_SPAN = re.compile(r"T\S*\s+(\S+) ([0-9]{1,9} [0-9]{1,9}(?:;[0-9]{1,9} [0-9]{1,9})*)(?:\s(.*))?")


def with_annotations(ad: Ad, annotations: str) -> Ad:
    """Relations, events and notes are not spans. brat makes an empty file for each untouched text."""
    mentions: list[tuple[list[Span], str | None]] = []
    fault = ""
    for line in re.split(r"[\r\n]+", annotations):
        if found := _SPAN.fullmatch(line):
            pieces = (piece.split() for piece in found[2].split(";"))
            mentions.append(([Span.labelled(int(a), int(b), found[1]) for a, b in pieces], found[3]))
        elif re.match(r"T\d", line):
            fault = _("%s is not a span, which has a start, an end and a label.") % line[:80]
    spans = []
    for given, claimed in mentions:
        # Tools that write this format count in several ways. The span's own text shows which.
        readings = [given]
        if claimed and misplaced(claimed, _words(ad.text, given)):
            readings += [_from_line_feeds(ad.text, given), from_utf16(ad.text, given)]
            fitting = [each for each in readings if not misplaced(claimed, _words(ad.text, each))]
            fault = fault if fitting else misplaced(claimed, _words(ad.text, given))
            readings = fitting or readings
        spans += readings[0]
    return replace(ad, spans=tuple(spans), tagged=bool(spans), fault=fault)


def _words(text: str, spans: list[Span]) -> str:
    return " ".join(text[span.start : span.end] for span in spans)


def _from_line_feeds(text: str, spans: list[Span]) -> list[Span]:
    """For offsets that were counted before each line end became two characters."""
    plain = text.replace("\r\n", "\n")
    return [
        span._replace(
            start=span.start + plain.count("\n", 0, span.start), end=span.end + plain.count("\n", 0, span.end)
        )
        for span in spans
    ]
