"""CSV, TSV and pasted text."""

import re
from collections.abc import Iterator
from itertools import islice

from labelwright.files.errors import UnreadableFile
from labelwright.files.tables.separators import CHARACTERS, WIDE_SPACE, guess_separator
from labelwright.files.tables.source import SEPARATORS, Row, Source, check_cells
from labelwright.files.tables.splitting import NO_SEPARATOR, split_rows
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

_CHARACTERS = CHARACTERS | {"space": " ", "none": NO_SEPARATOR}
_NAMES = {character: name for name, character in _CHARACTERS.items()} | {"\\t": "tab"}
_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?[,;\t ]*(?:[\r\n]|\Z)', re.IGNORECASE)
_MARKDOWN_RULE = re.compile(r" *\|(?: *:?-+:? *\|)+\s*")
_MARKDOWN = re.compile(rf"\s*\|.*\|[ \r]*\n{_MARKDOWN_RULE.pattern}")


class Delimited(Source):
    format = "csv"
    text: TextFile

    def __init__(self, text: TextFile, separator: str, name: str) -> None:
        super().__init__(text)
        declared = _DECLARATION.match(text.head)
        self._first_line = 2 if declared else 1
        self._is_markdown = bool(_MARKDOWN.match(text.head))
        if separator or declared or self._is_markdown:
            self.separator = _checked(separator or (declared[1] if declared else "pipe"))
            return
        self.separator, rival = guess_separator(text.head, name)
        if rival:
            self.doubts["separator"] = _(
                "The separator was guessed: %(guess)s. It could also be: %(rival)s."
            ) % {"guess": _caption(self.separator), "rival": _caption(rival)}

    def rows(self) -> Iterator[Row]:
        lines = islice(self.text.lines(), self._first_line - 1, None)
        if self.separator == "spaces" or (self._is_markdown and self.separator == "pipe"):
            return self._laid_out_rows(lines)
        character = _CHARACTERS.get(self.separator, self.separator)
        rows = split_rows(lines, character, self.problems, self._first_line)
        return map(_unspaced, rows) if self._is_spaced(character) else rows

    def _is_spaced(self, character: str) -> bool:
        """Whether a space follows every separator, and so is part of it."""
        lines = [
            line for line in re.sub('"[^"]*"', "x", self.text.head).splitlines()[:300] if character in line
        ]
        unspaced = re.compile(f"{re.escape(character)}[^ {re.escape(character)}]")
        return character != " " and bool(lines) and not any(map(unspaced.search, lines))

    def _laid_out_rows(self, lines: Iterator[str]) -> Iterator[Row]:
        """Text that was padded for the eye: the padding is no part of the cells."""
        for number, line in enumerate(lines, self._first_line):
            if self.separator == "spaces":
                cells = WIDE_SPACE.split(line.strip())
            elif _MARKDOWN_RULE.fullmatch(line) and line.count("-") > line.count("|"):
                continue
            else:
                parts = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
                cells = [part.strip().replace("\\|", "|") for part in parts]
            check_cells(number, cells)
            yield Row(number, cells)


def _unspaced(row: Row) -> Row:
    return Row(row.line, [row.cells[0], *(cell.removeprefix(" ") for cell in row.cells[1:])])


def _checked(separator: str) -> str:
    separator = _NAMES.get(separator, separator)
    if separator in SEPARATORS or (len(separator) == 1 and separator not in '"\r\n'):
        return separator
    raise UnreadableFile(
        _("The separator is one character or one of %(choices)s, not %(given)s.")
        % {"choices": ", ".join(SEPARATORS), "given": repr(separator)}
    )


def _caption(separator: str) -> str:
    return _(SEPARATORS[separator]).lower()
