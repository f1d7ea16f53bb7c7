"""Ads without tags: a line each, a paragraph each, or a file each in a ZIP archive."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from statistics import mean
from typing import BinaryIO

from labelwright.files import limits
from labelwright.files.ads.source import AdSource, TextSource
from labelwright.files.ads.types import Ad, Options
from labelwright.files.archives import zip_members
from labelwright.files.errors import Problem, Problems, UnreadableFile
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

_MOST_LINES_IN_AN_AD = 30


class Lines(TextSource):
    format = "lines"

    def _read(self) -> Iterator[Ad]:
        for number, line in enumerate(self._text.lines(), 1):
            if line.strip():
                yield Ad(line.rstrip("\r\n"), line=number)


class Paragraphs(TextSource):
    format = "paragraphs"

    def _read(self) -> Iterator[Ad]:
        for number, lines in blocks(self._text.lines()):
            yield Ad("".join(lines).rstrip("\r\n"), line=number)


class ZippedTexts(AdSource):
    """A file's name is its ad's id, and its place in the archive stands for the line."""

    format = "zip"

    def __init__(self, stream: BinaryIO, options: Options) -> None:
        super().__init__(options)
        self._stream = stream
        self.problems = Problems()

    def _read(self) -> Iterator[Ad | Problem]:
        self.problems.clear()
        for number, member in enumerate(zip_members(self._stream), 1):
            if member.name == "[Content_Types].xml":
                raise UnreadableFile(_("The file is an Office document. Save it as plain text."))
            try:
                text = TextFile(member.stream, self.options.encoding)
                content = text.read(limits.CELL_LENGTH, _("The ad"))
            except UnreadableFile as error:
                yield self._reject(number, f"{member.name}: {error}")
                continue
            for problem in text.problems:
                self.problems.add(number, f"{member.name}, {problem}")
            if text.encoding_doubt:
                self.doubts["encoding"] = f"{member.name}: {text.encoding_doubt}"
            yield Ad(content.rstrip("\r\n"), id=member.name, line=number)


def blocks(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Each run of lines between blank ones, with the number of its first."""
    for filled, group in groupby(enumerate(lines, 1), key=lambda numbered: bool(numbered[1].strip())):
        if filled:
            run = list(group)
            yield run[0][0], [line for _number, line in run]


def head_lines(text: TextFile) -> list[str]:
    return re.split(r"\r\n|\r|\n", text.head)


def lines_or_paragraphs(text: TextFile, options: Options) -> TextSource:
    """Blank lines divide ads where they come regularly; one or two in a long list are strays."""
    sizes = [len(lines) for _number, lines in blocks(head_lines(text))]
    if len(sizes) < 2 or max(sizes) == 1:
        return Lines(text, options)
    source: TextSource
    if mean(sizes) <= min(_MOST_LINES_IN_AN_AD, 2 * len(sizes)):
        source = Paragraphs(text, options)
        source.doubts["format"] = _("Blank lines were taken to divide the ads. Or is each line an ad?")
    else:
        source = Lines(text, options)
        source.doubts["format"] = _("Each line was taken as an ad. Or do the blank lines divide the ads?")
    return source
