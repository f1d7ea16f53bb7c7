"""The items of a JSON array, of JSONL, or of JSON values one after another, each with its line."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from labelwright.files import limits
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.json_stream import JsonStream
from labelwright.files.text import HEAD_LENGTH, REPLACED, TextFile, count_line_ends, storable
from labelwright.translation import gettext as _
from labelwright.values.types import NumberText

JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_PREVIEW_LINES = 10_000
_ITEM_LINE = re.compile(r'\n[\[{"]')
_COMMENT_LINE = re.compile(r"^[ \t]*(?://|#).*", re.MULTILINE)
_BETWEEN = re.compile(r"(?:[\s\ufeff]++|(?://|#)[^\r\n]*+)*+")
_SUSPECT_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_OPENING = re.compile(
    r'\s*(?:\[\s*)*(?:\{\s*(?:"(?:[^"\\\n]|\\.)*"\s*:|\})|\[\s*"(?:[^"\\\n]|\\.)*"\s*[,\]])'
)


class JsonItem(NamedTuple):
    line: int
    value: Any


def looks_like_json(text: TextFile) -> bool:
    """Not true of text that merely starts with a bracket, such as "[SOLD] Ford Ka"."""
    head = _bare_head(text)
    if _OPENING.match(head) or re.match(r"\[\s*[\r\n]|\[{3}", head) or _is_container(head):
        return True
    return _mostly_json_lines(_first_lines(head))


def is_json_lines(text: TextFile) -> bool:
    lines = _first_lines(_bare_head(text))
    if not lines or not lines[0].startswith(("[", "{")):
        return True
    if len(lines) == 1 and len(text.head) >= HEAD_LENGTH:  # Only what follows a long first line can tell.
        with suppress(limits.OverLimit):
            lines = list(islice(filter(None, map(str.strip, text.lines())), 2))
    if len(lines) > 1 and _is_container(lines[0].removesuffix(",")):
        return True
    # Or the first line is broken; but not if it opens a document that has an item a line.
    opens_document = lines[0] == "{" or lines[0].endswith("[") or lines[0].startswith(("[{", "[["))
    return not opens_document and len(lines) > 1 and _mostly_json_lines(lines)


def json_items(text: TextFile, *, numbers_as_text: bool = False) -> Iterator[JsonItem | Problem]:
    """In file order. A broken line of JSONL comes as a rejecting Problem; other damage refuses the file.

    `text.problems` gains those Problems, and a warning for each item in which U+FFFD was put.
    """
    parser = _Parser(text, numbers_as_text)
    return _counted(parser.lines() if is_json_lines(text) else parser.document(), spare=numbers_as_text)


def numbered(values: Iterable[Any]) -> Iterator[JsonItem | Problem]:
    """For items that have no lines of their own."""
    return _counted((JsonItem(*each) for each in enumerate(values, 1)), spare=1)


def starts_with_object(text: TextFile) -> bool:
    return _bare_head(text).startswith("{")


def is_large_object(text: TextFile) -> bool:
    """Whether the file starts with an object that is too large to be one item."""
    if is_json_lines(text) or not starts_with_object(text):
        return False
    try:
        next(json_items(text), None)
    except limits.OverLimit:
        return True
    return False


def _counted(items: Iterator[JsonItem | Problem], spare: int) -> Iterator[JsonItem | Problem]:
    """`spare` leaves room for a table's header."""
    most = limits.ROWS.value + spare
    for count, item in enumerate(items):
        if count == most:
            raise limits.ROWS.refusal()
        yield item


def _is_container(source: str) -> bool:
    try:
        return isinstance(json.loads(source, strict=False), dict | list)
    except (ValueError, RecursionError):
        return False


def _bare_head(text: TextFile) -> str:
    return _COMMENT_LINE.sub("", text.head).strip()


def _first_lines(head: str) -> list[str]:
    return [line.rstrip() for line in re.split(r"[\r\n]+", head, maxsplit=30)[:30] if line.strip()]


def _mostly_json_lines(lines: list[str]) -> bool:
    whole = sum(line.startswith(("{", "[")) and _is_container(line) for line in lines)
    return whole > 0 and whole >= len(lines) / 2


class _Parser:
    def __init__(self, text: TextFile, numbers_as_text: bool) -> None:
        number = NumberText if numbers_as_text else None
        self._decoder = json.JSONDecoder(
            strict=False,
            parse_int=number,
            parse_float=number,
            parse_constant=number or {"Infinity": "Infinity", "-Infinity": "-Infinity"}.get,
        )
        self._text, self._numbers_as_text = text, numbers_as_text
        self._deepest = limits.JSON_DEPTH.value

    def lines(self) -> Iterator[JsonItem | Problem]:
        for number, line in enumerate(self._text.lines(), 1):
            if number == _PREVIEW_LINES:  # A whole reading learns of too many lines before it parses them.
                limits.ROWS.check(self._text.count(_ITEM_LINE))
            if not (source := line.strip().lstrip("\ufeff").removesuffix(",")):
                continue
            if source.startswith(("//", "#")):
                self._text.problems.add(number, _("A comment was left out."))
                continue
            try:
                yield self._item(number, self._decoded(source), source)
            except (RecursionError, limits.OverLimit):
                yield self._text.problems.add(
                    number, str(limits.JSON_DEPTH.refusal(_("The JSON"))), rejected=True
                )
            except ValueError as error:
                yield self._text.problems.add(
                    number, _("Not valid JSON.") + " " + _reason(error), rejected=True
                )

    def _decoded(self, source: str) -> Any:
        """As `decode`, but quicker for a line that is already stripped."""
        value, end = self._decoder.raw_decode(source)
        return value if end == len(source) else self._decoder.decode(source)

    def document(self) -> Iterator[JsonItem]:
        """`json` tells lines and takes NaN, but needs the whole text. In a large one, items have numbers."""
        try:
            source = self._text.read(limits.LINE_LENGTH)
        except limits.OverLimit:
            values = JsonStream(self._text, numbers_as_text=self._numbers_as_text).values(wrapped=False)
            return (JsonItem(number, value) for number, (_key, value) in enumerate(values, 1))
        return self._held_document(source)

    def _held_document(self, source: str) -> Iterator[JsonItem]:
        line, counted, end = 1, 0, 0
        in_array = needs_comma = False
        while (start := _BETWEEN.match(source, end).end()) < len(source):  # type: ignore[union-attr]
            line, counted = line + count_line_ends(source[counted:start]), start
            if source[start] in {",", "]" if in_array else "["}:
                in_array ^= source[start] != ","
                end, needs_comma = start + 1, False
                continue
            if needs_comma:
                raise _invalid(line, _("A comma or ] is missing."))
            try:
                value, end = self._decoder.raw_decode(source, start)
            except RecursionError as error:
                raise limits.JSON_DEPTH.refusal(limits.json_named(line)) from error
            except ValueError as error:
                line += count_line_ends(source[start : getattr(error, "pos", start)])
                raise _invalid(line, _reason(error)) from error
            yield self._item(line, value, source[start:end])
            needs_comma = in_array
        if in_array:
            raise _invalid(line, _("It ends too soon."))

    def _item(self, line: int, value: Any, source: str) -> JsonItem:
        if source.count("[") + source.count("{") > self._deepest and _depth(value) > self._deepest:
            raise limits.JSON_DEPTH.refusal(limits.json_named(line))
        if "\\u" in source and _SUSPECT_ESCAPE.search(source) and (mended := _mend(value)) != value:
            self._text.problems.add(line, _(REPLACED))
            value = mended
        return JsonItem(line, value)


def _invalid(line: int, reason: str) -> UnreadableFile:
    return UnreadableFile(_("The JSON is not valid on line %(line)s.") % {"line": line} + " " + reason)


def _reason(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return _("A number has too many digits.")
    if error.pos >= len(error.doc) or error.msg.startswith("Unterminated"):
        return _("It ends too soon.")
    return _("It goes wrong at %(text)s.") % {"text": repr(error.doc[error.pos : error.pos + 20])}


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
