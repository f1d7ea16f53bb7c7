"""The digits of one number, in any script, with either decimal mark. `quantities` reads the rest."""

import re
import unicodedata
from decimal import Decimal
from functools import cache

Readings = dict[str, Decimal]
"""A number's value under each decimal mark with which it is well formed."""

_SPACES = " \xa0\u202f\u2009'’٬"
_VULGAR = "¼-¾⅐-⅞"
_MASK = r"(?:[.,]?[xX*]{3}(?:[.,][xX*]{3})?|[xX]{2,5})(?![^\W_])"
NUMBER = re.compile(
    rf"(?:\d+[ \xa0-]?)?[{_VULGAR}]|(?:\d+[ \xa0-])?\d\d?[/⁄]\d\d?(?![\d/.,]\d|\d)"
    rf"|\d+(?:[.,]\d+)*{_MASK}"
    rf"|\d{{1,3}}(?:[{_SPACES}]\d{{3}})+(?!\d)(?:[.,٫]\d+)?"
    r"|\d+(?:[.,٫．，]\d+)*(?:[eE][-+]?\d{1,2}\b)?|(?<![\w.,])[.,]\d+"
)
_FRACTION = re.compile(r"(?:(\d+)[ \xa0-])?(\d+)[/⁄](\d+)")
_DENOMINATORS = {2, 3, 4, 8, 16, 32, 64}
_WHOLE_PARTS = {
    ".": re.compile(r"[0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"),
    ",": re.compile(r"[0-9]*|[1-9][0-9]{0,2}(?:\.[0-9]{3})+"),
}
_PLAIN = str.maketrans("xX*．，", "000.,", _SPACES)
_WORDS = [
    "zero", "one um uma", "two dois duas", "three tres", "four quatro", "five cinco", "six seis",
    "seven sete", "eight oito", "nine nove", "ten dez", "eleven onze", "twelve doze",
]  # fmt: skip
SPELT_OUT = {word: number for number, words in enumerate(_WORDS) for word in words.split()}


def readings(digits: str) -> Readings:
    """Of a match of NUMBER. Masked digits, as in 185xxx, count as zeros."""
    if not digits.isascii():
        digits = ascii_digits(digits)
    if fraction := _FRACTION.fullmatch(digits):
        return _fraction(*(int(part or 0) for part in fraction.groups()))
    marks = "." if "٫" in digits else ".,"
    is_masked = not {*"xX*"}.isdisjoint(digits)
    # Spaces group the thousands, so a mark after them is the decimal one.
    is_spaced = any(space in digits for space in _SPACES)
    digits, _, exponent = digits.replace("٫", ".").translate(_PLAIN).lower().partition("e")
    found = {}
    for mark in marks:
        whole, _, decimals = digits.partition(mark)
        if _WHOLE_PARTS[mark].fullmatch(whole) and (decimals.isdigit() or not decimals):
            if is_spaced and not whole.isdigit():
                continue
            number = Decimal(f"{whole.replace(',', '').replace('.', '') or 0}.{decimals}")
            found[mark] = scaled(number, int(exponent or 0))
    return dict.fromkeys(marks, max(found.values())) if is_masked and found else found


def scaled(number: Decimal, power: int) -> Decimal:
    """Exactly, however many digits it has."""
    return Decimal(f"{Decimal(f'{number:f}e{power}'):f}") if power else number


def ascii_digits(text: str) -> str:
    return text if text.isascii() else "".join(map(_ascii_digit, text)).replace("  ", " ").strip()


@cache
def _ascii_digit(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if re.fullmatch(f"[{_VULGAR}]", character):
        return " " + unicodedata.normalize("NFKC", character)
    return " " if character == "\xa0" else character


def _fraction(whole: int, above: int, below: int) -> Readings:
    """Not 4/5 or 7/10, which are likelier a rating or a date."""
    if below not in _DENOMINATORS or not 0 < above < below or (above % 2 == 0 and below != 3):
        return {}
    return dict.fromkeys(".,", whole + round(Decimal(above) / below, 6).normalize())
