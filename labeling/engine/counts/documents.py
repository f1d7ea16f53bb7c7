"""The user's documents as passages: what the corpus counts, as a search engine counts pages."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from labelwright.files import limits
from labelwright.files.archives import zip_members
from labelwright.files.content import is_zip
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.json_items import json_items, looks_like_json
from labelwright.files.text import TextFile
from labelwright.learning.names.text import spoken
from labelwright.translation import gettext as _

_LONGEST_PASSAGE = 2000
_LONGEST_TITLE = 200
_TEXT_KEYS = ("text", "content", "contents", "body")
_HTML = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|body|meta|div|p|h1|table)\b", re.I)
_HTML_NAME = re.compile(r"\.x?html?(\.gz)?$", re.I)
_LINES = "p, div, li, tr, h1, h2, h3, h4, h5, h6, dt, pre, blockquote, section, article, caption, title"
_OFFICE_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}


class Passage(NamedTuple):
    text: str
    place: str


def read_passages(stream: BinaryIO, name: str, warn: Callable[[str], None]) -> Iterator[Passage]:
    """Text, JSON, JSONL or HTML, perhaps gzipped, or a ZIP of them. `warn` hears of all that is left out."""
    if not is_zip(stream):
        yield from _file_passages(stream, name, warn)
        return
    for member in zip_members(stream):
        if member.name in _OFFICE_PARTS:
            raise UnreadableFile(_("The file is an Office document. Save it as text or HTML."))
        place = f"{name}/{member.name}"
        try:
            yield from _file_passages(member.stream, place, warn)
        except limits.OverLimit as error:
            raise limits.OverLimit(f"{member.name}: {error}") from error
        except UnreadableFile as error:
            warn(_("%(file)s: %(reason)s Reading it stopped there.") % {"file": place, "reason": error})


def _file_passages(stream: BinaryIO, place: str, warn: Callable[[str], None]) -> Iterator[Passage]:
    text = TextFile(stream)
    if _HTML_NAME.search(place) or _HTML.match(text.head):
        yield from _html_passages(text.read(limits.HTML_SIZE), place)
    elif looks_like_json(text):
        for item in json_items(text, numbers_as_text=True):
            if not isinstance(item, Problem):
                yield from _json_passages(item.value, f"{place}:{item.line}")
    else:
        yield from (Passage(part, place) for part in _paragraphs(text.lines()))
    for problem in text.problems:
        warn(f"{place}, {problem}" + (" " + _("It was left out.") if problem.rejected else ""))
    if text.problems.unlisted:
        warn(f"{place}: " + _("More problems of this kind: %(count)d.") % {"count": text.problems.unlisted})
    if text.encoding_doubt:
        message = _("%(file)s was read as %(encoding)s, which is a guess. If it is wrong, save it as UTF-8.")
        warn(message % {"file": place, "encoding": text.encoding})


def _html_passages(source: str, place: str) -> Iterator[Passage]:
    page = LexborHTMLParser(source)
    page.strip_tags(["script", "style", "template", "noscript", "svg"])
    title = page.css_first("title")
    place = (_one_line(title.text())[:_LONGEST_TITLE] if title else "") or place
    # Cells and <dd> stay on their line, so that "Artist" is still next to "Miles Davis".
    for selector, gap in ((_LINES, "\u2029"), ("br, td, th, dd, option", " ")):
        for node in page.css(selector):
            node.insert_before(gap)
            node.insert_after(" ")
    lines = filter(None, map(_one_line, page.text().split("\u2029")))
    yield from (Passage(part, place) for part in _paragraphs(lines))


def _json_passages(item: Any, place: str) -> Iterator[Passage]:
    fields = {key.lower(): value for key, value in item.items()} if isinstance(item, dict) else {}
    title = fields["title"] if isinstance(fields.get("title"), str) else ""
    if body := next((fields[key] for key in _TEXT_KEYS if isinstance(fields.get(key), str)), ""):
        text = f"{title}. {body}" if title else body
    else:
        text = "; ".join(_fields(item))
    yield from (Passage(part, title[:_LONGEST_TITLE] or place) for part in _cut(_one_line(text)))


def _fields(value: Any, key: str = "") -> Iterator[str]:
    """A record reads "artist: Miles Davis", so its keys are evidence too."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(inner, spoken(name))
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(inner, key)
    elif isinstance(value, str) and value.strip():
        yield f"{key}: {value}" if key else value


def _paragraphs(lines: Iterable[str]) -> Iterator[str]:
    """A blank line ends one, or a line that ends a sentence: right for wrapped text and for one a line."""
    held = ""
    for line in map(_one_line, lines):
        if len(held) + len(line) > _LONGEST_PASSAGE:
            yield from _cut(held)
            held = ""
        held = f"{held} {line}".strip()
        if not line or line.endswith((".", "!", "?", "。")):
            yield from _cut(held)
            held = ""
    yield from _cut(held)


def _cut(text: str) -> Iterator[str]:
    """Long text in parts, each ending with a sentence or at least a word where it can."""
    start = 0
    while len(text) - start > _LONGEST_PASSAGE:
        middle, end = start + _LONGEST_PASSAGE // 2, start + _LONGEST_PASSAGE
        end = text.rfind(". ", middle, end) + 1 or text.rfind(" ", middle, end) + 1 or end
        yield text[start:end].strip()
        start = end
    if rest := text[start:].strip():
        yield rest


def _one_line(text: str) -> str:
    return " ".join(text.split())
