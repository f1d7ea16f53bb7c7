"""A number with its sign, scale and unit. It is read only if every character around it is understood."""

import re
from collections.abc import Set
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from labelwright.values import numbers, units
from labelwright.values.text import fold

_LONGEST = 200
# Folded. "Billón" is missing on purpose: it is a million millions in Spain, and often not elsewhere.
_SCALE_WORDS = {
    3: "k thousand thousands mil mila tsd tys bin тыс 千 천",
    4: "万 萬 만",
    5: "lakh lakhs lac lacs",
    6: "million millions mln mn mio milhao milhoes millon millones milione milioni millionen milyon млн 百万",
    7: "crore crores 千万",
    8: "億 亿 억",
    9: "billion billions bn bi bilhao bilhoes milliard milliards mrd milyar млрд",
    12: "trillion trillions trilhao trilhoes",
}
_SCALES = {fold(word): power for power, words in _SCALE_WORDS.items() for word in words.split()}
# Metres and miles, unless the number is money.
_MONEY_SCALES = {"m": 6, "mi": 6, "mm": 6, "b": 9}
_SCALE = re.compile(f"({'|'.join(sorted(_SCALES | _MONEY_SCALES, key=len, reverse=True))})\\.?(.*)")
_CENTS = {"¢": "$", "cents": "$", "pence": "GBP", "centavos": "BRL"}
_COUNTED = (
    "unit units pc pcs piece pieces item items ea each page pages pp qty x "
    "un und unid unidade unidades pecas paginas"
)
_HARMLESS = (
    "about approx approximately around aprox cerca ca only just apenas somente obo ono firm of de total"
)
_KNOWN_WORDS = frozenset(f"{_COUNTED} {_HARMLESS}".split())
_PER = re.compile(r"\s*(?:/|\bp/|\b(?:per|por|an?|ao)\b)\s*")
_UNIT_POWER = re.compile(r"(?<![^\W\d])((?:[kc]?m|mts?|ft|м)\^?)([23])(?![\d.,]\d|\w)", re.IGNORECASE)
_WIDE = str.maketrans("－＋（）％＄￥￡：", "-+()%$¥£:")
# Where these are at home, 1,250 or 1.250 is over a thousand.
_USUAL_DECIMALS = {
    **dict.fromkeys(["$", "USD", "GBP", "AUD", "JPY", "CNY", "¥", "INR", "Rs", "KRW", "ILS"], "."),
    **dict.fromkeys(["mi", "ft²", "lb"], "."),
    **dict.fromkeys(["BRL", "TRY"], ","),
}  # fmt: skip


class Quantity(NamedTuple):
    readings: numbers.Readings
    """With the sign, before the scale."""
    power: int = 0
    unit: str = ""
    per: str = ""
    """The month of $950/mo."""
    scale: str = ""
    """The word that gave the power, or the M of 5M, which may."""

    @property
    def usual_decimal(self) -> str:
        return _USUAL_DECIMALS.get(self.unit, "")

    @property
    def measure(self) -> str:
        return f"{self.unit} per {self.per}" if self.per else self.unit


class _Surroundings(NamedTuple):
    negative: bool = False
    power: int = 0
    unit: str = ""
    per: str = ""
    scale: str = ""


def read_quantity(text: str, captions: Set[str] = frozenset(), *, money: bool = False) -> Quantity | None:
    """Of a clean text. `captions` are folded words that may stand beside it, such as its column's name."""
    if len(text) > _LONGEST:
        return None
    text = _UNIT_POWER.sub(lambda power: power[1] + "²³"[int(power[2]) - 2], text.translate(_WIDE))
    found = list(numbers.NUMBER.finditer(text))
    if len(found) > 1:
        return None
    if found:
        before, digits, after = text[: found[0].start()], found[0][0], text[found[0].end() :]
        readings = numbers.readings(digits)
    else:
        before, (digits, _, after) = "", text.partition(" ")
        spelt = numbers.SPELT_OUT.get(fold(digits))
        readings = {} if spelt is None else dict.fromkeys(".,", Decimal(spelt))
    around = _surroundings(before, after, frozenset(captions), money) if readings else None
    # A year in brackets is far commoner than an accountant's 2009 with no mark in it.
    if around is None or (before == "(" and after == ")" and re.fullmatch(r"(?:1[5-9]|20)\d\d", digits)):
        return None
    if around.negative:
        readings = {mark: number and number.copy_negate() for mark, number in readings.items()}
    if "illion" in around.scale or "ilh" in around.scale:
        mark = "," if "ilh" in around.scale else "."
        readings = {mark: readings[mark]} if mark in readings else readings
    return Quantity(readings, *around[1:])


@lru_cache(maxsize=4096)
def _surroundings(before: str, after: str, captions: frozenset[str], money: bool) -> _Surroundings | None:
    """A column has few of these, however many numbers it has."""
    opening = _opening(before, captions)
    if opening is None:
        return None
    marks, currency = opening
    after, closing = _closing(after)
    ending = _ending(after, captions, currency, money or bool(currency))
    marks = marks.replace("−", "-").replace("–", "-") + closing
    if ending is None or marks not in {"", "+", "-", "()", "(-)"}:
        return None
    if currency and ending.unit and not units.are_same(currency, ending.unit):
        return None
    return ending._replace(negative=marks not in {"", "+"}, unit=ending.unit or currency)


def _opening(before: str, captions: frozenset[str]) -> tuple[str, str] | None:
    """The signs and brackets, and the currency."""
    words, marks = _split_marks(re.sub(r"(?<=\$)[:.]", "", before))
    currency = ""
    sign = re.search(r"[^\s:(~≈−–+-]+$", words)
    if sign and units.is_currency(unit := units.unit_named(sign[0], money=True)):
        words, outer = _split_marks(words[: sign.start()])
        currency, marks = unit, outer + marks
    # After a word, a dash may be a hyphen or a separator.
    if (
        words
        and re.search(r"[-−–]", marks)
        and not (words.endswith(":") or re.match(r"\s+[-−–](?!\s)", marks))
    ):
        return None
    return (re.sub(r"[\s~≈]", "", marks), currency) if _are_captions(words, captions) else None


def _split_marks(text: str) -> tuple[str, str]:
    words = re.sub(r"[-−–+(~≈\s]+$", "", text)
    return words, text[len(words) :]


def _closing(after: str) -> tuple[str, str]:
    """Without a minus that is written last and a closing bracket; and those."""
    after = re.sub(r"^[.,][-–]{1,2}|^/-", "", after).strip().rstrip(".!")  # 12,- has no cents.
    minus = re.search(r"^[-−](?=\s|$)|(?<=\W)\s?[-−]$", after)
    after = after[: minus.start()] + after[minus.end() :] if minus else after
    return after.replace(")", " ", 1).strip(), "-" * bool(minus) + ")" * (")" in after)


def _ending(after: str, captions: frozenset[str], currency: str, money: bool) -> _Surroundings | None:
    if cents := _CENTS.get(fold(after)):
        return _Surroundings(power=-2, unit=cents)
    plain = _measure(after, captions, money)
    scale = _SCALE.fullmatch(fold(after))
    if currency in {"INR", "Rs"} and fold(after) == "cr":
        return _Surroundings(power=7, scale="cr")
    if not scale or (plain and not (money and scale[1] in _MONEY_SCALES and not scale[2])):
        may_scale = plain and scale and scale[1] in _MONEY_SCALES and not scale[2]
        return plain._replace(scale=after) if plain and may_scale else plain
    word, rest = scale[1], after[len(after) - len(scale[2]) :] if scale[2] else ""
    measure = _measure(rest.strip(), captions, money)
    # 107kmiles and 5万円, but kt is not a thousand tonnes.
    if not measure or (rest[:1].isascii() and rest[:1].isalpha() and len(rest) < 4 and fold(rest) != "mi"):
        return None
    if word in _MONEY_SCALES and not (money or units.is_currency(measure.unit)):
        return None
    return measure._replace(power=_SCALES.get(word) or _MONEY_SCALES[word], scale=word)


def _measure(text: str, captions: frozenset[str], money: bool) -> _Surroundings | None:
    """A unit, what it is per, both or neither, among captions."""
    unit = _unit(text, captions, money)
    if unit is not None:
        is_rate = money and units.is_period(unit)  # $950 monthly
        return _Surroundings(per=unit) if is_rate else _Surroundings(unit=unit)
    parts = _PER.split(text)
    if len(parts) != 2:
        return None
    unit, per = _unit(parts[0], captions, money), _unit(parts[1], captions, False)
    return None if unit is None or per is None or not parts[1] else _Surroundings(unit=unit, per=per)


def _unit(text: str, captions: frozenset[str], money: bool) -> str | None:
    """ "" for nothing but captions."""
    pieces = re.sub(r"^-(?=\w)", "", text).split()
    if pieces[:1] in (["de"], ["of"]):  # 2 milhões de reais
        pieces = pieces[1:]
    for end in range(min(len(pieces), 3), 0, -1):
        unit = units.unit_named(" ".join(pieces[:end]), money=money)
        if unit and _are_captions(" ".join(pieces[end:]), captions):
            return unit
    return "" if _are_captions(" ".join(pieces), captions) else None


def _are_captions(text: str, captions: frozenset[str]) -> bool:
    """A word of scale is never one: it would change the number."""
    words = fold(text).replace(":", " ").replace(".", " ").split()
    return all(
        word not in _SCALES
        and (word in _KNOWN_WORDS or not captions.isdisjoint({word, f"{word}s", word.removesuffix("s")}))
        for word in words
    )
