import io
import json

import pytest

from labelwright.files.errors import UnreadableFile
from labelwright.files.schemas import Column, SeveralTables, as_table_schema, read_target
from labelwright.values.flags import Cell
from labelwright.values.reader import Reader

SCHEMA = {"fields": [{"name": "model", "type": "string"}]}


def target(descriptor, table=""):
    text = descriptor if isinstance(descriptor, str) else json.dumps(descriptor, indent=1)
    return read_target(io.BytesIO(text.encode()), "bikes.json", table=table)


@pytest.mark.parametrize(
    ("field", "rules"),
    [
        ({}, {}),
        ({"type": "geopoint"}, {}),
        ({"type": "datetime"}, {"type": "datetime"}),
        ({"type": "list", "itemType": "integer"}, {"type": "integer", "repeats": True}),
        ({"type": "year", "constraints": {"minimum": 1900}}, {"type": "year", "minimum": "1900"}),
        (
            {
                "type": "number",
                "unit": "kg",
                "constraints": {"exclusiveMinimum": 0.1, "minimum": 0, "maximum": "9"},
            },
            {"type": "number", "unit": "kg", "minimum": "0.1", "exclusive_minimum": True, "maximum": "9"},
        ),
        (
            {"type": "date", "format": "%d/%m/%Y", "constraints": {"exclusiveMaximum": "01/02/2030"}},
            {"type": "date", "maximum": "2030-02-01", "exclusive_maximum": True},
        ),
        (
            {
                "constraints": {
                    "required": True,
                    "unique": True,
                    "minLength": 1,
                    "maxLength": 3,
                    "pattern": "a+",
                }
            },
            {"required": True, "key": True, "min_length": 1, "max_length": 3, "pattern": "a+"},
        ),
        ({"categories": ["S", "M", "L"], "constraints": {"enum": ["S", "L"]}}, {"allowed": ("S", "L")}),
        (
            {"type": "integer", "categories": [{"value": 0, "label": "new"}, {"value": 1}]},
            {"type": "integer", "allowed": ("0", "1"), "spellings": (("new", "0"),)},
        ),
        (
            {"type": "boolean", "trueValues": ["ja"], "falseValues": ["nee"]},
            {"type": "boolean", "spellings": (("ja", "true"), ("nee", "false"))},
        ),
    ],
)
def test_a_field_gives_rules(field, rules):
    found = target({"fields": [{"name": "a", **field}]})
    assert (found.columns, found.rows, found.problems) == ((Column("a", **rules),), [], [])


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"primaryKey": "a"}, [(True, True), (False, False)]),
        ({"primaryKey": ["a", "b"]}, [(True, True), (True, True)]),
        ({"uniqueKeys": [["b"], ["a", "b"]]}, [(False, False), (True, False)]),
    ],
)
def test_keys(keys, expected):
    found = target({"fields": [{"name": "a"}, {"name": "b"}], **keys})
    assert ([(column.key, column.required) for column in found.columns], found.problems) == (expected, [])


@pytest.mark.parametrize(
    ("descriptor", "name"),
    [
        (SCHEMA, "bikes"),
        ({"name": "stock", "path": "stock.csv", "schema": SCHEMA}, "stock"),
        ({"name": "stock", "data": [{"model": "Tourer"}], "schema": SCHEMA}, "stock"),
        (
            {"licenses": [{"name": "x"}], "resources": [{"name": "logo"}, {"name": "s", "schema": SCHEMA}]},
            "s",
        ),
    ],
)
def test_a_schema_is_found_bare_or_wrapped(descriptor, name):
    found = target(descriptor)
    assert (found.name, found.columns, found.rows) == (name, (Column("model"),), [])


def test_a_package_of_several_resources_asks_which():
    package = {
        "resources": [{"name": "a", "schema": SCHEMA}, {"name": "b", "path": "b.csv", "schema": "b.json"}]
    }
    with pytest.raises(SeveralTables, match="a, b") as raised:
        target(package)
    assert raised.value.names == ["a", "b"]
    assert target(package, "a").columns == (Column("model"),)
    with pytest.raises(UnreadableFile, match="“b” is not in this file"):
        target(package, "b")


@pytest.mark.parametrize(
    ("descriptor", "names"),
    [
        ([{"name": "a", "type": "string"}, {"name": "b", "type": "number"}], ["name", "type"]),
        ({"fields": [{"name": "North", "acres": 3}, {"name": "South", "acres": 4}]}, ["name", "acres"]),
        ({"resources": [{"name": "Coal", "tons": 3}, {"name": "Tin", "tons": 4}]}, ["name", "tons"]),
        ({"schema": SCHEMA, "data": [{"model": "Tourer"}, {"model": "Racer"}]}, ["model"]),
        ('{"fields": 2, "farm": "North"}\n{"fields": 3, "farm": "South"}\n', ["fields", "farm"]),
    ],
)
def test_rows_in_json_are_no_schema(descriptor, names):
    found = target(descriptor)
    assert ([column.name for column in found.columns], len(found.rows)) == (names, 2)


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ({"type": "strnig"}, "“strnig” is no type"),
        ({"type": ["string"]}, "“type” must be a text"),
        ({"constraints": []}, "“constraints” must be an object"),
        ({"constraints": {"required": "yes"}}, "“required” must be true or false"),
        ({"constraints": {"maxLength": True}}, "“maxLength” must be a whole number"),
        ({"constraints": {"minLength": -1}}, "“minLength” must be a whole number"),
        ({"constraints": {"enum": "a, b"}}, "“enum” must be a list"),
        ({"constraints": {"enum": [["a"]]}}, "“enum” holds"),
        ({"constraints": {"pattern": "("}}, "The pattern"),
        ({"constraints": {"minimum": 1}}, "Only a number or a date can have a minimum"),
        ({"type": "number", "constraints": {"maximum": True}}, "“maximum” holds true"),
        ({"type": "number", "constraints": {"maximum": float("nan")}}, "The maximum “nan”"),
        ({"type": "number", "constraints": {"minimum": 2, "maximum": 1}}, "The minimum is above"),
        ({"type": "number", "minimum": 2}, "“minimum” must be inside “constraints”"),
        ({"type": "date", "constraints": {"minimum": 20200101}}, "“minimum” holds 20200101"),
        ({"type": "number", "unit": "smoot"}, "The unit “smoot”"),
        ({"type": "boolean", "trueValues": [1]}, "“trueValues” must be a text"),
    ],
)
def test_a_bad_rule_is_named_with_its_field(field, message):
    with pytest.raises(UnreadableFile, match=f"^size: {message}"):
        target({"fields": [*SCHEMA["fields"], {"name": "size", **field}]})


@pytest.mark.parametrize(
    ("descriptor", "message"),
    [
        ({**SCHEMA, "primaryKey": ["id"]}, "“primaryKey” names “id”"),
        ({**SCHEMA, "uniqueKeys": "model"}, "“uniqueKeys” must be a list"),
        ({"fields": [{"type": "string"}]}, "Column 1 of the target has no name"),
        ({"fields": []}, "no columns"),
        (f"// Our bikes\n{json.dumps(SCHEMA)}", "not valid JSON at line 1"),
        ('{"fields": [{"name": "a",\n"constraints": {"required": true,}}]}', "not valid JSON at line 2"),
        (
            '{"fields": [{"name": "a", "type": "string"},\n{"name": "b" "type": "year"}]}',
            "not valid JSON at line 2",
        ),
    ],
)
def test_a_bad_schema_is_refused(descriptor, message):
    with pytest.raises(UnreadableFile, match=message):
        target(descriptor)


def test_rules_that_cannot_be_checked_are_named():
    found = target(
        """{"primaryKey": "a", "fields": [
        {"name": "a", "constraints": {"maxlength": 3}},
        {"name": "b", "type": "time", "constraints": {"minimum": "08:00:00", "required": true}},
        {"name": "c", "constraints": {"unique": true}}],
        "foreignKeys": [{"fields": "a"}]}"""
    )
    assert found.columns[1:] == (Column("b", required=True), Column("c"))
    assert [str(problem).partition("” ")[0] for problem in found.problems] == [
        "line 2: a: “maxlength",
        "line 3: b: “minimum",
        "line 4: A table has one key, so “c",
        "line 5: “foreignKeys",
    ]


def test_missing_values_are_empty_cells():
    found = target(
        """{"missingValues": ["", "-999"], "fields": [
        {"name": "depth", "type": "number"},
        {"name": "sky", "constraints": {"enum": ["clear"]}, "missingValues": [{"value": "unseen"}]}]}"""
    )
    depth, sky = (Reader(column).read for column in found.columns)
    assert [depth(text).value for text in ("-999", "-999.0", "999", "-9990")] == [None, None, 999, -9990]
    assert (depth("-999").flag, sky("unseen"), found.problems) == (None, Cell(None, "unseen"), [])
    assert sky("-999").flag
    assert target(json.dumps(as_table_schema(found.columns))).columns == found.columns


@pytest.mark.parametrize("required", [False, True])
def test_rules_read_back_equal(required):
    columns = (
        Column("model", key=True, required=required, min_length=0, max_length=9, pattern=r"\w+"),
        Column("make", allowed=("Ford", "VW"), spellings=(("Volkswagen", "VW"), ("V.W.", "VW"))),
        Column("trim", "category"),
        Column("price", "number", unit="EUR", minimum="0.10", maximum="2.5", exclusive_maximum=True),
        Column("doors", "integer", required=True, allowed=("2", "4"), minimum="0", exclusive_minimum=True),
        Column("built", "year", key=True, required=True, minimum="1900"),
        Column("new", "boolean", allowed=("true",), spellings=(("ja", "true"),)),
        Column("sold", "date", maximum="2030-01-01"),
        Column("seen", "datetime", minimum="2020-01-01T08:00:00+01:00"),
    )
    schema = as_table_schema(columns)
    assert target(schema).columns == columns
    assert schema["fields"][4] == {
        "name": "doors",
        "type": "integer",
        "constraints": {"required": True, "exclusiveMinimum": 0, "enum": [2, 4]},
    }
