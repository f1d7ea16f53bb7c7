"""What this machine has asked of a remote service: answers, requests today, and whose turn is next.

It is a SQLite file in the data folder, so all commands and workers there share one cache, one rate
and one budget. Deleting the file loses nothing else.
"""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from labelwright import environment
from labelwright.errors import LabelwrightError
from labelwright.translation import gettext as _

_FILE = "remote-1.sqlite3"  # The number is the format's version.
_DAY = 86_400
_KEEP_ANSWERS = 30 * _DAY
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer TEXT NOT NULL, stored REAL NOT NULL);
    CREATE INDEX IF NOT EXISTS answers_by_age ON answers (stored);
    CREATE TABLE IF NOT EXISTS services (
        url TEXT PRIMARY KEY, day INTEGER NOT NULL, used INTEGER NOT NULL, next_turn REAL NOT NULL
    );
"""


@dataclass(frozen=True)
class Budget:
    """Requests to one service since midnight UTC. Cached answers are free; retries are not."""

    used: int
    limit: int

    @property
    def left(self) -> int:
        return max(0, self.limit - self.used)

    def __str__(self) -> str:
        numbers = {"used": f"{self.used:,}", "limit": f"{self.limit:,}", "left": f"{self.left:,}"}
        return _("%(used)s of %(limit)s queries used today, %(left)s left.") % numbers


class RequestCache:
    def __init__(self, url: str) -> None:
        self._url = url
        self._limit = environment.whole_number("LABELWRIGHT_QUERY_BUDGET", 10_000)

    def recall(self, request: object) -> Any:
        """The stored answer, or None."""
        with _transaction() as db:
            row = db.execute(
                "SELECT answer FROM answers WHERE key = ? AND stored > ?",
                (self._key(request), time.time() - _KEEP_ANSWERS),
            ).fetchone()
        return json.loads(row[0]) if row else None

    def remember(self, request: object, answer: object) -> None:
        now = time.time()
        with _transaction() as db:
            db.execute("DELETE FROM answers WHERE stored <= ?", (now - _KEEP_ANSWERS,))
            db.execute("REPLACE INTO answers VALUES (?, ?, ?)", (self._key(request), json.dumps(answer), now))

    def budget(self) -> Budget:
        with _transaction() as db:
            return Budget(self._state(db)[0], self._limit)

    def take_turn(self, interval: float) -> float | None:
        """0 if a request may go now, and it is then counted; else seconds to wait. None: no budget left."""
        with _transaction() as db:
            used, next_turn = self._state(db)
            now = time.time()
            if used >= self._limit:
                return None
            if now < next_turn:
                return next_turn - now
            self._store(db, used + 1, now + interval)
            return 0

    def hold_off(self, seconds: float) -> None:
        with _transaction() as db:
            used, next_turn = self._state(db)
            self._store(db, used, max(next_turn, time.time() + seconds))

    def _key(self, request: object) -> str:
        return hashlib.sha256(json.dumps([self._url, request], sort_keys=True).encode()).hexdigest()

    def _state(self, db: sqlite3.Connection) -> tuple[int, float]:
        row = db.execute("SELECT day, used, next_turn FROM services WHERE url = ?", (self._url,)).fetchone()
        day, used, next_turn = row or (0, 0, 0.0)
        return (used if day == _today() else 0), next_turn

    def _store(self, db: sqlite3.Connection, used: int, next_turn: float) -> None:
        db.execute("REPLACE INTO services VALUES (?, ?, ?, ?)", (self._url, _today(), used, next_turn))


def forget_answers(before: float) -> None:
    """They may quote cells, and nothing tells whose."""
    if not (environment.data_folder() / _FILE).exists():
        return
    with _transaction() as db:
        if db.execute("DELETE FROM answers WHERE stored < ?", (before,)).rowcount:
            db.executescript("VACUUM")


def _today() -> int:
    return int(time.time() // _DAY)


@contextmanager
def _transaction() -> Iterator[sqlite3.Connection]:
    path = environment.data_folder() / _FILE
    try:
        with closing(sqlite3.connect(environment.private_database(path), timeout=30)) as db, db:
            db.executescript(f"PRAGMA synchronous = OFF; BEGIN IMMEDIATE; {_SCHEMA}")
            yield db
    except sqlite3.DatabaseError as error:
        message = _("The cache %(path)s cannot be used: %(error)s. It is safe to delete.")
        raise LabelwrightError(message % {"path": path, "error": error}) from error
