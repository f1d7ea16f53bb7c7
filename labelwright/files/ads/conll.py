"""CoNLL: a token and its tag on each line, and a blank line after each ad."""

import re
from collections.abc import Iterator
from itertools import pairwise

from labelwright.files.ads.plain import blocks, head_lines
from labelwright.files.ads.source import TextSource
from labelwright.files.ads.token_tags import (
    SPACE_IN_TAG,
    TAG,
    Tokenizer,
    joined,
    places_in,
    spans_of,
    token_edges,
)
from labelwright.files.ads.types import Ad
from labelwright.files.errors import Problem
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

#: The format has no way to say that tags are a model's. This line, above an ad's tokens, does. It has two
#: columns because doccano and spaCy know no comments, and stop at any other line.
_BY_A_MODEL = "#labelwright=model\tO\n"
_MODEL_MARK = re.compile(r"# ?labelwright ?= ?model(\s+O)?\s*")
#: And this one names an attribute that nobody looked for in the ad.
_UNCHECKED = "#unchecked=%s\tO\n"
_UNCHECKED_MARK = re.compile(r"#unchecked=(\S+)(\s+O)?\s*")
_HEADER = re.compile(
    r"(\S+\s+)?(tokens?|words?|form)\s(.*\s)?(ner|ner_tags?|tags?|labels?)\s*", re.IGNORECASE
)


class Conll(TextSource):
    """Reads IOB1, IOB2, IOBES and BILOU. The format keeps no spacing, so tokens are joined by a space."""

    format = "conll"

    def _read(self) -> Iterator[Ad | Problem]:
        token_column = int(_is_numbered(self._text))
        for first, lines in blocks(self._text.lines()):
            rows = [(n, _columns(line)) for n, line in enumerate(lines, first) if _is_token(n, line)]
            if bad := next((n for n, columns in rows if not _is_tagged(columns[token_column:])), None):
                yield self._reject(bad, _("A token and then a tag, such as O or B-price, were expected."))
            elif rows:
                tokens = [columns[token_column] for _n, columns in rows]
                # In the two columns that we write, a text reads back the same whatever its script.
                text = " ".join(tokens) if lines[-1].count("\t") == 1 else joined(tokens)
                spans, fault = spans_of(places_in(text, tokens), (columns[-1] for _n, columns in rows))
                predicted = any(map(_MODEL_MARK.fullmatch, lines))
                marks = filter(None, map(_UNCHECKED_MARK.fullmatch, lines))
                unchecked = tuple(mark[1].replace(SPACE_IN_TAG, " ") for mark in marks)
                yield Ad(
                    text, tuple(spans), not predicted, predicted, fault, line=rows[0][0], unchecked=unchecked
                )


def looks_like_conll(text: TextFile) -> bool:
    rows = _first_rows(text)
    return bool(rows) and sum(map(_is_tagged, rows)) >= 0.8 * len(rows)


def conll_block(ad: Ad, tokenize: Tokenizer) -> str:
    """In IOB2. A span is cut at its spaces only, so that its value reads back as it was written."""
    edges = token_edges(ad, tokenize)
    for start, end, *_label in ad.spans:
        edges.difference_update(range(start + 1, end))
    starting = {span.start: span for span in ad.spans}
    lines = [_BY_A_MODEL] if ad.predicted else []
    lines += [_UNCHECKED % SPACE_IN_TAG.join(name.split()) for name in ad.unchecked]
    for start, end in pairwise(sorted(edges)):
        label = SPACE_IN_TAG.join(starting[start].label.split()) if start in starting else ""
        for count, token in enumerate(ad.text[start:end].split()):
            tag = f"{'I' if count else 'B'}-{label}" if label else "O"
            lines.append(f"{token}\t{tag}\n")
    return "".join(lines) + "\n"


def _is_numbered(text: TextFile) -> bool:
    """True if the first column counts the tokens, in each ad or right through the file."""
    rows = list(filter(_is_tagged, _first_rows(text)))
    if not rows or not all(len(row) > 2 and re.fullmatch(r"[0-9]{1,9}", row[0]) for row in rows):
        return False
    numbers = [int(row[0]) for row in rows]
    return numbers[0] <= 1 and sum(b in (a + 1, numbers[0]) for a, b in pairwise(numbers)) >= len(rows) // 2


def _first_rows(text: TextFile) -> list[list[str]]:
    return [_columns(line) for n, line in enumerate(head_lines(text)[:300], 1) if _is_token(n, line)]


def _columns(line: str) -> list[str]:
    line = line.strip()
    return [column.strip() for column in line.split("\t")] if "\t" in line else line.split()


def _is_tagged(columns: list[str]) -> bool:
    return len(columns) > 1 and bool(TAG.fullmatch(columns[-1]))


def _is_token(number: int, line: str) -> bool:
    if line.startswith("#"):
        return _is_tagged(_columns(line)) and not (
            _MODEL_MARK.fullmatch(line) or _UNCHECKED_MARK.fullmatch(line)
        )
    is_header = number == 1 and len(line) < 200 and _HEADER.fullmatch(line)
    return bool(line.strip()) and not is_header and not line.startswith("-DOCSTART-")
