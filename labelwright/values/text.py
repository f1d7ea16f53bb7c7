"""What is no part of a value: HTML entities, invisible marks and, for comparing, case and accents."""

import html
import re
import unicodedata
from html.entities import html5

# Only with its semicolon: html.unescape alone would read the &copy of a link's "?a=1&copy=2".
ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
# Direction marks, zero-width spaces and the soft hyphen. Not the joiners, which Persian and emoji need.
INVISIBLE = re.compile("[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")

# What people and programs write, in lower case, for a value that is missing.
MISSING = frozenset(["-", "--", "–", "—", "?", "na", "n/a", "n/d", "nan", "null"])
PLACEHOLDERS = MISSING | {"none", "unknown", "#n/a", "#n/d", "#div/0!", "#name?", "#num!", "#ref!", "#value!"}


def clean(text: str) -> str:
    if "&" in text:
        text = ENTITY.sub(lambda entity: unescaped(entity[0]), text)
    return (text if text.isascii() else INVISIBLE.sub("", text)).strip()


def unescaped(entity: str) -> str:
    return html.unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)


def fold(text: str) -> str:
    """Without case or accents, so that `Suíte` and `suite` count as one."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(c for c in letters if not "\u0300" <= c <= "\u036f").strip() or text


def words(text: str) -> list[str]:
    """Its numbers and its runs of letters, folded."""
    return _WORD.findall(fold(text))
