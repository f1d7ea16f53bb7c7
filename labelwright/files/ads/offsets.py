"""doccano counts UTF-16 units in its pages and code points in scripts, and its files do not say which."""

import re
import unicodedata
from collections.abc import Sequence

from labelwright.files.ads.types import Span
from labelwright.translation import gettext as _

OFFSETS = ("code-points", "utf-16")

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class OffsetGuesser:
    """Takes, for each ad, the reading whose spans fit the words best; on a tie, the file's habit so far."""

    def __init__(self, chosen: str) -> None:
        self._chosen = chosen
        self._lead_of_utf16 = 0
        self.doubt = ""

    def in_code_points(self, text: str, spans: Sequence[Span]) -> Sequence[Span]:
        if self._chosen == "code-points" or not spans or not _TWO_UNITS.search(text):
            return spans
        converted = _from_utf16(text, spans)
        if self._chosen or converted == list(spans):
            return converted
        gain = _misfit(text, spans) - _misfit(text, converted)
        self._lead_of_utf16 += (gain > 0) - (gain < 0)
        if (gain or self._lead_of_utf16) > 0:
            self.doubt = _(
                "In ads with emoji, offsets were read as UTF-16 units, which fit the words better."
            )
            return converted
        if not gain and not self._lead_of_utf16 and not self.doubt:
            self.doubt = _(
                "In ads with emoji, offsets were read as code points, though UTF-16 units fit too."
            )
        return spans


def _from_utf16(text: str, spans: Sequence[Span]) -> list[Span]:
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
