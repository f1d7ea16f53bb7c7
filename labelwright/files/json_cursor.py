"""Walks through JSON text that may be far larger than memory."""

import json
import re
from collections.abc import Iterator
from typing import Any

from labelwright.files import limits
from labelwright.files.text import count_line_ends

_SPACE = re.compile(r"[\s\ufeff]*")
_REST_OF_LINE = re.compile(r"[^\r\n]*")


class Cursor:
    """A place in text of which only the current item is in memory."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self.line = 1
        self.position = 0
        self._chunks = filter(None, chunks)
        self._buffer = ""
        self._longest = limits.LINE_LENGTH.value

    def peek(self) -> str:
        """The next character that is not a space or in a comment; "" at the end."""
        while True:
            self._pass(_SPACE)
            mark = self._buffer[self.position : self.position + 1]
            if mark not in {"/", "#"}:
                return mark
            self._pass(_REST_OF_LINE)

    def skip(self) -> None:
        self.position += 1

    def take(self, decoder: json.JSONDecoder) -> tuple[Any, str]:
        """The next value and its source."""
        while True:
            try:
                value, end = decoder.raw_decode(self._buffer, self.position)
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16
                if not (cut_short and self._read_more()):
                    raise
            else:
                # A number near the end of the buffer may go on in the next chunk.
                if end < len(self._buffer) - 2 or not self._read_more():
                    return value, self._advance(end)

    def _pass(self, pattern: re.Pattern[str]) -> None:
        while True:
            if (match := pattern.match(self._buffer, self.position)) and match[0]:
                self._advance(match.end())
            if self.position < len(self._buffer) or not self._read_more():
                return

    def _advance(self, end: int) -> str:
        passed = self._buffer[self.position : end]
        self.line += count_line_ends(passed)
        self.position = end
        return passed

    def _read_more(self) -> bool:
        """Doubles what is left, so that a large item is parsed only a few times."""
        pieces = [self._buffer[self.position :]]
        wanted = len(pieces[0])
        if wanted > self._longest:
            raise limits.LINE_LENGTH.refusal(limits.json_named(self.line))
        wanted = min(wanted, self._longest - wanted)
        while wanted >= 0 and (chunk := next(self._chunks, "")):
            pieces.append(chunk)
            wanted -= len(chunk)
        if len(pieces) > 1:
            self._buffer, self.position = "".join(pieces), 0
        return len(pieces) > 1
