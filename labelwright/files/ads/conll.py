"""CoNLL: a token and its tag on each line, and a blank line after each ad."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from labelwright.files.ads.plain import blocks, head_lines
from labelwright.files.ads.source import TextSource
from labelwright.files.ads.types import Ad, Span
from labelwright.files.errors import Problem
from labelwright.files.text import TextFile
from labelwright.translation import gettext as _

#: The start and end of each token of a text.
Tokenizer = Callable[[str], Iterable[tuple[int, int]]]

_TAG = re.compile(r"O|([BIESLU])-(\S.*)")
#: The format has no way to say that tags are a model's. This comment, above an ad's tokens, does.
_BY_A_MODEL = "# labelwright = model"


class Conll(TextSource):
    """Reads IOB1, IOB2, IOBES and BILOU. The format keeps no spacing, so tokens are joined by a space."""

    format = "conll"

    def _read(self) -> Iterator[Ad | Problem]:
        for first, lines in blocks(self._text.lines()):
            rows = [(number, _columns(line)) for number, line in enumerate(lines, first) if _is_token(line)]
            if bad := next((number for number, columns in rows if not _is_tagged(columns)), None):
                yield self._reject(bad, _("A token and then a tag, such as O or B-price, were expected."))
            elif rows:
                predicted = _BY_A_MODEL in map(str.strip, lines)
                yield _ad([(columns[0], columns[-1]) for _, columns in rows], rows[0][0], predicted)


def looks_like_conll(text: TextFile) -> bool:
    rows = [_columns(line) for line in head_lines(text)[:300] if _is_token(line)]
    return bool(rows) and sum(map(_is_tagged, rows)) >= 0.8 * len(rows)


def conll_block(ad: Ad, tokenize: Tokenizer) -> str:
    """In IOB2. A token is cut where a span starts or ends inside it, so that no span grows."""
    edges = {edge for token in tokenize(ad.text) for edge in token}
    edges |= {0, len(ad.text), *(edge for span in ad.spans for edge in span[:2])}
    waiting = list(reversed(ad.spans))
    lines = [_BY_A_MODEL + "\n"] if ad.predicted else []
    previous = None
    for start, end in pairwise(sorted(edges)):
        while waiting and waiting[-1].end <= start:
            waiting.pop()
        span = waiting[-1] if waiting and waiting[-1].start <= start else None
        for token in ad.text[start:end].split():
            tag = f"{'I' if span == previous else 'B'}-{' '.join(span.label.split())}" if span else "O"
            lines.append(f"{token}\t{tag}\n")
            previous = span
    return "".join(lines) + "\n"


def _columns(line: str) -> list[str]:
    line = line.strip()
    return [column.strip() for column in line.split("\t")] if "\t" in line else line.split()


def _is_tagged(columns: list[str]) -> bool:
    return len(columns) > 1 and bool(_TAG.fullmatch(columns[-1]))


def _is_token(line: str) -> bool:
    is_comment = line.startswith("#") and not _is_tagged(_columns(line))
    return bool(line.strip()) and not is_comment and not line.startswith("-DOCSTART-")


def _ad(tokens: list[tuple[str, str]], line: int, predicted: bool) -> Ad:
    spans: list[Span] = []
    start, open_label = 0, ""
    for token, tag in tokens:
        end = start + len(token)
        prefix, _dash, label = tag.partition("-")
        if prefix in "IEL" and label == open_label:
            spans[-1] = spans[-1]._replace(end=end)
        elif label:
            spans.append(Span.labelled(start, end, label))
        start, open_label = end + 1, label if prefix in "BI" else ""
    fault = "" if all(span.attribute for span in spans) else _("A tag names no attribute.")
    named = tuple(span for span in spans if span.attribute)
    text = " ".join(token for token, _tag in tokens)
    return Ad(text, named, tagged=not predicted, predicted=predicted, fault=fault, line=line)
