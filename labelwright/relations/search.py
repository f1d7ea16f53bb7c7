"""Finds whole words, whatever their case and accents, and shows a hit among the words around it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import re2

_QUOTES = '"“”„«»'
_TERMS = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]+)[{_QUOTES}]|([^\s{_QUOTES}]+)")
_APOSTROPHES = "'’‘`´"
_MOST_TERMS, _LONGEST = 20, 200
_AROUND = 45
# These scripts put no space between words.
_UNSPACED = re2.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]")


class Term(NamedTuple):
    #: Folded text that every hit holds, which is much faster to look for.
    clue: str
    #: For RE2. Its one group is the hit.
    pattern: str


class Hit(NamedTuple):
    before: str
    words: str
    after: str


def terms(search: str) -> list[Term]:
    """Each word, "phrase in quotes" or start* must be in the row."""
    found = (_fold(phrase or word)[:_LONGEST] for phrase, word in _TERMS.findall(search))
    return [_term(text) for text in found if text.strip()][:_MOST_TERMS]


def condition(search: str) -> tuple[list[str], list[Any]]:
    """As SQL over the parts, and its values."""
    wanted = terms(search)
    sql = "CASE WHEN contains(folded, ?) THEN regexp_matches(folded, ?) ELSE false END"
    return [sql] * len(wanted), [value for term in wanted for value in term]


def hits(search: str, texts: Iterable[str]) -> list[Hit]:
    """For each term, its first hit in the first of the texts that has one."""
    found, waiting = [], terms(search)
    for text in texts:
        if not waiting:
            break
        folded = _fold(text)
        for term in [term for term in waiting if term.clue in folded]:
            if match := re2.search(term.pattern, folded):
                found.append(_hit(text, *match.span(1)))
                waiting.remove(term)
    return found


def _term(text: str) -> Term:
    is_start = text.endswith("*") and len(text.strip("* ")) > 0
    words = (text.rstrip("*") if is_start else text).split()
    # Within a phrase, any signs may stand between two words.
    body = r"[^\pL\pN\n]+".join("".join(map(_escaped, word)) for word in words)
    start, end = _boundary(words[0][0]), "" if is_start else _boundary(words[-1][-1])
    pattern = (f"(?:^|{start})" if start else "") + f"({body})" + (f"(?:$|{end})" if end else "")
    return Term(max(re.split(f"[ {_APOSTROPHES}]", " ".join(words)), key=len), pattern)


def _escaped(character: str) -> str:
    return f"[{_APOSTROPHES}]" if character in _APOSTROPHES else rf"\x{{{ord(character):x}}}"


def _boundary(edge: str) -> str:
    """What may stand beside a word's first or last character. "2" is a word of "2qtos"."""
    if _UNSPACED.match(edge):
        return ""
    if edge.isalpha():
        return rf"[^\pL]|{_UNSPACED.pattern}"
    return r"[^\pN]" if edge.isnumeric() else ""


def _fold(text: str) -> str:
    return text.lower() if text.isascii() else "".join(map(_folded, text))


@lru_cache(maxsize=1 << 14)
def _folded(character: str) -> str:
    """As DuckDB's lower(strip_accents()) has it."""
    letters = (
        each for each in unicodedata.normalize("NFD", character) if unicodedata.category(each)[0] != "M"
    )
    return unicodedata.normalize("NFC", "".join(letters)).lower()


def _hit(text: str, start: int, end: int) -> Hit:
    """`start` and `end` count the folded text's characters."""
    if not text.isascii():
        places = [place for place, character in enumerate(text) for _each in _folded(character)]
        start, end = places[start], places[end] if end < len(places) else len(text)
    before, after = text[max(start - _AROUND, 0) : start], text[end : end + _AROUND]
    return Hit("…" * (start > _AROUND) + before, text[start:end], after + "…" * (end + _AROUND < len(text)))
