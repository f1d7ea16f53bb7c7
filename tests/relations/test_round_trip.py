"""An append keeps each value as it is, or adds nothing and names the cell."""

from datetime import date
from decimal import Decimal

import pytest

from labelwright.values.types import as_text
from tests.relations.toy import Car, column

pytestmark = pytest.mark.services

_TYPES = """
    CREATE DOMAIN cents AS numeric(8, 2) CHECK (VALUE >= 0); CREATE DOMAIN price AS cents;
    CREATE DOMAIN prices AS numeric(8, 2)[]; CREATE DOMAIN code AS varchar(2);
    CREATE TYPE mood AS ENUM ('calm'); CREATE TYPE pair AS (a numeric(3, 1), b text)
"""
# A column's type, a value that it keeps, and one that it would not.
CASES = [
    ("money", Decimal("1250.5"), Decimal("1.239")),
    ("money", "2", "1,5"),
    ("real", Decimal("0.1"), Decimal(16777217)),
    ("double precision", Decimal("0.1"), Decimal("0.12345678901234567891")),
    ("numeric(5, 2)", "1230e-3", "1239e-3"),
    ("numeric(5, 2)", Decimal("1.500"), Decimal(1000)),
    ("numeric(5, -2)", Decimal(1200), Decimal(1250)),
    ("numeric(5, 2)[]", "1.5; 2", "1.239"),
    ("price", Decimal("1.5"), Decimal("1.239")),
    ("price", Decimal(0), Decimal(-1)),
    ("price[]", "1.5; 2", "1.239"),
    ("prices", "1.5; 2", "1.239"),
    ("integer", "+501", "00501"),
    ("integer", "1", "one"),
    ("date", "2020-01-02 00:00", "2020-01-02 10:30"),
    ("date", "2020-01-02", "01/02/2020"),
    ("date", "2020-01-02", "today"),
    ("date[]", "2020-01-02; 2020-01-03", "2020-01-02T10:30"),
    ("timestamp", "2020-01-02T10:30", "2020-01-02 10:30+02:00"),
    ("timestamp(0)", "2020-01-02", "2020-01-02 10:30:00.6"),
    ("timestamptz", "2020-01-02T10:30+02:00", "2020-01-02 10:30:00.0000001"),
    ("timestamptz", date(2020, 1, 2), date(2011, 12, 30)),  # Samoa skipped that day.
    ("time", "10:30", "2020-01-02 10:30"),
    ("interval year", "1 year", "1 year 2 mons"),
    ("boolean", "Yes", "ON"),
    ("varchar(4)", "Ford", "Ford  "),
    ("char(4)", "Ka", "Ka "),
    ("code", "BR", "BRA"),
    ("name", "x", "x" * 64),
    ("mood", "calm", "cross"),
    ("pair", "(1.5,a)", "(1.55,a)"),
    ("jsonb", '{"b":1.50,"a":[]}', '{"a":1,"a":2}'),
    ("uuid", "A0EEBC999C0B4EF8BB6D6BB9BD380A11", "7"),
]


@pytest.mark.parametrize(("declared", "kept", "changed"), CASES)
def test_a_value_that_would_change_is_refused_by_name(shop, push, cars, monkeypatch, declared, kept, changed):
    monkeypatch.setenv("PGTZ", "Pacific/Apia")
    shop(f'{_TYPES}; CREATE TABLE cars ("a %s {{}}" {declared})')
    cars.header = [column("a %s {}", {Decimal: "number", date: "date", str: "text"}[type(kept)])]
    cars.body = [Car([value]) for value in (kept, None, changed, kept)]
    assert f"“a %s {{}}” cannot keep “{as_text(changed)[:60]}”, in row 3." in push(append="on").job.error
    assert shop("SELECT count(*) FROM cars") == [(0,)]

    del cars.body[2]
    assert push(append="on").job.error == ""
    assert shop('SELECT count(*), count("a %s {}") FROM cars') == [(3, 2)]


def test_the_refusal_shows_what_the_value_would_become(shop, push):
    shop("CREATE TABLE cars (make text, year int, price numeric(9, 0), price_text text)")
    assert push(append="on").job.error == (
        "Nothing was added: “price” cannot keep “1250.50”, in row 1. As numeric(9,0) it would become “1251”."
    )
