"""Guards the HTML parser, whose time grows with the square of a page's depth."""

import re
from collections import Counter

from labelwright.files import limits

_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9-]{0,30})")
_NEVER_OPEN = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
# Each of these ends the one before it, with all that was left open inside.
_SELF_ENDING = {"a", "dd", "dt", "li", "option", "p", "td", "th", "tr"}


def check_html_depth(page: str) -> None:
    """Follows the tags roughly as a browser does, so that merely sloppy pages pass."""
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
