"""Units and currencies, looked up in our own list of spellings. Pint is asked only for the factor."""

import re
from decimal import Context, Decimal
from functools import cache
from typing import TYPE_CHECKING

from labelwright.values.text import clean, fold

if TYPE_CHECKING:
    from pint import UnitRegistry

# By dimension: each unit's symbol, then Pint's name for it and its other spellings. A final s is optional.
# Gallons, tons and cups differ from country to country, and months in length, so they stand apart.
_UNITS = {
    "length": {
        "mm": "millimeter|millimetre|milimetro",
        "cm": "centimeter|centimetre|centimetro|см",
        "m": "meter|metre|metro|mt|mtr|м",
        "km": "kilometer|kilometre|quilometro|kilometro|км|公里",
        "in": 'inch|inches|"|″|”|polegada|pol',
        "ft": "foot|feet|'|′|’",
        "yd": "yard",
        "mi": "mile|milha|milla",
    },
    "mass": {
        "mg": "milligram|miligrama",
        "g": "gram|gramme|grama|gramo|gr|г|克",
        "kg": "kilogram|kilogramme|kilo|quilo|quilograma|кг|公斤",
        "t": "tonne|metric ton|tonelada",
        "oz": "ounce",
        "lb": "pound",
        "ct": "carat|quilate",
    },
    "area": {
        "cm²": "centimeter**2|sq cm",
        "m²": "meter**2|sqm|sq m|mt2|mts2|square meter|square metre"
        "|metros quadrado|metro quadrado|м2|平米|平方米",
        "km²": "kilometer**2|sq km|square kilometer|square kilometre",
        "ft²": "foot**2|sqft|sq ft|sf|sq feet|square feet|square foot|square ft",
        "mi²": "mile**2|sq mi|square mile",
        "ha": "hectare",
        "acre": "acre",
    },
    "volume": {
        "ml": "milliliter|millilitre|mililitro|cc|cm3",
        "cl": "centiliter|centilitre",
        "l": "liter|litre|litro|lt|ltr",
        "m³": "meter**3|cubic meter|cubic metre",
        "ft³": "foot**3|cu ft|cubic feet|cubic foot",
    },
    "time": {
        "ms": "millisecond",
        "s": "second|sec|segundo|seg",
        "min": "minute|minuto",
        "h": "hour|hr|hora|hourly",
        "day": "day|dia|daily|night|noite|nightly",
        "week": "week|wk|semana|weekly|pw",
    },
    "calendar": {
        "month": "month|mo|mon|mth|mes|meses|monthly|mensal|mensais|pcm",
        "year": "year|yr|ano|annum|yearly",
    },
    "speed": {"km/h": "kilometer/hour|kph|kmh", "mph": "mile/hour", "m/s": "meter/second", "kn": "knot"},
    "temperature": {"°C": "degC|celsius|ºc", "°F": "degF|fahrenheit|ºf"},
    "power": {"W": "watt", "kW": "kilowatt", "hp": "horsepower|bhp", "cv": "metric_horsepower"},
    "energy": {"Wh": "watt_hour", "kWh": "kilowatt_hour", "kJ": "kilojoule", "kcal": "kilocalorie"},
    "frequency": {"Hz": "hertz", "kHz": "kilohertz", "MHz": "megahertz", "GHz": "gigahertz"},
    "pressure": {"bar": "bar", "psi": "psi", "kPa": "kilopascal", "hPa": "hectopascal"},
    "charge": {"mAh": "milliampere_hour", "Ah": "ampere_hour"},
    "data": {
        "kB": "kilobyte",
        "MB": "megabyte",
        "GB": "gigabyte",
        "TB": "terabyte",
        "MiB": "mebibyte",
        "GiB": "gibibyte",
    },
    "voltage": {"V": "volt", "kV": "kilovolt"},
    "share": {"%": "percent|per cent|pct|por cento|٪"},
    "gallons": {"gal": "gallon"},
    "tons": {"ton": "ton"},
    "cups": {"cup": "cup|xicara"},
    "spoons": {"tsp": "teaspoon", "tbsp": "tablespoon"},
    "fluid ounces": {"fl oz": "fluid ounce"},
    "pixels": {"MP": "megapixel"},
    "consumption": {"mpg": "miles per gallon"},
    "rotation": {"rpm": "revolutions per minute"},
}  # fmt: skip
_DIMENSIONS = {unit: dimension for dimension, units in _UNITS.items() for unit in units}

# A sign that several currencies share stands for itself.
_SHARED_SIGNS = {
    "$": {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP", "UYU"},
    "¥": {"JPY", "CNY"},
    "kr": {"SEK", "NOK", "DKK", "ISK"},
    "Rs": {"INR", "PKR", "LKR", "NPR"},
}
_CURRENCIES = {
    "$": "dollar|dolar|dolares|buck|peso", "¥": "", "kr": "", "Rs": "rupee",
    "USD": "us$|u$|u$s|us dollar", "CAD": "c$|ca$", "AUD": "a$|au$", "NZD": "nz$", "HKD": "hk$", "SGD": "s$",
    "MXN": "mx$", "BRL": "r$|real|reais", "EUR": "€|euro", "GBP": "£|pound|quid", "JPY": "円|yen",
    "CNY": "元|yuan|rmb", "INR": "₹", "KRW": "₩|원|won", "TRY": "₺|tl", "RUB": "₽|руб", "PLN": "zł",
    "ILS": "₪|nis", "CHF": "sfr",
}  # fmt: skip
# Babel has the signs that these write at home, such as ر.س.
_HOME_LOCALES = (
    "ar_SA ar_AE ar_EG ar_KW ar_QA ar_MA cs_CZ hu_HU uk_UA th_TH vi_VN id_ID ms_MY en_NG en_PH bn_BD"
)
_ENOUGH_DIGITS = Context(prec=12)


def unit_named(spelling: str, *, money: bool = False) -> str:
    """A unit's symbol or a currency's code; "" for any other word. With `money`, pounds are sterling."""
    key = _key(spelling)
    for spellings in (_currency_spellings(), _unit_spellings())[:: 1 if money else -1]:
        # Not "ms" for metres: a one-letter symbol has no plural.
        if unit := spellings.get(key) or (len(key) > 2 and spellings.get(key.removesuffix("s"))):
            return unit
    if re.fullmatch("[A-Z]{3}", spelling):
        return spelling if spelling in _currency_codes() else ""
    return "" if not key or (key.isascii() and len(key) != 2) else _home_signs().get(key, "")


def is_currency(unit: str) -> bool:
    return bool(unit) and unit not in _DIMENSIONS


def is_period(unit: str) -> bool:
    return _DIMENSIONS.get(unit) in {"time", "calendar"}


def are_same(unit: str, other: str) -> bool:
    return unit == other or other in _SHARED_SIGNS.get(unit, ()) or unit in _SHARED_SIGNS.get(other, ())


def are_convertible(unit: str, other: str) -> bool:
    """Never two currencies: we know no exchange rates."""
    return are_same(unit, other) or (unit in _DIMENSIONS and _DIMENSIONS[unit] == _DIMENSIONS.get(other))


def convert(number: Decimal, unit: str, wanted: str) -> Decimal:
    """To twelve digits."""
    if are_same(unit, wanted):
        return number
    factor, offset = _conversion(unit, wanted)
    return Decimal(f"{_ENOUGH_DIGITS.normalize(round(number * factor + offset, 15)) + 0:f}")


def unit_in_header(header: str) -> str:
    """Of `Wt (lb)`, `price [EUR]`, `length, cm` or `weight_kg`."""
    if found := re.search(r"[(\[](?:in |em )?([^()\[\]]+)[)\]]\s*$", header):
        return unit_named(found[1].strip())
    found = re.search(r"\w(?:,\s*|[_ ](?:in |em )?)([^\s_,]+)$", header)
    unit = unit_named(found[1]) if found else ""
    # "check in", "price min", "model year" and "size S" name no unit.
    return "" if unit == "in" or is_period(unit) or (found and found[1] in set("SML")) else unit


def _key(spelling: str) -> str:
    return " ".join(fold(spelling).replace(".", " ").replace("^", "").split()).replace("° ", "°")


def _spellings(units: dict[str, str]) -> dict[str, str]:
    return {_key(each): unit for unit, others in units.items() for each in [unit, *others.split("|")] if each}


@cache
def _unit_spellings() -> dict[str, str]:
    return _spellings({unit: others for units in _UNITS.values() for unit, others in units.items()})


@cache
def _currency_spellings() -> dict[str, str]:
    spellings = _spellings(_CURRENCIES)
    del spellings["try"]  # In small letters it is a word.
    return spellings


@cache
def _currency_codes() -> set[str]:
    from babel.numbers import list_currencies

    return list_currencies()


@cache
def _home_signs() -> dict[str, str]:
    from babel.numbers import get_currency_symbol, get_territory_currencies

    codes = {locale: get_territory_currencies(locale[-2:])[0] for locale in _HOME_LOCALES.split()}
    return {_key(clean(get_currency_symbol(code, locale))): code for locale, code in codes.items()}


@cache
def _conversion(unit: str, wanted: str) -> tuple[Decimal, Decimal]:
    source, target = (_UNITS[_DIMENSIONS[each]][each].split("|")[0] for each in (unit, wanted))
    zero, one = (_registry().Quantity(Decimal(n), source).to(target).magnitude for n in (0, 1))
    return one - zero, zero


@cache
def _registry() -> "UnitRegistry":
    from pint import UnitRegistry  # Half a second, and most columns never need it.

    return UnitRegistry(non_int_type=Decimal)
