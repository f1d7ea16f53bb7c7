import csv
import io
import json

import pytest
from click.testing import CliRunner

from labelwright.errors import LabelwrightError
from labelwright.linking.command import command

OFFERS = """Shop,name,group,price
a,Cordless drill CD180,tools,89.00
a,Cordless drill CD240,tools,129.00
b,Voltwerk CD-240 cordless drill,tools,119.00
b,=Garden hose 20 m,garden,24.50
b,Voltwerk CD-180 cordless drill,tools,94.50
"""


def run(text, *flags):
    return CliRunner().invoke(command, ["-", *flags], input=text, catch_exceptions=False)


def test_each_row_comes_back_as_it_was_with_its_group():
    result = run(OFFERS, "--source", "shop")
    header, *rows = csv.reader(io.StringIO(result.stdout.removeprefix("\ufeff")))
    assert header == ["Shop", "name", "group", "price", "group_2", "doubtful"]
    assert [row[4] for row in rows] == ["1", "2", "2", "3", "1"]
    assert rows[3][:4] == ["b", "'=Garden hose 20 m", "garden", "24.50"]
    assert "Rows: 5. Items: 3, of which 2 with several rows" in result.stderr


def test_a_bad_line_keeps_its_place():
    result = run('{"name": "Oak desk"}\n{"name": \n{"name": "Oak desk"}\n', "--format", "jsonl")
    first, bad, last = map(json.loads, result.stdout.splitlines())
    assert (first, list(bad), result.exit_code) == (last, ["error"], 1)


def test_a_key_links_what_nothing_else_would():
    lines = run(OFFERS, "--key", "group", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["group"] for line in lines] == [1, 1, 1, 2, 1]


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (OFFERS, ["--source", "site"], "one column “site”. It has Shop, name"),
        ("a\n1\n", ["--ignore", "a"], "No column"),
    ],
)
def test_a_wrong_column_is_named(text, flags, cause):
    with pytest.raises(LabelwrightError, match=cause):
        run(text, *flags)
