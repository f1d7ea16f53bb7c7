"""Keeps users' data and one-time links out of the log."""

import logging
import re
import traceback
from typing import Any

_SECRET_PATH = re.compile(r"/(join|reset|welcome)/\S+")


class DiscreetFormatter(logging.Formatter):
    """An exception's text often quotes a cell, so only its type and its stack are logged."""

    def formatException(self, ei: Any) -> str:
        lines: list[str] = []
        error, seen = ei[1], set()
        while error is not None and id(error) not in seen:
            seen.add(id(error))
            kind = type(error).__name__
            if isinstance(error, OSError) and error.strerror:
                kind += f": {error.strerror}"
            lines += [
                f"{'Caused by' if lines else 'Raised'} {kind}, at:\n",
                *traceback.format_tb(error.__traceback__),
            ]
            error = error.__cause__ or error.__context__
        return "".join(lines) + "LABELWRIGHT_DEBUG=1 adds the exception's text."

    def formatMessage(self, record: logging.LogRecord) -> str:
        record.message = _SECRET_PATH.sub(r"/\1/…", record.message)
        return super().formatMessage(record)

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # Another handler may have left its own rendering.
        return super().format(record)
