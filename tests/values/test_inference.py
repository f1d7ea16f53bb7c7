import json
from datetime import date, datetime
from decimal import Decimal

import pytest
from click.testing import CliRunner

from labelwright.cli.rules_command import command
from labelwright.values.inference import TypeInference, likely_type
from labelwright.values.reader import Reader
from labelwright.values.rules import Rules
from labelwright.values.types import NumberText


def exact(cells):
    inference = TypeInference(exact=True)
    for cell in cells:
        inference.add([cell])
    assert inference.type() == TypeInference(exact=True).add(cells).type()
    return Reader(Rules("", inference.type()), inference.format())


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["2009", "", " -5 "], "integer", [2009, None, -5]),
        (["1,250", "1,250,000"], "integer", [1250, 1250000]),
        (["1,6", "1.250", "2"], "number", [Decimal("1.6"), 1250, 2]),
        (["1.250", "4.5"], "number", [Decimal("1.25"), Decimal("4.5")]),
        ([NumberText("1.459")], "number", [Decimal("1.459")]),
        (["TRUE", "false"], "boolean", [True, False]),
        (["2024-02-01", "5 Jan 2024"], "date", [date(2024, 2, 1), date(2024, 1, 5)]),
        (["01/02/2024", "13/02/2024"], "date", [date(2024, 2, 1), date(2024, 2, 13)]),
        (["2024-01-31 09:30"], "datetime", [datetime(2024, 1, 31, 9, 30)]),
    ],
)
def test_a_clear_column_gets_its_type(cells, kind, values):
    reader = exact(cells)
    assert (reader.rules.type, [reader.read(cell).value for cell in cells]) == (kind, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["02134", "10001"], ["2024-W05-3"], ["abcd-ef-gh"], ["9780141439587"], ["0.12345678901234567"],
        ["12 kg"], ["$5"], ["+441130"], ["1", "NA"], ["1e5"], ["-0"], ["1.250"], ["1,5", "1.5"], ["١٢"],
        ["01/02/2024"], ["13/02/24"], ["2024-01-31", "2024-02-30"], ["13/02/2024", "02/13/2024"], ["y", "n"],
        [" "], ["123.456.789.012"], ["192.168.100.200"], ["1.10.2024", "2.1.3"],
        ["2024-01-31 09:30", "2024-01-31 09:30Z"],
    ],
    ids=str,
)  # fmt: skip
def test_a_column_that_would_lose_something_stays_text(cells):
    assert exact(cells).rules.type == "text"


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("price", ["$8.99", "n/a", "R$ 180 mil"], "number"),
        ("pages", ["320", "12"], "integer"),
        ("isbn", ["0141439580", "1853260002"], "text"),
        ("year", ["1999", "2004"], "year"),
        ("rent", ["1950", "2000"], "integer"),
        ("built", [str(year) for year in range(1990, 2000)], "year"),
        ("seen", ["01/02/24", "03/04/2024 10:00"], "datetime"),
        ("stock", [*"123456789", "ask"], "integer"),
    ],
)
def test_where_cells_may_be_flagged_nearly_all_is_enough(name, cells, kind):
    assert likely_type(name, cells) == kind


def test_rules_are_proposed_as_a_table_schema(tmp_path):
    bindings = (
        ["hardcover"] * 15
        + ["paperback"] * 20
        + ["Paperback", "paperbak", "hardback", "hardback", "hardcover"]
    )
    weights = [f"{n + 1}.5 kg" if n % 4 else f"{n + 1}00 g" for n in range(40)]
    rows = [
        f"AB-{1000 + n},{1980 + n},{weights[n]},{10 + n if n else 9_999_999},{binding}"
        for n, binding in enumerate(bindings)
    ]
    (tmp_path / "stock.csv").write_text("\n".join(["sku,made,weight,price,binding", *rows]))
    result = CliRunner().invoke(command, [str(tmp_path / "stock.csv")], catch_exceptions=False)
    schema = json.loads(result.stdout)
    sku, made, weight, price, binding = schema["fields"]
    assert (schema["primaryKey"], sku["constraints"]["pattern"]) == (["sku"], r"[A-Z]{2}\-[0-9]{4}")
    assert (made["type"], weight["unit"]) == ("year", "kg")
    assert price["constraints"] == {"required": True, "minimum": 10, "maximum": 100}
    assert binding["constraints"]["enum"] == ["hardback", "hardcover", "paperback"]
    assert binding["spellings"] == {"Paperback": "paperback", "paperbak": "paperback"}
    assert "weight: kg, g are mixed" in result.stderr
    assert "binding: 5 spellings of 3 values." in result.stderr
    assert "“hardback” (2) may be “hardcover”: the same meaning." in result.stderr
