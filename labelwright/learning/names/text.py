"""Small readings of cells and labels that several parts of the engine share."""

import re
from functools import lru_cache

from labelwright.values.text import fold

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])")


def words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def spoken(label: str) -> str:
    """A label as prose would have it: releaseDate and RELEASE_DATE are "release date"."""
    return " ".join(_CAMEL.sub(" ", label).replace("_", " ").lower().split()) or label


@lru_cache(maxsize=8192)
def key(label: str) -> str:
    """Equal for spellings of one name."""
    return fold(spoken(label))


def shape(cell: str) -> str:
    """A cell's outline: "AB-1234" is "A-9" and "Miles Davis" is "Aa Aa"."""
    classes = ("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in cell)
    return re.sub(r"(.)\1+", r"\1", "".join(classes))


def clip(text: str, length: int) -> str:
    """At most `length` characters, ending with a whole word where that loses little."""
    if len(text) <= length:
        return text
    whole = text[: length + 1].rpartition(" ")[0]
    return whole if len(whole) > length // 2 else text[:length]
