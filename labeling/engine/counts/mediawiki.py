"""Counts and snippets from a wiki's `list=search`, in the syntax of CirrusSearch, as Wikipedia runs it."""

from typing import Any

from selectolax.lexbor import LexborHTMLParser

from labeling.engine.counts.search import NEAR_WORDS, Query
from labeling.engine.remote import client, reasons
from labeling.engine.remote.services import MEDIAWIKI
from labeling.engine.results import Snippet
from labeling.engine.sources import SearchFailed
from labelwright.progress import Progress
from labelwright.translation import gettext as _

_USUAL_SNIPPETS = 10
_PASSING_ERRORS = ("maxlag", "ratelimited", "cirrussearch-too-busy", "cirrussearch-backend", "internal_api")
# Quotes end a phrase, the rest are wildcards and escapes inside one, and a colon makes a keyword.
_OPERATORS = str.maketrans(dict.fromkeys('"“”„״\\*?~:', " "))


class MediaWiki:
    key = "mediawiki"
    free = False

    def __init__(self) -> None:
        self.title = MEDIAWIKI.title
        self._client = client.Client(
            MEDIAWIKI,
            per_minute=200 if client.contact() else 10,  # Wikimedia's limits.
            timeout=30,
            headers={"Promise-Non-Write-API-Action": "true"},
        )

    def describe(self) -> str:
        return _("Pages found at %(host)s.") % {"host": MEDIAWIKI.host} + f" {self._client.budget()}"

    def count(self, query: Query, progress: Progress) -> int:
        return self._search(query, _USUAL_SNIPPETS, progress)["count"]

    def snippets(self, query: Query, limit: int, progress: Progress) -> list[Snippet]:
        # Usually the very request that `count` makes, so that one reply serves both.
        hits = self._search(query, max(limit, _USUAL_SNIPPETS), progress)["hits"]
        return [Snippet(text, str(query), page) for text, page in hits[:limit]]

    def close(self) -> None:
        self._client.close()

    def _search(self, query: Query, limit: int, progress: Progress) -> dict[str, Any]:
        form = {
            "action": "query",
            "list": "search",
            "srsearch": _spell(query),
            "srwhat": "text",
            "srinfo": "totalhits",
            "srprop": "snippet",
            "srlimit": limit,
            "format": "json",
            "formatversion": 2,
        }
        return self._client.ask(_read, progress, data=form)


def _spell(query: Query) -> str:
    if query.kind == "words":
        return f"{_quoted(query.label)} {_quoted(query.phrase)}"
    return _quoted(query.text) + (f"~{NEAR_WORDS}" if query.kind == "near" else "")


def _quoted(text: str) -> str:
    return '"' + " ".join(text.translate(_OPERATORS).split()) + '"'


def _read(reply: dict[str, Any]) -> dict[str, Any]:
    if "error" in reply:
        code = reply["error"]["code"]
        failure = client.TryAgain if code.startswith(_PASSING_ERRORS) else SearchFailed
        raise failure(client.reported(MEDIAWIKI, reply))
    if "search" in reply.get("warnings", {}):  # As when it timed out, and counted only a part.
        reason = reasons.in_reply(MEDIAWIKI, reply["warnings"]["search"].get("warnings"))
        message = _("It warned that its results are not reliable.")
        raise client.TryAgain(f"{message} {reason}".strip())
    found = reply["query"]
    return {
        "count": client.whole_count(found["searchinfo"]["totalhits"]),
        "hits": [
            [client.plain(LexborHTMLParser(hit["snippet"]).text()), client.plain(hit["title"])]
            for hit in found["search"]
        ],
    }
