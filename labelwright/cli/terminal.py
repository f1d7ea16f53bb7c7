"""Keeps a user's text from giving orders to a terminal."""

import re

# C0 but for tab and the line ends, DEL, C1, and the marks that reorder the text around them.
_CODES = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069"
_IN_A_LINE = re.compile(rf"[{_CODES}\r\n]")
_IN_LINES = re.compile(rf"[{_CODES}]|\r(?!\n)")


def escape_line(text: str) -> str:
    """Line ends are escaped too, so that a cell cannot pose as another message."""
    return _IN_A_LINE.sub(_as_escape, text)


def escape_lines(text: str) -> str:
    return _IN_LINES.sub(_as_escape, text)


def _as_escape(code: re.Match[str]) -> str:
    """As JSON writes it, so that a line of JSONL means the same."""
    return f"\\u{ord(code[0]):04x}"
