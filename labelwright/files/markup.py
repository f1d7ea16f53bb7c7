"""What every reader of HTML needs: a guard for the parser, and to know what a browser would not show."""

import re
from collections import Counter
from collections.abc import Collection

from selectolax.lexbor import LexborHTMLParser, LexborNode

from labelwright.files import limits

_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9-]{0,30})")
_NEVER_OPEN = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
# Each of these ends the one before it, with all that was left open inside.
_SELF_ENDING = {"a", "dd", "dt", "li", "option", "p", "td", "th", "tr"}
_HIDING = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse))", re.IGNORECASE)
_SHOWING = re.compile(r"(?<![\w-])display\s*:\s*(?!\s|none)", re.IGNORECASE)
# A saved page seldom has its style sheets, but these classes mean the same on every site.
_HIDING_CLASSES = {"hidden", "hide", "d-none", "is-hidden", "aok-hidden", "a-hidden", "ng-hide", "sortkey"}
_SHOWN_ON_WIDE_SCREENS = re.compile(r"(d-)?(sm|md|lg|xl)[:-](block|inline|flex|grid|table)")
_FOR_SCREEN_READERS = re.compile(
    r"sr-only|screen-?reader|visually-?hidden|off-?screen|show-for-sr|assistive-text|a11y-hidden",
    re.IGNORECASE,
)
_CSS_COMMENT = re.compile(r"/\*.*?(\*/|$)", re.DOTALL)


def check_html_depth(page: str) -> None:
    """The parser's time grows with the square of a page's depth.

    This follows the tags roughly as a browser does, so that merely sloppy pages pass.
    """
    deepest = limits.HTML_DEPTH.value
    stack: list[str] = []
    open_counts: Counter[str] = Counter()
    for tag in _TAG.finditer(page):
        name = tag[2].lower()
        if (tag[1] or name in _SELF_ENDING) and open_counts[name]:
            while (closed := stack.pop()) != name:
                open_counts[closed] -= 1
            open_counts[name] -= 1
        if not tag[1] and name not in _NEVER_OPEN:
            stack.append(name)
            open_counts[name] += 1
            if len(stack) > deepest:
                raise limits.HTML_DEPTH.refusal()


def hiding_classes(document: LexborHTMLParser) -> set[str]:
    """The usual ones, and those that the page's own styles hide and never show again."""
    hiding, showing = set(), set()
    for style in document.css("style:not([media=print])"):
        depth = 0
        for rule in _CSS_COMMENT.sub("", style.text()).split("}"):
            *heads, body = rule.split("{")
            depth += len(heads)
            for selector in map(str.strip, heads[-1].split(",") if heads else ()):
                if _SHOWING.search(body):
                    showing.update(re.findall(r"\.([\w-]+)", selector))
                elif depth == 1 and _HIDING.search(body) and re.fullmatch(r"\w*\.[\w-]+", selector):
                    hiding.add(selector.partition(".")[2])
            depth = max(depth - 1, 0)
    return _HIDING_CLASSES | (hiding - showing)


def is_hidden(element: LexborNode, hiding: Collection[str]) -> bool:
    """`aria-hidden` does not count: it hides from screen readers what others see."""
    attributes = element.attributes
    style, classes = attributes.get("style") or "", (attributes.get("class") or "").split()
    if "hidden" in attributes or _HIDING.search(style):
        return True
    is_shown = _SHOWING.search(style) or any(map(_SHOWN_ON_WIDE_SCREENS.match, classes))
    return not is_shown and any(name in hiding for name in classes)


def is_for_screen_readers(element: LexborNode) -> bool:
    return bool(_FOR_SCREEN_READERS.search(element.attributes.get("class") or ""))
