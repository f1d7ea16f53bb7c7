"""doccano counts UTF-16 units in its pages and code points in scripts, and its files do not say which."""

import re
import unicodedata
from collections.abc import Sequence

from labelwright.files.ads.types import Span
from labelwright.files.errors import Doubt
from labelwright.translation import gettext as _

OFFSETS = ("code-points", "utf-16")

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class OffsetGuesser:
    """Takes, for each ad, the reading whose spans fit the words best; on a tie, that of the other ads."""

    def __init__(self, chosen: str, lead_of_utf16: int = 0) -> None:
        self._chosen = chosen
        self.lead_of_utf16 = lead_of_utf16
        #: By whether it was read as UTF-16, the first tie: its line and the words that each reading gives.
        self._ties: dict[bool, tuple[int, str, str]] = {}

    def in_code_points(self, text: str, spans: Sequence[Span], line: int) -> Sequence[Span]:
        if self._chosen == "code-points" or not spans or not _TWO_UNITS.search(text):
            return spans
        converted = from_utf16(text, spans)
        if self._chosen or converted == list(spans):
            return converted
        gain = _misfit(text, spans) - _misfit(text, converted)
        self.lead_of_utf16 += (gain > 0) - (gain < 0)
        is_utf16 = (gain or self.lead_of_utf16) > 0
        if not gain and all(0 <= span.start < span.end <= len(text) for span in spans):
            one, other = next(pair for pair in zip(spans, converted, strict=True) if pair[0] != pair[1])
            self._ties.setdefault(is_utf16, (line, text[one.start : one.end], text[other.start : other.end]))
        return converted if is_utf16 else spans

    @property
    def doubt(self) -> Doubt | None:
        """Set if an ad fits both readings, and the others do not bear out the one that was taken."""
        for is_utf16, (line, by_points, by_units) in self._ties.items():
            if not self.lead_of_utf16 or is_utf16 != (self.lead_of_utf16 > 0):
                message = _(
                    "After an emoji, offsets can be counted in two ways: on line %(line)s, a span is "
                    "“%(by_points)s” in code points and “%(by_units)s” in UTF-16 units."
                ) % {"line": line, "by_points": by_points[:40], "by_units": by_units[:40]}
                choices = (("code-points", _("Code points")), ("utf-16", _("UTF-16 units")))
                return Doubt("offsets", message, choices[::-1] if is_utf16 else choices)
        return None


def from_utf16(text: str, spans: Sequence[Span]) -> list[Span]:
    """An offset inside a character, or outside the text, comes out past the text's end."""
    points, units = {0: 0}, 0
    for index, character in enumerate(text, 1):
        units += 2 if character > "\uffff" else 1
        points[units] = index
    return [s._replace(start=points.get(s.start, units + 1), end=points.get(s.end, units + 1)) for s in spans]


def _misfit(text: str, spans: Sequence[Span]) -> int:
    misfit = 0
    for start, end, *_label in spans:
        if 0 <= start < end <= len(text):
            misfit += text[start].isspace() + text[end - 1].isspace()
            misfit += _splits_a_word(text, start) + _splits_a_word(text, end)
        else:
            misfit += 100
    return misfit


def _splits_a_word(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return False
    pair = text[at - 1 : at + 1]
    unspaced_script = unicodedata.east_asian_width(pair[0]) == "W"
    return pair.isdigit() or (pair.isalpha() and not unspaced_script)
