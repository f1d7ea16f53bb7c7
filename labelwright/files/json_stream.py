"""A JSON document that is too large to hold, read by ijson."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import ijson

from labelwright.files import limits
from labelwright.files.errors import UnreadableFile
from labelwright.files.text import REPLACED, TextFile, count_line_ends
from labelwright.translation import gettext as _
from labelwright.values.types import NumberText

# ijson would put a question mark for half of a surrogate pair.
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\u0000|\\ud[89a-f]..)", re.IGNORECASE)
# ijson's C parser crashes the process on an integer that Python refuses to convert.
_HUGE_NUMBER = re.compile(r"[0-9](?<![0-9]{2})[0-9]{4000}")


class JsonStream:
    def __init__(self, text: TextFile, *, numbers_as_text: bool) -> None:
        self._text, self._numbers_as_text = text, numbers_as_text
        self._chunks = text.chunks()
        self._held, self._line, self._unused = "", 1, 0
        self._longest = limits.LINE_LENGTH.value

    def values(self, *, wrapped: bool) -> Iterator[tuple[str, Any]]:
        """The top values, or the members of a top array; if `wrapped`, those of each list, with its key."""
        deepest = limits.JSON_DEPTH.value
        keys: list[str] = []  # Of the objects that are entered but not built.
        building: list[Any] = []
        in_list, key = False, ""
        for event, value in self._events():
            if event == "map_key":
                if building:
                    key = value
                else:
                    keys[-1] = value
                continue
            if event in {"end_map", "end_array"}:
                if building:
                    value = building.pop()
                    if not building:
                        self._unused = 0
                        yield ".".join(keys), value
                elif in_list:
                    in_list = False
                else:
                    keys.pop()
                continue
            if opens := event in {"start_map", "start_array"}:
                if len(keys) + len(building) >= deepest:
                    raise limits.JSON_DEPTH.refusal(_("The JSON"))
                if not (building or in_list) and (wrapped or event == "start_array"):
                    in_list = event == "start_array"
                    keys += [] if in_list else [""]
                    continue
                value = {} if event == "start_map" else []
            elif event == "number":
                value = self._number(value)
            if building and type(building[-1]) is dict:
                building[-1][key] = value
            elif building:
                building[-1].append(value)
            elif not opens and (in_list or not wrapped):
                self._unused = 0
                yield ".".join(keys), value
            if opens:
                building.append(value)

    def read(self, size: int) -> bytes:
        """For ijson. Each piece ends at a comma, so that no escape is cut in two."""
        for chunk in self._chunks if size else ():
            if self._unused > self._longest:
                raise limits.LINE_LENGTH.refusal(_("An item of the JSON"))
            self._unused += len(chunk)
            piece, comma, self._held = (self._held + chunk).rpartition(",")
            if comma:
                return self._mended(piece + comma)
        piece, self._held = self._held, ""
        return self._mended(piece)

    def _mended(self, piece: str) -> bytes:
        if _HUGE_NUMBER.search(piece):
            raise UnreadableFile(_("A number has too many digits."))
        mended = _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], piece)
        if mended != piece:
            self._text.problems.add(self._line, _(REPLACED))
        self._line += count_line_ends(piece)
        return mended.encode()

    def _events(self) -> Iterator[tuple[str, Any]]:
        try:
            yield from ijson.basic_parse(self, multiple_values=True, allow_comments=True)
        except (ijson.JSONError, ArithmeticError, SystemError) as error:
            reason = " ".join(str(error).replace("(right here) ------^", "").split())[:200]
            message = _("The JSON is not valid, on line %(line)s or shortly before.") % {"line": self._line}
            raise UnreadableFile(f"{message} {reason}") from error

    def _number(self, number: int | Decimal) -> Any:
        if not self._numbers_as_text:
            return number if isinstance(number, int) else float(number)
        is_small = isinstance(number, Decimal) and -30 < number.adjusted() < 0
        return NumberText(f"{number:f}" if is_small else number)
