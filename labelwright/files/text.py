"""Bytes to text: whatever the encoding, with line ends as they came."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, BinaryIO

from labelwright.files import encodings, limits
from labelwright.files.content import binary_kind, byte_chunks
from labelwright.files.errors import Doubt, Problems, UnreadableFile
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_AS_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
_FENCE = re.compile(r"^```\w*[ \t]*(?=\r|$)", re.MULTILINE)
_CHARSET = re.compile(r"<meta[^<>]{0,200}charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
# Servers say these of any page at all.
_MISDECLARED = re.compile(r"utf|(us-)?ascii|latin-?1$|iso-?8859-1$", re.IGNORECASE)
HEAD_LENGTH = 60_000
REPLACED = gettext_noop("A NUL or an invalid character was replaced by U+FFFD.")

# Leaves a lone surrogate for each undecodable run, so that one search finds all that must be replaced.
codecs.register_error("labelwright.mark", lambda error: ("\ud800", error.end))


def storable(text: str) -> str:
    """With U+FFFD for NUL and lone surrogates, which PostgreSQL and UTF-8 cannot hold."""
    return _UNSTORABLE.sub("\ufffd", text)


def escape_line_breaks(json_text: str) -> str:
    """JSON allows these raw, but many readers of JSONL would end the line there."""
    for mark in "" if json_text.isascii() else "\x85\u2028\u2029":
        json_text = json_text.replace(mark, f"\\u{ord(mark):04x}")
    return json_text


def one_line_json(item: Any) -> str:
    return escape_line_breaks(json.dumps(item, ensure_ascii=False))


class TextFile:
    """A text file, perhaps gzipped. Each reading starts from the top and starts `problems` afresh.

    `encoding` may change during a reading: text that begins in ASCII shows its encoding only later.
    """

    def __init__(self, stream: BinaryIO, encoding: str = "") -> None:
        self.problems = Problems()
        self._doubt: Doubt | None = None
        self._is_all_seen = False
        self._stream = stream
        start = next(byte_chunks(stream), b"")
        if kind := binary_kind(start):
            raise UnreadableFile(
                _("The file looks like %(kind)s, which cannot be read here.") % {"kind": kind}
            )
        self._chosen = bool(encoding)
        self._known = encodings.codec_named(encoding, start) if encoding else encodings.wide_encoding(start)
        if not self._known and start.startswith(codecs.BOM_UTF8):
            self._known = "utf-8"
        head = self._read_head()
        # Text copied from a chat or a README comes inside a Markdown code fence.
        self._is_fenced = bool(_FENCE.match(head))
        self.head = _FENCE.sub("", head) if self._is_fenced else head

    @property
    def encoding(self) -> str:
        return self._known or "utf-8"

    @property
    def encoding_doubt(self) -> Doubt | None:
        """Looks as far as the first byte that is not ASCII, so that the question never comes late."""
        if not self._known and not self._is_all_seen:
            next((chunk for chunk in self._decoded() if not chunk.isascii()), None)
            self._is_all_seen = True
        return self._doubt

    def chunks(self) -> Iterator[str]:
        """The text in pieces of any length. No piece ends between CR and LF."""
        self.problems.clear()
        line = 1
        for chunk in self._whole_line_ends():
            if "\0" in chunk or (not chunk.isascii() and _has_surrogates(chunk)):
                chunk = "".join(self._mend(*numbered) for numbered in enumerate(_split(chunk), line))
            if self._is_fenced:
                chunk = self._without_fences(chunk, line)
            line += count_line_ends(chunk)
            yield chunk

    def lines(self) -> Iterator[str]:
        """Each line with its end. Only LF, CRLF and CR end a line: U+2028 and form feed do not."""
        return chain.from_iterable(self.line_batches())

    def read(self, limit: limits.Limit, what: str = "") -> str:
        """All the text at once, if it is within the limit."""
        pieces, length = [], 0
        for chunk in self.chunks():
            length += len(chunk)
            limit.check(length, what)
            pieces.append(chunk)
        return "".join(pieces)

    def count(self, pattern: re.Pattern[str]) -> int:
        """The matches of a pattern of two characters: quickly, and at any time during a reading."""
        total, last = 0, ""
        for chunk in filter(None, self._decoded()):
            total, last = total + len(pattern.findall(last + chunk)), chunk[-1]
        return total

    def _read_head(self) -> str:
        head = ""
        for chunk in self._whole_line_ends():
            head += chunk
            if len(head) >= HEAD_LENGTH:
                break
        else:
            if not head.strip():
                raise UnreadableFile(_("The file is empty."))
        start = head[:8192]
        if len(_CONTROL.findall(start)) > max(2, len(start) / 25):
            message = _("The file looks like binary data, not %(encoding)s text.")
            raise UnreadableFile(message % {"encoding": self.encoding})
        return storable(head.translate(_AS_WINDOWS_1252) if _ESCAPED_BYTE.search(head) else head)

    def _decoded(self) -> Iterator[str]:
        chunks = byte_chunks(self._stream)
        decoder = None
        for chunk in chunks:
            if not self._known:
                if chunk.isascii():
                    yield chunk.decode("ascii")
                    continue
                chunk += next(chunks, b"")
                candidates = encodings.narrow_encodings(chunk)
                self._known = candidates[0]
                self._doubt = encodings.encoding_doubt(chunk, candidates) if candidates[1:] else None
            if decoder is None:
                mixed = self._known == "utf-8" and not self._chosen
                errors = "surrogateescape" if mixed else "labelwright.mark"
                decoder = codecs.getincrementaldecoder(self._known)(errors)
            yield decoder.decode(chunk)
        if decoder:
            yield decoder.decode(b"", final=True)

    def _whole_line_ends(self) -> Iterator[str]:
        held = ""
        for count, chunk in enumerate(self._decoded()):
            chunk = held + (chunk if count else chunk.lstrip("\ufeff"))
            held = chunk[-1:] if chunk.endswith(("\r", "\x1a")) else ""
            yield chunk.removesuffix(held)
        if held == "\r":  # A last Ctrl-Z is only how DOS marks the end of a file.
            yield held

    def _without_fences(self, chunk: str, line: int) -> str:
        lines = _split(chunk)
        for place, text in enumerate(lines):
            if fence := _FENCE.match(text):
                self.problems.add(line + place, _("A Markdown code fence was left out."))
                lines[place] = text[fence.end() :]
        return "".join(lines)

    def _mend(self, number: int, line: str) -> str:
        if _ESCAPED_BYTE.search(line):
            self.problems.add(number, _("Some bytes are not UTF-8, and were read as Windows-1252."))
            line = line.translate(_AS_WINDOWS_1252)
        if "\0" in line:
            self.problems.add(number, _(REPLACED))
        elif _UNSTORABLE.search(line):
            message = _("Some bytes are not %(encoding)s, and were replaced by U+FFFD.")
            self.problems.add(number, message % {"encoding": self.encoding})
        return storable(line)

    def line_batches(self) -> Iterator[list[str]]:
        longest = limits.LINE_LENGTH.value
        unfinished, count = "", 0
        for chunk in filter(None, self.chunks()):
            lines = _split(chunk)
            lines[0] = unfinished + lines[0]
            if len(lines[0]) > longest:
                raise limits.LINE_LENGTH.refusal(limits.line_named(count + 1))
            unfinished = "" if chunk.endswith(("\n", "\r")) else lines.pop()
            count += len(lines)
            yield lines
        if unfinished:
            yield [unfinished]


def html_file(stream: BinaryIO, encoding: str = "") -> TextFile:
    """A browser may save a page as UTF-8 and leave its old declaration in, so that counts only second."""
    text = TextFile(stream, encoding)
    declared = _CHARSET.search(text.head)
    if encoding or not declared or _MISDECLARED.match(declared[1]):
        return text
    # Asking for the doubt reads on to the first accent, which settles `encoding`.
    if text.encoding_doubt or not text.encoding.startswith("utf"):
        with suppress(UnreadableFile):
            return TextFile(stream, declared[1])
    return text


def count_line_ends(text: str) -> int:
    feeds = text.count("\n")
    return feeds + text.count("\r") - text.count("\r\n") if "\r" in text else feeds


def _has_surrogates(text: str) -> bool:
    """Encoding is several times as quick as searching."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def _split(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()
