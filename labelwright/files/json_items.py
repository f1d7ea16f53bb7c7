"""The items of a JSON array, of JSONL, or of JSON values one after another, each with its line."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from labelwright.files import limits
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.text import REPLACED, TextFile, count_line_ends, storable

_SPACE = re.compile(r"[\s\ufeff]*")
_SUSPECT_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_OPENING = re.compile(
    r'\s*(?:\[\s*)*(?:\{\s*(?:"(?:[^"\\\n]|\\.)*"\s*:|\})|\[\s*"(?:[^"\\\n]|\\.)*"\s*[,\]])'
)


class JsonItem(NamedTuple):
    line: int
    value: Any


class NumberText(str):
    """A JSON number as it was written: 1.50 keeps its zero, and a long id its digits."""

    __slots__ = ()


def looks_like_json(text: TextFile) -> bool:
    """Not true of text that merely starts with a bracket, such as "[SOLD] Ford Ka"."""
    head = text.head.strip()
    if not head.startswith(("[", "{")):
        return _mostly_json_lines(head.split("\n", 21)[:20])
    if _OPENING.match(head) or re.match(r"\[\s*(\[|[\r\n])", head) or _is_container(head):
        return True
    return _mostly_json_lines(head.split("\n", 21)[:20])


def is_json_lines(text: TextFile) -> bool:
    lines = [line for line in re.split(r"[\r\n]+", text.head.strip(), maxsplit=40)[:40] if line.strip()]
    if not lines or not lines[0].startswith(("[", "{")):
        return True
    if len(lines) > 1 and _is_container(lines[0]):
        return True
    return (
        lines[0].strip() not in {"[", "{"}
        and not lines[0].rstrip().endswith("[")
        and (_mostly_json_lines(lines) and not lines[-1].rstrip().endswith("}]"))
    )


def json_items(text: TextFile, *, numbers_as_text: bool = False) -> Iterator[JsonItem | Problem]:
    """In file order. A broken line of JSONL comes as a rejecting Problem; other damage refuses the file.

    `text.problems` gains those Problems, and a warning for each item in which U+FFFD was put.
    """
    parser = _Parser(text, numbers_as_text)
    most = limits.ROWS.value
    for count, item in enumerate(parser.lines() if is_json_lines(text) else parser.document()):
        if count > most or (count == most and not numbers_as_text):  # A table may have a header besides.
            raise limits.ROWS.refusal()
        yield item


def _is_container(source: str) -> bool:
    try:
        return isinstance(json.loads(source, strict=False), dict | list)
    except (ValueError, RecursionError):
        return False


def _mostly_json_lines(lines: list[str]) -> bool:
    lines = [line for line in lines if line.strip()]
    whole = sum(line.startswith(("{", "[")) and _is_container(line) for line in lines)
    return whole > 0 and whole >= len(lines) / 2


class _Parser:
    def __init__(self, text: TextFile, numbers_as_text: bool) -> None:
        number = NumberText if numbers_as_text else None
        self._decoder = json.JSONDecoder(
            strict=False, parse_int=number, parse_float=number, parse_constant=lambda _: None
        )
        self._text = text
        self._deepest = limits.JSON_DEPTH.value

    def lines(self) -> Iterator[JsonItem | Problem]:
        for number, line in enumerate(self._text.lines(), 1):
            if not (source := line.strip().lstrip("\ufeff")):
                continue
            try:
                yield self._item(number, self._decoder.decode(source), source)
            except (RecursionError, limits.OverLimit):
                yield self._text.problems.add(number, str(limits.JSON_DEPTH.refusal("It")), rejected=True)
            except ValueError as error:
                yield self._text.problems.add(number, f"Not valid JSON: {_reason(error)}.", rejected=True)

    def document(self) -> Iterator[JsonItem]:
        cursor = _Cursor(self._text.chunks())
        while mark := cursor.peek():
            if mark == "[":
                yield from self._array(cursor)
            else:
                yield self._value(cursor)
            if cursor.peek() == ",":
                cursor.skip()

    def _array(self, cursor: "_Cursor") -> Iterator[JsonItem]:
        cursor.skip()
        while cursor.peek() != "]":
            yield self._value(cursor)
            if cursor.peek() == ",":
                cursor.skip()
            elif cursor.peek() != "]":
                reason = "a comma or ] is missing" if cursor.peek() else "the file ends too soon"
                raise UnreadableFile(f"The JSON is not valid on line {cursor.line:,}: {reason}.")
        cursor.skip()

    def _value(self, cursor: "_Cursor") -> JsonItem:
        line = cursor.line
        try:
            return self._item(line, *cursor.take(self._decoder))
        except RecursionError as error:
            raise limits.JSON_DEPTH.refusal(f"The JSON on line {line:,}") from error
        except ValueError as error:
            if isinstance(error, json.JSONDecodeError):
                line += count_line_ends(error.doc[cursor.position : error.pos])
            raise UnreadableFile(f"The JSON is not valid on line {line:,}: {_reason(error)}.") from error

    def _item(self, line: int, value: Any, source: str) -> JsonItem:
        if source.count("[") + source.count("{") > self._deepest and _depth(value) > self._deepest:
            raise limits.JSON_DEPTH.refusal(f"The JSON on line {line:,}")
        if "\\u" in source and _SUSPECT_ESCAPE.search(source) and (mended := _mend(value)) != value:
            self._text.problems.add(line, REPLACED)
            value = mended
        return JsonItem(line, value)


class _Cursor:
    """A place in text of which only the current item is in memory."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self.line = 1
        self.position = 0
        self._chunks = filter(None, chunks)
        self._buffer = ""
        self._longest = limits.LINE_LENGTH.value

    def peek(self) -> str:
        """The next character that is not a space; "" at the end."""
        while True:
            if (space := _SPACE.match(self._buffer, self.position)) and space[0]:
                self._advance(space.end())
            if self.position < len(self._buffer) or not self._read_more():
                return self._buffer[self.position : self.position + 1]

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
            raise limits.LINE_LENGTH.refusal(f"The JSON item on line {self.line:,}")
        wanted = min(wanted, self._longest - wanted)
        while wanted >= 0 and (chunk := next(self._chunks, "")):
            pieces.append(chunk)
            wanted -= len(chunk)
        if len(pieces) > 1:
            self._buffer, self.position = "".join(pieces), 0
        return len(pieces) > 1


def _reason(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "a number has too many digits"
    if error.pos >= len(error.doc) or error.msg.startswith("Unterminated"):
        return "it ends too soon"
    return f"{error.msg[0].lower()}{error.msg[1:]} at {error.doc[error.pos : error.pos + 20]!r}"


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [child for each in level for child in (each.values() if isinstance(each, dict) else each)]
    return depth


def _mend(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(key): _mend(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_mend(each) for each in value]
    return storable(value) if type(value) is str else value
