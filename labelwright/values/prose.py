"""A number in running text, where a tag may have left out its currency, its scale or its unit."""

import re
from functools import lru_cache

from labelwright.values.quantities import read_quantity

# Not across a space: in "sleeps 4 950 a week" it groups no thousands.
NUMBER = re.compile(r"(?<![\d.,])\d+(?:[.,]\d+)*")
_CURRENCY_BEFORE = re.compile(
    r"(?:(?:R|US|U|CA?|AU?|NZ|HK|MX)?\$|[£€¥₹₩₪₺₽]|&#?\w+;|\b(?:USD|EUR|GBP|BRL))[ \xa0.:]{0,2}$"
)
_MORE_DIGITS = re.compile(r"[.,]?[xX*]{3}(?![^\W_])| ?[¼-¾⅐-⅞]| 1/2\b")
_AFTER = re.compile(r"(?:[ \xa0]?(?:[^\W\d_]+[23²³]?(?!\d)|[%/€£$₹¢°]|\.(?= ?f))){1,5}")
# These units also announce a value, as in "asking 4500 miles: 120k".
_CAPTIONS = {"mi", "km", "m²", "ft²"}
_VALUE_FOLLOWS = re.compile(r" ?[:=]| \d")
_PIECE = re.compile(r"[^\W\d_]+[23²³]?|\S")
# Units that are likelier to be the next word of the sentence.
_OTHER_WORDS = {
    "in",
    "second",
    "real",
    "bar",
    "won",
    "pol",
    "mon",
    "bin",
    "lac",
    "bi",
    "sf",
    "mt",
    "lt",
    "ct",
}


def widened(text: str, start: int, end: int, *, money: bool = False) -> tuple[int, int]:
    """With what is understood on each side of `text[start:end]`, and bears on its value."""
    if text[start].isdecimal() and (currency := _CURRENCY_BEFORE.search(text, max(0, start - 10), start)):
        start, money = currency.start(), True
    if text[end - 1].isdecimal() and (more := _MORE_DIGITS.match(text, end)):
        end = more.end()
    if after := _AFTER.match(text, end, end + 40):
        # What the tag holds after its last digit counts too, as the mil of "180 mil reais".
        own = re.split(r"\d(?=\D*$)", text[start:end])[-1] if not text[end - 1].isdecimal() else ""
        is_bare = text[start].isdecimal()
        length = _understood(own, after[0], money or not text[start].isalnum(), is_bare)
        if money and is_bare and length and _VALUE_FOLLOWS.match(text, end + length):
            length = _understood(own, after[0], money, False)
        end += length
    return start, end


@lru_cache(maxsize=1 << 14)
def _understood(own: str, after: str, money: bool, is_bare: bool) -> int:
    """How much of `after` is scale and unit. After a currency, a length or an area starts something else."""
    length, before = 0, read_quantity(f"1{own}", money=money)
    for piece in _PIECE.finditer(after):
        word, is_apart = piece[0].lower(), after[piece.start() - 1 : piece.start()].isspace()
        if is_apart and (word in _OTHER_WORDS or (len(word) == 1 and word not in "kmglha/%€")):
            break
        # In small letters, so that ALL and TOP are no currencies.
        quantity = read_quantity(f"1{own}{after[: piece.end()].lower()}", money=money)
        if quantity and quantity != before and (is_bare or not money or quantity.unit not in _CAPTIONS):
            length, before = piece.end(), quantity
    return length


def names_unit(text: str) -> bool:
    quantity = read_quantity(text)
    return bool(quantity and quantity.unit)
