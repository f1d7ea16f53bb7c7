"""Numbers as people write them in English and Portuguese: R$ 1.250,00, $1,250.00, 180 mil, 175k."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

_GROUPING = " \xa0\u202f\u2009'’"
_DIGITS = re.compile(
    rf"(?<![0-9])[0-9]{{1,3}}(?:[{_GROUPING}][0-9]{{3}})+(?![0-9])(?:[.,][0-9]+)?"
    r"|[0-9]+(?:[.,][0-9]+)*(?:[eE][-+]?[0-9]{1,2}\b)?|(?<![\w.,])[.,][0-9]+"
)
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹]|USD|EUR|GBP|BRL)"
_MINUS_BEFORE = re.compile(rf"(?:^|[\s:(=]|{_CURRENCY})[-−–](?:{_CURRENCY}\s?)?$")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
_UNIT_POWER = re.compile(r"(?<=[0-9\s/])(?:[kc]?m|ft)[23]\b")
# The longer first, since "mil milhões" starts with "mil".
_SCALES = {
    12: r"trilh(?:[ãa]o|[õo]es)|trillions?",
    9: r"bilh(?:[ãa]o|[õo]es)|billions?|bn|bi|mil milh[õo]es",
    6: r"milh(?:[ãa]o|[õo]es)|millions?|mln|mn",
    3: r"mil|k|thousands?",
}
# Metres and miles, unless the number is money.
_MONEY_SCALES = {9: r"b", 6: r"m|mi|mm"}
_SCALE_WORDS = [
    (re.compile(rf"\s*(?:{words})(?![^\W_])", re.IGNORECASE), power, scales is _MONEY_SCALES)
    for scales in (_SCALES, _MONEY_SCALES)
    for power, words in scales.items()
]
_SMALL_NUMBERS = {
    word: number
    for number, words in enumerate(
        ["zero", "one um uma", "two dois duas", "three três tres", "four quatro", "five cinco", "six seis",
         "seven sete", "eight oito", "nine nove", "ten dez", "eleven onze", "twelve doze"]
    )
    for word in words.split()
}  # fmt: skip
_INTEGER_PARTS = {
    decimal: re.compile(
        rf"[0-9]*|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+{group}[0-9]{{3}}"
    )
    for decimal, group in {".": ",", ",": r"\."}.items()
}


@dataclass(frozen=True)
class NumberConvention:
    """`decimal` is "." or ",", or "" when nothing has shown which."""

    decimal: str = ""


_UNKNOWN = NumberConvention()


def learn_numbers(texts: Iterable[str]) -> NumberConvention:
    """By the numbers that can be read only one way, such as 4,5 or 1.250.000."""
    votes: Counter[str] = Counter()
    for text in texts:
        for digits in _DIGITS.findall(text):
            if len(readings := _readings(digits)) == 1:
                votes.update(readings.keys())
    return NumberConvention("" if votes["."] == votes[","] else max(".,", key=votes.__getitem__))


def parse_number(text: str, convention: NumberConvention = _UNKNOWN) -> Decimal | None:
    """The one number in the text; None if there is none, or several.

    The convention settles only what can be read both ways. Without one, 1.250 and 1,250 are both 1250,
    except that $, £ or "million" means a decimal point, and R$ or "milhões" a decimal comma.
    """
    if len(text) > 200:
        return None
    text = _UNIT_POWER.sub("", text.strip().translate(_FULL_WIDTH))
    matches = list(_DIGITS.finditer(text))
    if len(matches) != 1:
        return None if matches else _spelt_out(text)
    before, after = text[: matches[0].start()], text[matches[0].end() :]
    if not (readings := _readings(matches[0][0])):
        return None
    power = _scale(after, is_money=bool(re.search(_CURRENCY, text))) if after else 0
    number = readings.get(convention.decimal or _usual_decimal(before, after), max(readings.values()))
    if power:
        number = Decimal(f"{Decimal(f'{number:f}e{power}'):f}")
    in_brackets = (
        after == ")"
        and re.fullmatch(rf"\(\s*{_CURRENCY}?\s*", before)
        and (before != "(" or not matches[0][0].isdigit())
    )
    return number.copy_negate() if number and (in_brackets or _MINUS_BEFORE.search(before)) else number


def _readings(digits: str) -> dict[str, Decimal]:
    """The value under each decimal mark with which the digits are well formed."""
    digits, _, exponent = re.sub(f"[{_GROUPING}]", "", digits).lower().partition("e")
    readings = {}
    for decimal, integer_part in _INTEGER_PARTS.items():
        whole, _, fraction = digits.partition(decimal)
        if integer_part.fullmatch(whole) and (fraction.isdigit() or not fraction):
            readings[decimal] = Decimal(f"{re.sub('[.,]', '', whole) or 0}.{fraction}e{exponent or 0}")
    return readings


def _usual_decimal(before: str, after: str) -> str:
    """The decimal mark of the language that the currency or the scale word belongs to."""
    if "R$" in before.upper() or "ilh" in after.lower():
        return ","
    return "." if "$" in before or "£" in before or "illion" in after.lower() else ""


def _scale(after: str, *, is_money: bool) -> int:
    for word, power, needs_money in _SCALE_WORDS:
        if (is_money or not needs_money) and word.match(after):
            return power
    return 0


def _spelt_out(text: str) -> Decimal | None:
    first, _, rest = text.lower().partition(" ")
    power = _scale(rest, is_money=False)
    # "two rooms" is 2, but "two hundred" and "um milhão e meio" must not be.
    if (
        first not in _SMALL_NUMBERS
        or len(rest.split()) > 1
        or rest in {"hundred", "dozen", "dúzias", "dúzia"}
    ):
        return None
    return Decimal(_SMALL_NUMBERS[first] * 10**power)
