"""Tells Portuguese tables from English ones."""

import re

from labeling.engine.sampling import Sample
from labelwright.values import loose

_PORTUGUESE = re.compile(
    r"\b(de|d[ao]s?|em|para|com|não|sim|uma?|os|ao|na|pel[ao]|por|que|sem|rua|são)\b(?![-.'])"
    r"|[ãõ]|ç[aou]|[êô][a-z]|\w(inh[ao]s?|eir[ao]s?|dade|agem|ári[ao]s?|óri[ao]s?|lh[ao]s?)\b|r\$"
)
_ENGLISH = re.compile(
    r"\b(the|of|and|in|for|with|to|on|at|by|is|yes|new|north|south|east|west|united|street)\b"
    r"|\w(ing|tions?|ness|ship|land|ton|ity|ght|ers|ed|ck|ry|ly)\b|th|w|sh"
)
_DECIMAL_COMMA = re.compile(r"\d,\d{1,2}\b(?!,)|\d\.\d{3}[.,]\d+$")


def detect(sample: Sample) -> str:
    """Gives "pt" or "en", from words, endings and the style of numbers."""
    portuguese = english = 0.0
    for values in sample.values:
        some = [value.lower() for value in values[:40] if "@" not in value and "://" not in value]
        # Each column has one vote at most, so a column of foreign names does not decide.
        for value in some:
            comma = loose.number(value) is not None and _DECIMAL_COMMA.search(value)
            portuguese += (bool(_PORTUGUESE.search(value)) + 0.1 * bool(comma)) / len(some)
            english += bool(_ENGLISH.search(value)) / len(some)
    return "pt" if portuguese > max(english, 0.12) else "en"
