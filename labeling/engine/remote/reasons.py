"""A service's own words for why it gave no answer, fit to be shown to users."""

import json
import re
import textwrap
from base64 import b64encode
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx

from labeling.engine.remote.services import Service
from labelwright import environment
from labelwright.translation import gettext as _

_LONGEST = 300
_PART_OF_A_SECRET = 8
_TOKEN = re.compile(r"[\w-]{16,}")
_MASK = re.compile(r"\*\*|(\.\.\.|…)\w")


def in_refusal(service: Service, response: httpx.Response, content: bytes) -> str:
    """A sentence, or nothing if the body is empty or a web page."""
    try:
        return in_reply(service, json.loads(content))
    except (ValueError, RecursionError):
        is_text = response.headers.get("Content-Type", "").startswith("text/plain")
        return in_reply(service, content.decode(errors="replace")) if is_text else ""


def in_reply(service: Service, reply: Any) -> str:
    parts = _parts_of_secrets(service)
    text = "".join(c if c.isprintable() else " " for c in _message(reply)[: 10 * _LONGEST])
    # Some services quote the key that they refused, or its two ends.
    words = ("***" if _MASK.search(word) or any(p in word for p in parts) else word for word in text.split())
    shown = textwrap.shorten(" ".join(words), _LONGEST, placeholder="…").rstrip(".")
    return _("It reported the error “%(error)s”.") % {"error": shown} if shown else ""


def _message(reply: Any) -> str:
    match reply:
        case str():
            return reply
        case {"code": str(code), "info": str(info)}:  # MediaWiki
            return f"{code}: {info}"
        case [first, *_others]:
            return _message(first)
        case dict():
            found = (_message(reply.get(key)) for key in ("error", "message", "detail", "msg", "code"))
            return next(filter(None, found), "")
    return ""


def _parts_of_secrets(service: Service) -> set[str]:
    url = urlsplit(service.url)
    secrets = [environment.text(f"{service.setting}_KEY"), *_TOKEN.findall(f"{url.path} {url.query}")]
    if url.username:
        user, password = unquote(url.username), unquote(url.password or "")
        secrets += [password or user, b64encode(f"{user}:{password}".encode()).decode()]
    return {
        word[start : start + _PART_OF_A_SECRET]
        for word in " ".join(secrets).split()
        for start in range(max(len(word) - _PART_OF_A_SECRET, 0) + 1)
    }
