"""CSV, TSV and pasted text."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from labelwright.files.errors import Doubt, UnreadableFile
from labelwright.files.tables import fixed_width
from labelwright.files.tables.dialects import CHARACTERS, guess_dialect, guess_separators
from labelwright.files.tables.source import SEPARATORS, Row, Source, check_cells
from labelwright.files.tables.splitting import NO_SEPARATOR, Dialect, split_rows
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
        self.separator, *rivals = guess_separators(text.head, name)
        if rivals:
            message = _("The lines can be split in more than one way. Which is the separator?")
            choices = tuple((each, _(SEPARATORS[each])) for each in [self.separator, *rivals])
            self.doubts["separator"] = Doubt("separator", message, choices)

    def rows(self) -> Iterator[Row]:
        whole = filter(None, self.text.line_batches())
        batches = chain([next(whole, [])[self._first_line - 1 :]], whole)
        if self.separator == "spaces" or (self._is_markdown and self.separator == "pipe"):
            return self._laid_out_rows(chain.from_iterable(batches))
        return split_rows(batches, self._dialect, self.problems, self._first_line)

    @cached_property
    def _dialect(self) -> Dialect:
        head = self.text.head.partition("\n")[2] if self._first_line > 1 else self.text.head
        return guess_dialect(head, _CHARACTERS.get(self.separator, self.separator))

    def _laid_out_rows(self, lines: Iterator[str]) -> Iterator[Row]:
        """Text that was padded for the eye: the padding is no part of the cells."""
        gaps = fixed_width.find_gaps(self.text.head.splitlines()[:300])
        for number, line in enumerate(lines, self._first_line):
            if self.separator == "spaces":
                cells = fixed_width.split_line(line, gaps)
            elif _MARKDOWN_RULE.fullmatch(line) and line.count("-") > line.count("|"):
                continue
            else:
                parts = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
                cells = [part.strip().replace("\\|", "|") for part in parts]
            check_cells(number, cells)
            yield Row(number, cells)


def _checked(separator: str) -> str:
    separator = _NAMES.get(separator, separator)
    if separator in SEPARATORS or (len(separator) == 1 and separator not in '"\r\n'):
        return separator
    raise UnreadableFile(
        _("The separator is one character or one of %(choices)s, not %(given)s.")
        % {"choices": ", ".join(SEPARATORS), "given": repr(separator)}
    )
