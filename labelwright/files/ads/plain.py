"""Ads without tags in a text file: a line each, or a paragraph each."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from statistics import mean, median

from labelwright.files.ads.prose import is_text_name, may_be_heading, word_count
from labelwright.files.ads.source import TextSource, first_row_doubt
from labelwright.files.ads.types import Ad, Options
from labelwright.files.errors import Doubt
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

_MOST_LINES_IN_AN_AD = 30
_FEWEST_WORDS_IN_AN_AD = 3
#: Standard errors. Three ads of two lines each reach it if all their first lines differ from the second.
_SIGNIFICANT = 2.4


class Lines(TextSource):
    format = "lines"

    def __init__(self, text: TextFile, options: Options) -> None:
        super().__init__(text, options)
        first, *others = [line for line in head_lines(text)[:-1][:200] if line.strip()] or [""]
        is_named = bool(others) and is_text_name(first) and " " not in first.strip()
        self._has_heading = options.first_row != "data" if options.first_row else is_named
        if not options.first_row and not is_named and may_be_heading(first, others):
            self.doubts["first_row"] = first_row_doubt(first)

    def _read(self) -> Iterator[Ad]:
        is_heading = self._has_heading
        for number, line in enumerate(self._text.lines(), 1):
            if not line.strip():
                continue
            if is_heading:
                self.problems.add(number, _("Set aside as a heading: %s") % repr(line.strip()[:80]))
                is_heading = False
            else:
                yield Ad(line.rstrip("\r\n"), line=number)


class Paragraphs(TextSource):
    format = "paragraphs"

    def _read(self) -> Iterator[Ad]:
        for number, lines in blocks(self._text.lines()):
            yield Ad("".join(lines).rstrip("\r\n"), line=number)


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
    runs = [lines for _number, lines in blocks(head_lines(text))]
    sizes = list(map(len, runs))
    if len(sizes) < 2 or max(sizes) == 1 or mean(sizes) > _MOST_LINES_IN_AN_AD:
        return Lines(text, options)
    are_regular = mean(sizes) <= 2 * len(sizes)
    show_paragraphs = _show_paragraphs(runs)
    if are_regular and show_paragraphs:
        return Paragraphs(text, options)
    source = Paragraphs(text, options) if are_regular else Lines(text, options)
    if are_regular or show_paragraphs:
        choices = (("lines", _("An ad on each line")), ("paragraphs", _("Ads between blank lines")))
        message = _("Each line could be an ad, or the blank lines could divide the ads.")
        source.doubts["format"] = Doubt("format", message, choices[::-1] if are_regular else choices)
    return source


def _show_paragraphs(runs: list[list[str]]) -> bool:
    """If each line is an ad, each says enough to be one, and those after a blank line are like the rest."""
    firsts = [run[0].strip() for run in runs]
    others = [line.strip() for run in runs for line in run[1:]]
    if len(runs) >= 5 and median(map(len, runs)) == 1:
        return True
    are_scraps = [word_count(line) < _FEWEST_WORDS_IN_AN_AD for line in firsts + others]
    if len(runs) < 3:
        return 0.3 <= mean(are_scraps) < 1
    middle = median(map(len, firsts + others))
    traits: list[Callable[[str], bool]] = [
        lambda line: len(line) > middle,
        lambda line: line[0].isupper(),
        lambda line: line[-1] in ".!?。",
        lambda line: any(map(str.isdigit, line)),
    ]
    return 0.3 <= mean(are_scraps) < 1 or any(_differ(firsts, others, trait) for trait in traits)


def _differ(some: list[str], others: list[str], trait: Callable[[str], bool]) -> bool:
    """A z-test of two proportions."""
    share = mean(map(trait, some + others))
    error = math.sqrt(share * (1 - share) * (1 / len(some) + 1 / len(others)))
    return abs(mean(map(trait, some)) - mean(map(trait, others))) > max(0.25, _SIGNIFICANT * error)
