from datetime import date

import pytest

from labelwright.values import loose


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31", "2024/1/31", "31.01.2024", "1/31/24", "31-Jan-24", "January 31st, 2024", "20240131",
        "Wed, 31 Jan 2024 09:30:00 GMT", "quarta-feira, 31 de janeiro de 2024", "2024-01-31T09:30:00Z",
        "2024年1月31日", "2024년 1월 31일", "31. Januar 2024", "31 janvier 2024", "31 января 2024 г.",
        "٣١/٠١/٢٠٢٤", "\u200f31/01/2024", "31 Ocak 2024",
    ],
)  # fmt: skip
def test_dates_as_people_write_them(read, text):
    assert read([text], "date") == ["2024-01-31"]


@pytest.mark.parametrize(
    "text",
    [
        "31/02/2024", "2024", "March 2024", "1.2.3", "a b 2024", "1.10.12.3", "before 1 May 2024",
        "2024-01-31?", "2567-01-31", "١٤٤٥/٠٣/٠١", "1-3 May 2024", "45322", "0000-00-00",
    ],
)  # fmt: skip
def test_what_is_not_one_date_is_flagged(read, text):
    assert read([text], "date") == ["NOT_A_DATE"]


@pytest.mark.parametrize(
    ("texts", "rules", "first"),
    [
        (["01/02/2024", "13/02/2024"], {}, "2024-02-01"),
        (["01/02/2024", "02/13/2024", "soon"], {}, "2024-01-02"),
        (["01/02/2024"], {}, "DATE_ORDER"),
        (["01/02/2024", "13/02/2024", "02/13/2024"], {}, "DATE_ORDER"),
        (["01/02/2024"], {"minimum": "2024-01-15"}, "2024-02-01"),
        (["01.02.2024"], {}, "2024-02-01"),
        (["01.02.2024", "12.31.2024"], {}, "2024-01-02"),
        (["24-01-31", "24-02-15"], {}, "DATE_ORDER"),
        (["31/01/55"], {}, "CENTURY"),
        (["31/01/55"], {"maximum": "2020-01-01"}, "1955-01-31"),
        (["31/01/30"], {"maximum": "2020-01-01"}, "1930-01-31"),
    ],
    ids=str,
)
def test_order_and_century_are_shown_or_flagged(read, texts, rules, first):
    assert read(texts, "date", **rules)[0] == first


def test_two_digits_past_next_year_may_be_a_birth_or_be_due(read):
    near, far = (date.today().year + ahead for ahead in (1, 2))
    assert read([f"13/01/{near % 100}", f"13/01/{far % 100}"], "date") == [f"{near}-01-13", "CENTURY"]
    assert read([f"'{far % 100}"], "year") == ["CENTURY"]
    assert read([f"13/01/{far % 100}"], "date", minimum="2000-01-01") == [f"{far}-01-13"]


def test_a_date_and_time_keeps_its_time_and_zone(read):
    cells = {
        "2024-03-01 23:30:00": "2024-03-01 23:30:00",
        "2024-03-01T23:30:00.25-03:00": "2024-03-01 23:30:00.250000-03:00",
        "2024-03-01 23:30:00+00": "2024-03-01 23:30:00+00:00",
        "March 1, 2024 at 12:05 AM": "2024-03-01 00:05:00",
        "1 Mar 2024, 9 pm GMT+2": "2024-03-01 21:00:00+02:00",
        "1 de março de 2024 às 9h30": "2024-03-01 09:30:00",
        "2024-03-01 09:30 EST": "NOT_A_DATETIME",
        "2024-03-01 25:00": "NOT_A_DATETIME",
    }
    assert read(list(cells), "datetime") == list(cells.values())


def test_years(read):
    cells = {
        "2010": "2010", "(1999)": "1999", "May 1987": "1987", "07/2001": "2001", "03/04/2020": "2020",
        "'06": "2006", "65": "1965", "2010.0": "2010", "1995年": "1995", "2006/2007": "NOT_A_YEAR",
        "c. 1900": "NOT_A_YEAR", "5000": "NOT_A_YEAR", "1920": "OUT_OF_RANGE",
    }  # fmt: skip
    assert read(list(cells), "year", minimum="1930", maximum="2025") == list(cells.values())


def test_features_take_part_of_a_date_for_one():
    assert all(map(loose.is_date, ["May 2001", "12 de maio", "Mar 4", "2021-03", "01/02/2024"]))
    assert not any(map(loose.is_date, ["2001", "20240131", "Apollo 11", "3.5"]))
