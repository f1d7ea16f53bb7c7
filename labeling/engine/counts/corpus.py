"""Counts and snippets from the user's own documents, through SQLite's FTS5. Nothing leaves the machine."""

import sqlite3
from typing import Any

from labeling.engine.counts.indexing import Index, connect
from labeling.engine.counts.search import NEAR_WORDS, PLURALS_COUNT, Query
from labeling.engine.results import Snippet
from labeling.engine.sources import SearchFailed
from labelwright.progress import Progress
from labelwright.translation import gettext as _

_SNIPPET_WORDS = 32
_MAPPED_BYTES = 256 * 1024 * 1024
_COUNTS_BETWEEN_REPORTS = 5000


class Corpus:
    key = "corpus"
    free = True

    def __init__(self, index: Index) -> None:
        self.title = _("Your documents")
        self._index = index
        self._db = connect(index.path)
        self._db.execute(f"PRAGMA mmap_size = {_MAPPED_BYTES}")
        self._counted = 0

    def describe(self) -> str:
        counted = _("Passages found, among the %(total)s of your documents.")
        return counted % {"total": f"{self._index.passages:,}"} + f" {_(PLURALS_COUNT)}"

    def count(self, query: Query, progress: Progress) -> int:
        self._counted += 1
        if self._counted % _COUNTS_BETWEEN_REPORTS == 0:
            progress(_("Searching your documents"))
        return self._rows("SELECT count(*) FROM passages(?)", _spell(query))[0][0]

    def snippets(self, query: Query, limit: int, progress: Progress) -> list[Snippet]:
        rows = self._rows(
            "SELECT snippet(passages, 0, '', '', '…', ?), place FROM passages(?) ORDER BY rank LIMIT ?",
            _SNIPPET_WORDS,
            _spell(query),
            limit,
        )
        return [Snippet(text, str(query), place) for text, place in rows]

    def close(self) -> None:
        self._db.close()

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        try:
            return self._db.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            message = _("The index %(path)s is damaged (%(error)s). Delete it, and it will be built again.")
            raise SearchFailed(message % {"path": self._index.path, "error": error}) from error


def _spell(query: Query) -> str:
    if query.kind == "phrase":
        return _quoted(query.text)
    pairs = [f"{_quoted(form)} {_quoted(query.phrase)}" for form in query.label_forms]
    return " OR ".join(
        f"NEAR({pair}, {NEAR_WORDS})" if query.kind == "near" else f"({pair})" for pair in pairs
    )


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
