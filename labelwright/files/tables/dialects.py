"""How a text table is written. CleverCSV finds quotes and escapes, and picks among separators that fit.

The candidates are ours: alone it takes the comma of "Roe, Ann;Leeds, UK", and it never says that two fit.
"""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from labelwright.files.content import is_named
from labelwright.files.tables.fixed_width import is_aligned
from labelwright.files.tables.splitting import Dialect
from labelwright.files.text import HEAD_LENGTH

CHARACTERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ","}
_SAMPLE_ROWS = 300
_QUOTED = re.compile(r'(?<![^,;\t|\r\n])( *+)"(?:[^"]++|"")*+" *+(?![^,;\t|\r\n])')
_SINGLE_QUOTED = re.compile(r"(?<![^,;\t|\r\n])( *+)'[^'\r\n]*+'(?![^,;\t|\r\n])")
_ENTITY = re.compile(r"&#?\w{1,8};")
# 1,250,000 or 1.250,5, as a cell of its own or with a currency or unit.
_COMMA_NUMBER = re.compile(
    r"(?<![^\s$€£¥(+;|-])(?:\d{1,3}(?:,\d{3}){1,6}|(?:\d{1,3}(?:[. \xa0]\d{3}){1,6}|\d++),\d{1,2})(?![\d,])"
)
_SURELY_ONE_NUMBER = re.compile(r"^\D{0,2}[$€£¥]|,\d+ ?[%€]|,0\d|\d[. \xa0]\d{3},|,\d+ [^\W\d]")
_PROSE = re.compile(r"[,;] (?! )")


class _Trial(NamedTuple):
    separator: str
    width: int
    even_rows: int
    evenness: float
    rows: list[list[str]]


def guess_separators(head: str, name: str = "") -> list[str]:
    """The likeliest, and after it any other that fits as well."""
    if len(head) >= HEAD_LENGTH:  # It may be cut short.
        head = head[: head.rfind("\n") + 1 or None]
        head += '"' * (head.count('"') % 2)
    lines = _lines(_ENTITY.sub("&", _SINGLE_QUOTED.sub(r"\1x", _QUOTED.sub(r'\1"x"', head))))
    trials = [trial for each in CHARACTERS if (trial := _try(each, lines))]
    # Beside another separator, the commas of "Leeds, UK" and "4,50" are part of their values.
    bare = "".join(_PROSE.sub(" ", _COMMA_NUMBER.sub("0", line)) for line in lines)
    plain = [trial for trial in trials if bare.count(CHARACTERS[trial.separator]) >= trial.even_rows / 2]
    if not plain and is_aligned(lines):
        return ["spaces"]
    fitting = [trial for trial in plain or trials if not _is_punctuation(trial)]
    if not fitting:
        return ["none", *(trial.separator for trial in trials if trial.evenness > 0.9)]
    most = max(trial.even_rows for trial in fitting)
    best = [trial for trial in fitting if trial.even_rows == most]
    tab = fitting[0]
    if tab.separator == "tab" and (tab.evenness > 0.9 or tab in best or is_named(name, ".tsv", ".tab")):
        return ["tab"]
    if len(best) > 1:
        found = _sniff(lines, [CHARACTERS[trial.separator] for trial in best]).delimiter
        return sorted((trial.separator for trial in best), key=lambda each: CHARACTERS[each] != found)
    [only] = best
    unsplit = sum(len(cells) == 1 for cells in only.rows) > len(only.rows) / 3
    unsure = unsplit or (only.separator == "comma" and _could_be_numbers(only))
    return [only.separator, "none"] if unsure else [only.separator]


def guess_dialect(head: str, delimiter: str) -> Dialect:
    """Single quotes and backslashes are also plain text, so they count only where they explain the rows."""
    lines = [line for line in _lines(_QUOTED.sub(r'\1"x"', head)) if delimiter in line]
    unspaced = re.compile(f"{re.escape(delimiter)}[^ {re.escape(delimiter)}]")
    spaced = delimiter != " " and bool(lines) and not any(map(unspaced.search, lines))
    usual = Dialect(delimiter, skipinitialspace=spaced)
    mark = re.escape(delimiter)
    opening = re.compile(rf"(?:^|{mark}) ?'")
    telling = [line for line in lines if opening.search(line)]
    # The sniffer gets the lines that can tell, wherever in the head they are.
    signs = [line for line in _lines(head) if opening.search(line) or "\\" in line]
    if not signs:
        return usual
    found = _sniff(list(dict.fromkeys(_lines(head)[:20] + signs[:20])), [delimiter])._replace(
        skipinitialspace=spaced
    )
    if found.delimiter != delimiter:
        return usual
    all_quoted = found.quotechar == "'" and len(telling) >= len(lines) - 1 and len(telling) > 1
    escapes_quotes = found.escapechar and any('\\"' in line for line in signs)
    gain = _even_rows(head, found) - _even_rows(head, usual)
    return found if gain > 0 or (gain == 0 and (all_quoted or escapes_quotes)) else usual


def _sniff(lines: list[str], delimiters: list[str]) -> Dialect:
    from clevercsv import Detector

    # Its time grows with the square of a cell's length.
    runs = re.compile(r"""([^,;\t|"'\\\r\n]{30})[^,;\t|"'\\\r\n]++|(["'][^"'\\\r\n]{30})[^"'\\\r\n]{300,}+""")
    sample = "".join(runs.sub(r"\1\2", line)[:2000].rstrip("\r\n") + "\n" for line in lines[:50])
    found = Detector().detect(sample, delimiters=delimiters)
    if found is None:
        return Dialect(delimiters[0])
    return Dialect(
        found.delimiter or "",
        "'" if found.quotechar == "'" else '"',
        "\\" if found.escapechar == "\\" else None,
    )


def _even_rows(head: str, dialect: Dialect) -> int:
    widths: Counter[int] = Counter()
    rows = csv.reader(_lines(head), strict=True, **dialect._asdict())
    for _line in _lines(head):
        with suppress(csv.Error, StopIteration):
            widths[len(next(rows))] += 1
    return max(widths.values(), default=0)


def _lines(text: str) -> list[str]:
    return [line for line in io.StringIO(text, newline="") if line.strip()][:_SAMPLE_ROWS]


def _try(separator: str, lines: list[str]) -> _Trial | None:
    rows = [line.rstrip("\r\n").split(CHARACTERS[separator]) for line in lines]
    split = [cells for cells in rows if len(cells) > 1]
    if not split:
        return None
    width, count = Counter(map(len, split)).most_common(1)[0]
    # Title lines must not count against it.
    titles = min(list(map(len, rows)).index(width), 100 if count > 2 else 2 * count - 1)
    others = sum(len(cells) > 1 for cells in rows[titles:]) - count
    evenness = (count + others / 2) / (len(rows) - titles * 0.98)
    return _Trial(separator, width, count, evenness, rows[titles:]) if evenness >= 0.45 else None


def _is_punctuation(trial: _Trial) -> bool:
    """Whether the character belongs to the values of one column: "Leeds, UK" or "R$ 4,50"."""
    if trial.separator == "tab" or not trial.rows:
        return False
    if trial.separator == "comma" and _could_be_numbers(trial):
        texts = [",".join(cells) for cells in trial.rows]
        return trial.evenness < 1 or len(trial.rows[0]) == 1 or any(map(_SURELY_ONE_NUMBER.search, texts))
    joints = [pair for cells in trial.rows for pair in pairwise(cells)]
    spaced = sum(right.startswith(" ") for _, right in joints)
    in_numbers = sum(left[-1:].isdigit() and right[:1].isdigit() for left, right in joints)
    if trial.separator == "pipe":
        return trial.evenness < 0.7
    if trial.separator == "comma" and spaced and spaced + in_numbers == len(joints) and spaced < len(joints):
        return trial.evenness < 0.9 or trial.width == 2
    if spaced < 0.9 * len(joints):
        return False
    if trial.evenness < 0.85:
        return True
    return trial.width == 2 and trial.separator == "comma" and not _is_name_and_number(trial)


def _could_be_numbers(trial: _Trial) -> bool:
    """Whether nearly every comma is inside a number, and no name comes before it."""
    texts = [",".join(cells) for cells in trial.rows if len(cells) > 1]
    fitting = sum(
        "," not in _COMMA_NUMBER.sub("", text) and not re.match(r"[^\W\d]{4}", text) for text in texts
    )
    return fitting > 0 and fitting >= 0.9 * len(texts)


def _is_name_and_number(trial: _Trial) -> bool:
    def is_number(cell: str) -> bool:
        return bool(re.fullmatch(r"[-+$€£]?\d[\d.]*", cell.strip()))

    return all(
        is_number(cells[-1]) or is_number(cells[0]) for cells in trial.rows[1:] or trial.rows
    ) and not all(re.search(r"[^\W\d]\.? \d\d?$", cells[0]) for cells in trial.rows)
