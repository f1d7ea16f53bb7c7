"""Tells the ad from what stands around it: by the name of its column, and by how much it says."""

import re
from collections.abc import Iterable, Mapping

from labelwright.files.ads.token_tags import UNSPACED
from labelwright.values.text import fold

#: What a column or key that holds the ad is usually called, without accents.
_TEXT_NAME = re.compile(
    "text[oe]?|testo|tekst|ads?|ann?uncios?|annonce|anzeige|body|content|conteudo|descri(ption|cao|pcion|zione)"
    "|beschreibung|内容|描述|正文|本文|текст|описание"
)
_LETTER = re.compile(r"[^\W\d_]")
_ADDRESS = ("http://", "https://", "www.", "data:", "/")


def is_text_name(name: str) -> bool:
    """Also true of `listing.description` and `Ad text`."""
    words = re.split(r"[ ._-]+", fold(name.strip(' "\r\n')))
    return bool(_TEXT_NAME.fullmatch(words[-1])) and len(name.split()) <= 2 and len(words) <= 8


def word_count(text: str) -> float:
    """Without numbers and addresses. Two characters of a script that has no spaces count as a word."""
    words = [word for word in text.split() if _LETTER.search(word) and not word.startswith(_ADDRESS)]
    return len(words) + sum(len(UNSPACED.findall(word)) for word in words if not word.isascii()) / 2


def amount_said(texts: Iterable[str]) -> float:
    """A text that is repeated counts once, so that a disclaimer on every row does not outweigh the ads."""
    return sum(map(word_count, set(texts)))


def rivals(amounts: Mapping[str, float]) -> list[str]:
    """The name that says most, and after it those that say more than half as much."""
    ranked = sorted(amounts, key=lambda name: -amounts[name])
    most = amounts[ranked[0]]
    return [name for name in ranked if 2 * amounts[name] > most or not most]


def likely_columns(samples: Mapping[str, list[str]]) -> list[str]:
    """The columns that may hold the ads, the likeliest first. Just one, if the file shows which."""
    amounts = {name: amount_said(values) for name, values in samples.items()}
    for name, amount in amounts.items():
        if name.strip().casefold() == "text" and amount:
            return [name]
    # A column called "ad" may hold only the ad's number.
    most = max(amounts.values())
    named = {name: amount for name, amount in amounts.items() if is_text_name(name) and 2 * amount >= most}
    return rivals(named or amounts)


def may_be_heading(first: str, others: list[str]) -> bool:
    """A word or two above texts that are all far longer."""
    if len(others) < 3 or not 0 < word_count(first) <= 2 or any(map(str.isdigit, first)):
        return False
    return min(map(word_count, others)) >= 2 * word_count(first) + 2
