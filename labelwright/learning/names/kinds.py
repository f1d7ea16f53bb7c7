"""Recognises what kind of value a column holds, from the look of its cells."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from labelwright.learning.names import checksums
from labelwright.values import dates, loose
from labelwright.values.text import fold

_MAJORITY = 0.75
_N = r"[-+−~]?(\d[\d., ]*|\.\d+)"
_SCALE = r"( ?(k|m|b|bn|mn|mi|bi|mil|thousand|[mb]illion|trillion|[mb]ilh(ao|oes))\.?)?"
_SIGN = r"([a-z]{0,2}\$|[€£¥₹]|usd|eur|gbp|brl)"
_YEAR = r"(1\d|20)\d\d"
_CLOCK = r"([0-2]?\d[:h][0-5]\d(:[0-5]\d(\.\d+)?)?( ?[ap]\.?m\.?)?|[01]?\d ?[ap]m)"
_CURRENCIES = (
    "aed ars aud bdt bgn brl cad chf clp cny cop czk dkk egp eur gbp hkd huf idr ils inr isk jpy kes krw kwd "
    "mad mxn myr ngn nok nzd pen php pkr pln qar ron rub sar sek sgd thb try twd uah usd uyu vnd zar"
)
_COUNTRIES = (
    "afghanistan|argentina|australia|austria|bangladesh|belgium|belgica|bolivia|bra[sz]il|canada|chile|china"
    "|colombia|cuba|denmark|dinamarca|egypt|egito|england|inglaterra|ethiopia|finland(ia)?|franc[ae]|germany"
    "|alemanha|greece|grecia|hungary|india|indonesia|iran|iraq|ireland|israel|italy|italia|japan|japao|kenya"
    "|malaysia|mexico|morocco|nepal|netherlands|holanda|new zealand|nigeria|norway|noruega|pakistan|peru"
    "|philippines|poland|polonia|portugal|romania|russia|saudi arabia|singapore|south africa|south korea"
    "|spain|espanha|sweden|suecia|switzerland|suica|thailand|turkey|turquia|ukraine|united kingdom|uk"
    "|reino unido|united states|usa|estados unidos|eua|uruguay|uruguai|venezuela|vietnam|angola|algeria"
)


def _pattern(pattern: str) -> Callable[[str], bool]:
    """Patterns see the cell without case or accents."""
    return lambda cell: re.fullmatch(pattern, fold(cell)) is not None


def _measure(units: str) -> Callable[[str], bool]:
    return _pattern(rf"{_N} ?({units})\.?( ?[(/].*|,? \d.*)?")


_NUMERIC = frozenset(
    {"number", "money", "percent", "length", "mass", "area", "volume", "speed", "temperature", "power"}
    | {"bytes", "duration"}
)
_WHOLE = _NUMERIC | {"count"}
_WORDS = frozenset({"text", "person", "country", "address"})
_CODE = frozenset({"code"})
_NONE: frozenset[str] = frozenset()

# Each kind, its test of one cell, and the looser kinds that such a column may also be. The first fit wins.
_RECOGNISERS: list[tuple[str, Callable[[str], bool], frozenset[str]]] = [
    ("email", _pattern(r"[^@\s]+@[^@\s]+\.\w+"), _NONE),
    ("doi", _pattern(r"(doi: ?|https?://(dx\.)?doi\.org/)?10\.\d{4,9}/\S+"), _CODE | {"url"}),
    ("url", _pattern(r"(https?://|www\.)\S+|[\w.-]+\.(com|org|net|edu|gov|io)(\.\w\w)?(/\S*)?"), _NONE),
    ("uuid", _pattern(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}"), _CODE),
    ("mac", _pattern(r"[\da-f]{2}([:-][\da-f]{2}){5}"), _CODE),
    ("cpf", checksums.cpf, _CODE),
    ("cpf", _pattern(r"[*x]{3}\.[\d*x]{3}\.[\d*x]{3}-[*x]{2}"), _CODE),  # As public bodies mask it.
    ("cnpj", checksums.cnpj, _CODE),
    ("isbn", checksums.isbn, _CODE),
    ("issn", checksums.issn, _CODE),
    ("card", checksums.card, _CODE),
    ("barcode", checksums.barcode, _CODE),
    ("iban", checksums.iban, _CODE),
    ("vin", checksums.vin, _CODE),
    ("ip", _pattern(r"((25[0-5]|2[0-4]\d|1?\d?\d)(\.|$)){4}|([\da-f]{0,4}:){3,7}[\da-f]{1,4}"), _CODE),
    ("color", _pattern(r"#[\da-f]{6}"), _CODE),
    (
        "file",
        _pattern(r"([a-z]:\\|\.{0,2}/)\S.*|.+\.(jpe?g|png|gif|pdf|docx?|xlsx?|txt|csv|zip|mp[34])"),
        _CODE,
    ),
    ("timestamp", loose.has_time, frozenset({"date"})),
    ("date", lambda cell: loose.is_date(re.sub(r" ?[(\[].*", "", cell)), _NONE),
    ("year", _pattern(r"\(?(1[0-9]|20)\d\d\)?(\[.*)?|\d{1,4} ?(bce?|ad|a\.c\.)"), _WHOLE | {"date"}),
    ("span", _pattern(rf"\(?{_YEAR} ?[-–—/] ?(\d\d|{_YEAR}|present|atual)?\)?"), frozenset({"year", "date"})),
    ("time", _pattern(rf"{_CLOCK}( ?[-–] ?{_CLOCK})?"), frozenset({"duration"})),
    ("duration", _pattern(r"\+?\d+(:\d\d)+(\.\d+)?|\d+ ?h \d+ ?m(in)?"), frozenset({"time"})),
    ("duration", _measure("s|secs?|seconds|ms|mins?|minut[eo]s|h|hrs?|hours?|horas?|days?|dias?"), _NONE),
    ("month", dates.is_month, frozenset({"text", "date"})),
    ("weekday", dates.is_weekday, frozenset({"text", "date"})),
    ("gender", _pattern(r"m|f|(fe)?male|(wo)?m[ae]n|masculino|feminino|homem|mulher"), frozenset({"text"})),
    ("flag", _pattern(r"yes|no|y|n|true|false|sim|nao|verdadeiro|falso"), frozenset({"text"})),
    ("currency", _pattern(_CURRENCIES.replace(" ", "|")), _CODE),
    ("money", _pattern(rf"[-(]?{_SIGN} ?{_N}{_SCALE}\)?|{_N}{_SCALE} ?{_SIGN}"), frozenset({"number"})),
    ("percent", _pattern(rf"{_N} ?%"), frozenset({"number"})),
    ("coordinates", _pattern(r"-?\d+\.\d{3,}[,;] ?-?\d+\.\d{3,}|\d+°.*[ns][ ,]+\d+°.*[ewol]"), _NONE),
    ("latitude", _pattern(r"\d[\d.°º'\"′″ ]*[°º][\d.'\"′″ ]*[ns]"), _NONE),
    ("longitude", _pattern(r"\d[\d.°º'\"′″ ]*[°º][\d.'\"′″ ]*[ewo]"), _NONE),
    ("temperature", _measure("[°ºo] ?[cf]|°"), frozenset({"number"})),
    ("area", _measure(r"k?m2|sq\.? ?(km|mi|ft|m)|ha|hectares|acres"), _NONE),
    ("speed", _measure("km/h|kph|mph|m/s|knots"), _NONE),
    ("length", _measure('[kcm]?m|ft|feet|in|inches|mi|miles|met(er|re|ro)s|yds?|[\'"′]\\d*"?'), _WHOLE),
    ("mass", _measure("[km]?g|lbs?|oz|t|tons?|tonnes|pounds|grams"), _NONE),
    ("volume", _measure("m?l|cl|cc|k?m3|lit(er|re|ro)s|gal"), _NONE),
    ("power", _measure("[kmg]?w|b?hp|cv"), _NONE),
    ("bytes", _measure("[kmgt]i?b|bytes"), _NONE),
    ("dimensions", _pattern(rf"{_N}( ?\w+)? ?[x×] ?{_N}.{{0,20}}"), frozenset({"length", "code"})),
    ("postcode", _pattern(r"\d{5}-\d{3,4}|[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d"), _CODE),
    (
        "phone",
        _pattern(r"(\+?\d{1,3}[-. ])?(\(\d{2,4}\) ?|\d{2,4}[- ])\d{3,5}[-. ]\d{4}|\+[-\d ()]{9,18}"),
        _CODE,
    ),
    ("score", _pattern(r"([wldt] )?\d{1,3} ?[-–x:] ?\d{1,3}([ ,(].*|[-–]\d+)?"), _CODE | {"length", "span"}),
    (
        "count",
        _pattern(r"[-+−#]?(\d+|\d{1,3}([, ]\d{3})+|\d{1,3}(\.\d{3}){2,})(\.|st|nd|rd|th|[oa°])?"),
        _WHOLE,
    ),
    ("number", _pattern(rf"{_N}(e[-+]?\d+)?{_SCALE}( ?[(\[*].*)?"), _NUMERIC),
    ("version", _pattern(r"v?\d+(\.\d+){1,3}(-?[a-z]+\d*)?"), _CODE),
    (
        "address",
        _pattern(r"\d+\w? .*\b(st|street|ave?|avenue|r(oa)?d|blvd|dr(ive)?|lane|ln|way)\b.*"),
        _WORDS,
    ),
    ("address", _pattern(r"(rua|r\.|av\.?|avenida|travessa|alameda|rodovia|praca) .*\d.*"), _WORDS),
]
KINDS = frozenset({name for name, _, _ in _RECOGNISERS} | _WORDS | {"code", "prose", "sequence"})
_LOOSE = frozenset({"count", "number", "text", "code", "person", "prose"})


@dataclass(frozen=True)
class Kind:
    name: str
    """Empty when the cells are too mixed to tell."""
    possible: frozenset[str]
    """All the kinds that the column could be: a year could also be a count."""

    @property
    def telling(self) -> bool:
        """Whether it says more than "words" or "numbers"."""
        return bool(self.name) and self.name not in _LOOSE


def recognise(cells: Sequence[str]) -> Kind:
    """`cells` are a column's filled cells, in the file's order."""
    some = list(dict.fromkeys(cells))
    some = some[:: len(some) // 40 + 1]
    if not some:
        return Kind("", KINDS)
    for name, test, looser in _RECOGNISERS:
        if _most(test, some) and not _doubtful(name, test, some):
            return _closer_look(Kind(name, looser | {name}), cells)
    return _kind_of_words(some)


def recognise_all(columns: Mapping[int, Sequence[str]]) -> dict[int, Kind]:
    """Two neighbours of finely given degrees, with no third like them beside, are a position."""
    found = {column: recognise(cells) for column, cells in columns.items()}
    fine = {
        column
        for column, kind in found.items()
        if kind.name == "number"
        and "longitude" in kind.possible
        and _most(_pattern(r".*[.,]\d{4,}"), columns[column])
        if any(abs(loose.number(cell) or 0) > 1 for cell in columns[column])
    }
    for column in fine:
        if column + 1 in fine and not {column - 1, column + 2} & fine:
            pair = sorted((column, column + 1), key=lambda c: "latitude" not in found[c].possible)
            if "latitude" in found[pair[0]].possible:
                for member, name in zip(pair, ("latitude", "longitude"), strict=True):
                    found[member] = Kind(name, found[member].possible)
    return found


def _most(test: Callable[[Any], object], cells: Sequence[Any], share: float = _MAJORITY) -> bool:
    misses = 0
    for cell in cells:
        misses += not test(cell)
        if misses > (1 - share) * len(cells):
            return False
    return True


def _doubtful(name: str, test: Callable[[str], bool], cells: Sequence[str]) -> bool:
    if test.__module__ == checksums.__name__:  # One number in ten passes by chance.
        return len(cells) == 1 and cells[0].isdigit()
    if name == "gender":
        return len(cells) == 1 and len(cells[0]) == 1
    return name == "year" and any((loose.number(cell) or 0) > 2100 for cell in cells)


def _closer_look(kind: Kind, cells: Sequence[str]) -> Kind:
    """What only the column as a whole shows."""
    numbers = [n for cell in cells if (n := loose.number(cell.rstrip("."))) is not None]
    if kind.name == "count" and numbers:
        if _counts_up(numbers):
            return Kind("sequence", frozenset({"sequence", "count", "code"}))
        more = {"code"} | ({"flag"} if set(numbers) <= {0, 1} else set())
        if _most(_pattern(r"\d{3,4}"), cells) and max(numbers) <= 2100:
            more.add("year")
        if max(numbers) > 100 and all(0 <= number <= 2400 and number % 100 < 60 for number in numbers):
            more |= {"time"} if len(set(numbers)) > 8 else set()  # 1430 for half past two.
        if _most(_pattern(r"\d{4,}"), cells):
            more |= {"postcode", "phone", "barcode", "isbn"}
        if _most(_pattern(r"(19|20)\d{6}|1\d{9}(\d{3})?"), cells):  # 20210304, or seconds since 1970.
            more |= {"date", "timestamp"}
        return Kind("count", kind.possible | more)
    if kind.name == "number" and numbers:
        more = {"version"}
        if _most(_pattern(rf"\d{{1,3}}(\.\d{{3}})*|{_N} ?[a-z(\[*].*"), cells):
            more.add("count")
        if (reach := max(map(abs, numbers))) <= 180 and _most(_pattern(r".*[.,]\d{2,}"), cells):
            more |= {"longitude", "latitude"} if reach <= 90 else {"longitude"}
        return Kind("number", kind.possible | more)
    return kind


def _counts_up(numbers: Sequence[float]) -> bool:
    """As ranks and row numbers do, with gaps where rows were not sampled."""
    steps = [b - a for a, b in pairwise(numbers)]
    if len(steps) < 3 or min(steps) < 0 or not _most(bool, steps, 0.5):
        return False
    return numbers[0] <= 1 + 5 * (numbers[-1] - numbers[0]) / len(steps) or set(steps) == {1}


def _kind_of_words(cells: Sequence[str]) -> Kind:
    if sum(len(cell.split()) for cell in cells) > 9 * len(cells):
        return Kind("prose", frozenset({"prose", "text", "address"}))
    if _most(_pattern(_COUNTRIES), cells, 0.3):
        return Kind("country", frozenset({"country", "text"}))
    if _most(lambda cell: re.fullmatch(r"[A-Z\d][-A-Z\d./_]{0,4}|\S*\d\S*", cell), cells):
        if _most(lambda cell: cell[0].isdigit(), cells, 0.5):
            return Kind("", KINDS - {"person", "country", "email", "url"})
        return Kind("code", frozenset({"code", "text", "country", "currency", "postcode", "version", "flag"}))
    if _most(lambda cell: re.match(r"\W*[^\W\d]", cell), cells, 0.6):
        return Kind("text", _WORDS | {"prose", "currency", "color"})
    return Kind("", KINDS)
