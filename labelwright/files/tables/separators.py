"""Guesses the separator: the one that gives even rows, and cells that a person might have written."""

import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from labelwright.files.content import is_named
from labelwright.files.errors import Problems
from labelwright.files.limits import COLUMNS, OverLimit
from labelwright.files.tables.splitting import split_rows
from labelwright.files.text import HEAD_LENGTH

CHARACTERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ","}
_SAMPLE_ROWS = 300
WIDE_SPACE = re.compile(r"[ \t]{2,}|\t")
# In prose a comma, semicolon or bar has a space after it; in a number a comma has digits around it.
_OUT_OF_PLACE = re.compile(r'\t|;(?! )|\|(?! )|(?<!\d),(?! )|,(?![ \d])|^"|"[,;|]|[,;|]"')
_ENTITY = re.compile(r"&#?\w{1,8};")
# 1,250,000 or 1.250,5, as a cell of its own or with a currency or unit.
_COMMA_NUMBER = re.compile(
    r"(?:^|(?<=[\s$€£¥(+-]))(?:\d{1,3}(?:,\d{3})+|(?:\d{1,3}(?:[. \xa0]\d{3})+|\d+),\d{1,2})(?![\d,])"
)
_SURELY_ONE_NUMBER = re.compile(r"^\D{0,2}[$€£¥]|,\d+ ?[%€]|,0\d|\d[. \xa0]\d{3},|,\d+ [^\W\d]")


class Guess(NamedTuple):
    separator: str
    rival: str = ""


class _Trial(NamedTuple):
    separator: str
    width: int
    evenness: float
    oddities: float
    rows: list[list[str]]

    @property
    def score(self) -> float:
        return self.evenness - 0.3 * self.oddities / (1 + self.oddities)


def guess_separator(head: str, name: str = "") -> Guess:
    lines = io.StringIO(head, newline="").readlines()
    if len(head) >= HEAD_LENGTH and len(lines) > 1 and not head.endswith("\n"):
        lines.pop()  # It may be cut short.
    trials = [trial for each in CHARACTERS if (trial := _try(each, lines))]
    named = "tab" if is_named(name, ".tsv", ".tab") else ""
    trials.sort(key=lambda trial: -trial.score - 0.3 * (trial.separator == named))
    prose = [trial for trial in trials if _is_punctuation(trial)]
    trials = [trial for trial in trials if trial not in prose]
    if not trials:
        rival = next((trial.separator for trial in prose if trial.evenness > 0.9), "")
        return Guess("spaces") if _is_aligned(lines[:_SAMPLE_ROWS]) else Guess("none", rival)
    best = trials[0]
    if len(trials) > 1 and trials[1].score > best.score - 0.06:
        return Guess(best.separator, trials[1].separator)
    unsure = best.evenness < (0.6 if best.separator == "tab" else 0.8) or (
        best.separator == "comma" and _could_be_numbers(best)
    )
    return Guess(best.separator, "none" if unsure else "")


def _try(separator: str, lines: list[str]) -> _Trial | None:
    character = CHARACTERS[separator]
    if not any(character in line for line in lines[:_SAMPLE_ROWS]):
        return None
    rows = _sample(lines, character)
    if not rows:  # Nothing but separators, or a first row past the limits.
        return _Trial(separator, 2, 0.5, 0, [])
    split = [cells for cells in rows if len(cells) > 1]
    if not split:
        return None
    # Title lines hold no separator, and must not count against it.
    titles = min(rows.index(split[0]), 6, 2 * len(split) - 1)
    width, count = Counter(map(len, split)).most_common(1)[0]
    evenness = (count + (len(split) - count) / 2) / (len(rows) - titles * 0.9)
    if evenness < 0.45:
        return None
    oddities = sum(
        len(_OUT_OF_PLACE.findall(_ENTITY.sub("&", cell))) for cells in split[:50] for cell in cells
    )
    if any(f'{character}"' in line or f'"{character}' in line for line in lines[:_SAMPLE_ROWS]):
        oddities //= 4  # Quoted cells may hold anything.
    return _Trial(separator, width, evenness, oddities / len(split[:50]), rows[titles:])


def _sample(lines: list[str], character: str) -> list[list[str]]:
    plain = (_ENTITY.sub("&", line) for line in lines) if character == ";" else lines
    rows: list[list[str]] = []
    # Refusing is left to the reading, which knows whether this is the separator.
    with suppress(OverLimit):
        for row in islice(split_rows(plain, character, Problems()), _SAMPLE_ROWS):
            if "".join(row.cells).strip():
                rows.append(row.cells[: COLUMNS.value + 1])
    return rows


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


def _is_aligned(lines: list[str]) -> bool:
    widths = Counter(len(WIDE_SPACE.split(line.strip())) for line in lines if line.strip())
    if not widths or any(line.startswith('"') for line in lines):
        return False
    width, count = widths.most_common(1)[0]
    return width > 1 and count > 1 and count >= 0.8 * widths.total()
