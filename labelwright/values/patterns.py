"""A person's regular expressions. They run in RE2, whose time is linear in the text, so none can hang."""

import re
from collections.abc import Callable
from functools import lru_cache

import re2

# RE2's own \w is ASCII, and would reject "São".
_WORD_CHARACTERS = r"\pL\pM\pN_"
_PIECE = re.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]", re.DOTALL)
_ESCAPE = re.compile(r"\\.", re.DOTALL)


class BadPattern(ValueError):
    pass


@lru_cache(maxsize=256)
def matcher(pattern: str) -> Callable[[str], object]:
    """A test of whether the whole of a text matches."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(_PIECE.sub(_with_all_letters, pattern), options).fullmatch
    except re2.error as error:
        cause = error.args[0]
        raise BadPattern(cause.decode(errors="replace") if isinstance(cause, bytes) else cause) from error


def _with_all_letters(piece: re.Match[str]) -> str:
    if piece[0].startswith("["):
        return _ESCAPE.sub(lambda escape: _WORD_CHARACTERS if escape[0] == r"\w" else escape[0], piece[0])
    return {r"\w": f"[{_WORD_CHARACTERS}]", r"\W": f"[^{_WORD_CHARACTERS}]"}.get(piece[0], piece[0])
