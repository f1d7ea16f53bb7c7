"""Counts and snippets from infini-gram (Liu et al., 2024). It counts occurrences, and minds letter case."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from labeling.engine.counts.search import NEAR_WORDS, PLURALS_COUNT, Estimate, Query
from labeling.engine.remote import client
from labeling.engine.remote.services import INFINIGRAM
from labeling.engine.results import Snippet
from labelwright import environment
from labelwright.progress import Progress
from labelwright.translation import gettext as _

_SNIPPET_TOKENS = 80
# It has no "anywhere in the document": 1,000 tokens is its widest window. A word is about two tokens.
_WINDOW_TOKENS = {"words": 1000, "near": 2 * NEAR_WORDS}
# Of a commoner term it looks at only so many matches. This is the most that it allows.
_LARGEST_SAMPLE = 500_000
_OPERATOR = re.compile(r"\b(AND|OR)\b")


class InfiniGram:
    title = INFINIGRAM.title
    key = "infinigram"
    free = False

    def __init__(self) -> None:
        self._index = environment.text("LABELWRIGHT_INFINIGRAM_INDEX", "v4_rpj_llama_s4")
        self._client = client.Client(INFINIGRAM, per_minute=600, timeout=30)

    def describe(self) -> str:
        counted = _("Occurrences in %(index)s at %(host)s, which estimates how often common phrases meet.")
        counted %= {"index": self._index, "host": INFINIGRAM.host}
        return f"{counted} {_(PLURALS_COUNT)} {self._client.budget()}"

    def count(self, query: Query, progress: Progress) -> int:
        if query.kind == "phrase":
            return self._find(query, progress)["count"]
        # Its OR binds tighter than its AND.
        found = self._ask(
            _read_count,
            progress,
            query_type="count",
            query=" OR ".join(map(_literal, query.label_forms)) + f" AND {_literal(query.phrase)}",
            max_diff_tokens=_WINDOW_TOKENS[query.kind],
            max_clause_freq=_LARGEST_SAMPLE,
        )
        return Estimate(found["count"]) if found["approx"] else found["count"]

    def snippets(self, query: Query, limit: int, progress: Progress) -> list[Snippet]:
        """Each costs a request. Those of AND queries are not fetched: `find_cnf` replies can be huge."""
        if query.kind != "phrase":
            return []
        texts = [
            self._ask(
                _read_document,
                progress,
                query_type="get_doc_by_rank",
                query=_literal(query.text),  # Its manual leaves this out, but its server insists.
                s=shard,
                rank=rank,
                max_disp_len=_SNIPPET_TOKENS,
            )
            for shard, rank in _spread(self._find(query, progress)["segments"], limit)
        ]
        return [Snippet(text, str(query)) for text in texts]

    def close(self) -> None:
        self._client.close()

    def _find(self, query: Query, progress: Progress) -> dict[str, Any]:
        return self._ask(_read_found, progress, query_type="find", query=_literal(query.text))

    def _ask(self, read: Callable[[Any], Any], progress: Progress, **request: object) -> Any:
        def read_unless_error(reply: dict[str, Any]) -> Any:
            if "error" in reply:
                raise client.TryAgain(client.reported(INFINIGRAM, reply))
            return read(reply)

        return self._client.ask(read_unless_error, progress, json={"index": self._index, **request})


def _literal(text: str) -> str:
    """AND and OR in capitals are its only operators, and it has no way to quote them."""
    return _OPERATOR.sub(lambda operator: operator[0].lower(), text)


def _read_count(reply: dict[str, Any]) -> dict[str, Any]:
    return {"count": client.whole_count(reply["count"]), "approx": bool(reply["approx"])}


def _read_found(reply: dict[str, Any]) -> dict[str, Any]:
    segments = [[client.whole_count(a), client.whole_count(b)] for a, b in reply["segment_by_shard"]]
    return {"count": client.whole_count(reply["cnt"]), "segments": segments}


def _read_document(reply: dict[str, Any]) -> str:
    # Spans are decoded one by one, which drops the space between them.
    return client.plain(" ".join(span[0] for span in reply["spans"]))


def _spread(segments: list[list[int]], limit: int) -> Iterator[tuple[int, int]]:
    """Evenly spaced matches. They are sorted by the text that follows, so neighbours are near copies."""
    total = sum(end - start for start, end in segments)
    wanted = min(limit, total)
    for pick in range(wanted):
        position = (2 * pick + 1) * total // (2 * wanted)
        for shard, (start, end) in enumerate(segments):
            if position < end - start:
                yield shard, start + position
                break
            position -= end - start
