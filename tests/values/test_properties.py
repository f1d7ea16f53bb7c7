"""A value as Babel writes it for a locale reads back equal, and beside something unknown is never wrong."""

from datetime import date
from decimal import Decimal

from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from hypothesis import example, given, settings
from hypothesis import strategies as st

from labelwright.values.formats import Evidence, Format
from labelwright.values.inference import TypeInference
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules
from labelwright.values.types import as_text

CURRENCIES = {
    "en_US": "USD", "en_GB": "GBP", "en_IN": "INR", "pt_BR": "BRL", "pt_PT": "EUR", "de_DE": "EUR",
    "de_CH": "CHF", "fr_FR": "EUR", "es_ES": "EUR", "it_IT": "EUR", "nl_NL": "EUR", "sv_SE": "SEK",
    "pl_PL": "PLN", "ru_RU": "RUB", "tr_TR": "TRY", "zh_CN": "CNY", "he_IL": "ILS", "ar_EG": "EGP",
    "ar_SA": "SAR",
}  # fmt: skip
DATE_LOCALES = [
    "en_US", "en_GB", "pt_BR", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL", "pl_PL", "ru_RU", "tr_TR",
    "ja_JP", "ko_KR", "zh_CN",
]  # fmt: skip

locales = st.sampled_from(list(CURRENCIES))
amounts = st.decimals(-(10**9), 10**9, places=2)
numbers = st.integers(0, 4).flatmap(lambda places: st.decimals(-(10**9), 10**9, places=places))
days = st.dates(date(1970, 1, 1), date(2039, 12, 31))
# A number's own signs and scales are known, and rightly change it.
unknown = st.text("qzjwçßžπжー漢", min_size=1, max_size=5).filter(lambda word: word != "w") | st.sampled_from(
    "<>*#?±^@†|_"
)
many = settings(max_examples=400)


def value_of(kind, text, others=()):
    cell = Reader(Rules("", kind), Evidence().add([text, *others]).format()).read(text)
    assert (cell.value is None) == bool(cell.flag)
    return cell.value


def written(number, locale):
    return format_decimal(number, locale=locale, decimal_quantization=False, numbering_system="default")


@many
@given(numbers, locales)
def test_a_number_reads_back_in_its_column(number, locale):
    assert value_of("number", written(number, locale), [written(Decimal("0.5"), locale)]) == number


@many
@given(numbers, locales)
@example(Decimal("1.234"), "de_DE")
def test_a_number_alone_is_equal_or_flagged(number, locale):
    assert value_of("number", written(number, locale)) in (number, None)


@many
@given(amounts, locales, st.sampled_from(["standard", "accounting"]))
def test_money_reads_back(amount, locale, style):
    assert (
        value_of("number", format_currency(amount, CURRENCIES[locale], locale=locale, format_type=style))
        == amount
    )


@many
@given(
    st.text("$-−+ (R€", max_size=3),
    numbers,
    st.text("kmxe%-) €½²/", max_size=3),
    st.sampled_from(["", "kg", "USD"]),
)
def test_the_quick_way_to_a_number_gives_what_the_whole_one_does(before, number, after, unit):
    reader = Reader(Rules("", "number", unit=unit), Format("."))
    text = f"{before}{abs(number):,}{after}".strip()
    assert reader._number(text) == reader._any_number(text)


@many
@given(days, st.sampled_from(DATE_LOCALES), st.sampled_from(["short", "medium", "long", "full"]))
def test_a_date_reads_back_in_its_column(day, locale, style):
    others = [format_date(other, style, locale) for other in (date(2020, 12, 31), date(1999, 1, 25))]
    text = format_date(day, style, locale)
    may_lack_century = day.year > date.today().year + 1 and str(day.year) not in text
    assert value_of("date", text, others) == (None if may_lack_century else day)
    assert value_of("date", text) in (day, None)


@many
@given(numbers, locales, unknown, st.sampled_from(["{}{}", "{} {}", "{1}{0}", "{1} {0}"]))
def test_a_number_beside_something_unknown_is_equal_or_flagged(number, locale, other, layout):
    text = layout.format(written(number, locale), other)
    assert value_of("number", text, [written(Decimal("0.5"), locale)]) in (number, None)


@many
@given(days, st.sampled_from(DATE_LOCALES), unknown, st.sampled_from(["{}{}", "{} {}", "{1}{0}", "{1} {0}"]))
def test_a_date_beside_something_unknown_is_equal_or_flagged(day, locale, other, layout):
    assert value_of("date", layout.format(format_date(day, "medium", locale), other)) in (day, None)


@many
@given(st.lists(st.text("0123456789.,-/: eE+()$%½xT", max_size=12) | st.text(max_size=6), max_size=4))
def test_no_text_breaks_a_reader_and_an_exact_type_flags_nothing(cells):
    source = Evidence().add(cells).format()
    for kind in ("integer", "number", "year", "date", "datetime", "boolean"):
        for cell in map(Reader(Rules("", kind), source).read, cells):
            assert cell.value is None or not cell.flag
    inference = TypeInference(exact=True).add(cells)
    reader = Reader(Rules("", inference.type()), inference.format())
    for cell in map(reader.read, cells):
        assert not cell.flag
        if isinstance(cell.value, int | Decimal):
            assert [*filter(str.isdigit, as_text(cell.value))] == [*filter(str.isdigit, cell.raw)]
