"""The ways in which a project may write its names."""

import re

from labelwright.values.text import fold

STYLES = {"words": "order date", "snake": "order_date", "pascal": "OrderDate", "camel": "orderDate"}
"""Each with an example."""


def styled(label: str, style: str) -> str:
    """Of a name in lower-case words. All styles but "words" give an identifier, so they drop accents."""
    words = re.findall(r"[^\W_]+", fold(label))
    if style == "words" or not words:
        return label
    if style == "snake":
        return "_".join(words)
    first = words[0] if style == "camel" else words[0].capitalize()
    return first + "".join(word.capitalize() for word in words[1:])
