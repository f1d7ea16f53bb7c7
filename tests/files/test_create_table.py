import io
import random
import sqlite3

import pytest

from labelwright.files.errors import UnreadableFile
from labelwright.files.schemas import Column, SeveralTables, parse_create_table, read_target
from labelwright.values.patterns import matcher
from tests.files.dumps import MYSQL, ORACLE, POSTGRESQL, SQL_SERVER

YES_AND_NO = (("yes", "1"), ("no", "0"), ("true", "1"), ("false", "0"))


def columns_of(sql):
    found = parse_create_table(sql)
    assert found.problems == []
    return list(found.columns)


def test_a_dump_of_postgresql():
    assert read_target(io.BytesIO(POSTGRESQL.encode()), "dump.txt").name == "My bikes"
    assert columns_of(POSTGRESQL) == [
        Column("id", "integer"),
        Column("ticket", "integer"),
        Column("Model", required=True, max_length=80),
        Column("state", required=True, allowed=("new", "as-is; it's worn")),
        Column("fee", "number", required=True, minimum="0", maximum="1000", exclusive_maximum=True),
        Column("size", max_length=3, allowed=("S", "L")),
        Column("gears", "integer", allowed=("1", "3")),
        Column("listed", "datetime"),
        Column("opens"),
        Column("colours", repeats=True),
        Column("frame", key=True, max_length=8),
        Column("wheels", "number"),
    ]


@pytest.mark.parametrize(("old", "new"), [("\n", "  \r\n"), (" ", "\xa0")])
def test_a_dump_that_was_copied_from_a_page(old, new):
    assert columns_of(POSTGRESQL.replace(old, new)) == columns_of(POSTGRESQL)


def test_a_dump_of_mysql():
    assert columns_of(MYSQL) == [
        Column("id", "integer", minimum="0"),
        Column("model", required=True, key=True, max_length=80),
        Column("state", allowed=("new", "it's worn")),
        Column("extras", allowed=("bell", "rack"), repeats=True),
        Column("baskets", "integer", required=True, spellings=YES_AND_NO),
        Column("built", "year", key=True),
        Column("seen", "datetime"),
        Column("sold", "boolean"),
        Column("key", max_length=2, allowed=("a", "b")),
    ]


def test_a_script_of_sql_server():
    assert read_target(io.BytesIO(SQL_SERVER.encode("utf-16")), "script.sql").name == "bikes"
    assert columns_of(SQL_SERVER) == [
        Column("id", "integer"),
        Column("maker's model", required=True, key=True, max_length=80),
        Column("notes", max_length=8),
        Column("phone", required=True, max_length=25),
        Column("price", "number", minimum="-1.5", exclusive_minimum=True),
        Column("sold", "boolean"),
        Column("size", max_length=1, allowed=("L", "S")),
        Column("seen", "datetime"),
        Column("version"),
        Column("double"),
    ]


def test_a_script_of_oracle():
    assert columns_of(ORACLE) == [
        Column("ID", "integer", maximum="10000000000", exclusive_maximum=True),
        Column("MODEL", required=True, max_length=80),
        Column("PRICE", "number", required=True, maximum="100000000", exclusive_maximum=True),
        Column("WEIGHT", "number"),
        Column("GEARS", "integer", minimum="1", maximum="30"),
        Column("SEEN", "datetime"),
        Column("SOLD", "datetime"),
    ]


def test_a_dump_of_sqlite():
    database = sqlite3.connect(":memory:")
    database.executescript(
        r"""CREATE TABLE bikes (id integer primary key autoincrement, [a b] varying character(9) not null on
            conflict fail, `n` unsigned big int, m shortint, r floating point, s quadreal, x, key text,
            sold boolean check (sold in (0, 1)));
        INSERT INTO bikes ([a b]) VALUES ('C:\'), ('it''s;
        CREATE TABLE other (a int);');
        CREATE UNIQUE INDEX i ON bikes ([a b]);"""
    )
    assert columns_of("\n".join(database.iterdump())) == [
        Column("id", "integer"),
        Column("a b", required=True, key=True, max_length=9),
        Column("n", "integer", minimum="0"),
        Column("m", "integer"),
        Column("r", "number"),
        Column("s", "number"),
        Column("x"),
        Column("key"),
        Column("sold", "boolean"),
    ]


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TABLE `t` (`a b` int(11), `c` text, PRIMARY KEY (`a b`), KEY `k` (`c`)) ENGINE=x",
        "CREATE TABLE [t] ([a b] [int] NOT NULL, [c] nvarchar(max), CONSTRAINT pk PRIMARY KEY ([a b]))",
        'create table t ("a b" integer primary key, c)',
        'The table:\n\ncreate table if not exists t ("a b" int primary key, /* and; */ c text);\nThanks',
    ],
)
def test_a_statement_alone(sql):
    assert columns_of(sql) == [Column("a b", "integer", required=True, key=True), Column("c")]


@pytest.mark.parametrize(
    ("definition", "rules"),
    [
        ("int CHECK (a BETWEEN -5 AND 5)", {"minimum": "-5", "maximum": "5"}),
        ("int CHECK (0 < a) CHECK (a >= 0)", {"minimum": "0", "exclusive_minimum": True}),
        ("int CHECK (a <= 10 AND a <= 9)", {"maximum": "9"}),
        ("int CHECK (a IS NULL OR (a >= 1 AND a <= 2))", {"minimum": "1", "maximum": "2"}),
        ("date CHECK (a >= '1990-01-01'::date)", {"minimum": "1990-01-01"}),
        ("date CHECK (a >= DATE '1990-01-01')", {"minimum": "1990-01-01"}),
        ("text CHECK (a IN ('x', 'y', '')) CHECK (a IN ('y', 'z'))", {"allowed": ["y"]}),
        ("varchar(9) CHECK (char_length(a::text) BETWEEN 2 AND 20)", {"min_length": 2, "max_length": 9}),
        ("text CHECK (length(trim(a)) = 2)", {"min_length": 2, "max_length": 2}),
        ("text CHECK (a <> '')", {"min_length": 1}),
        (
            "tinyint(1) CHECK (a IN (1, 2))",
            {"allowed": ["1", "2"], "spellings": [["yes", "1"], ["true", "1"]]},
        ),
    ],
)
def test_a_check_becomes_rules(definition, rules):
    assert columns_of(f"CREATE TABLE t (a {definition})")[0].constraints() == rules


@pytest.mark.parametrize(
    ("definition", "required"),
    [
        ("int NOT NULL DEFAULT NULL", True),
        ("int CHECK (a IS NOT NULL)", True),
        ("int NOT NULL REFERENCES u ON DELETE SET DEFAULT", True),
        ("int NOT NULL DEFAULT 0", False),
        ("uuid PRIMARY KEY DEFAULT gen_random_uuid()", False),
        ("bigserial PRIMARY KEY", False),
    ],
)
def test_what_the_database_fills_is_not_required(definition, required):
    (column,) = columns_of(f"CREATE TABLE t (a {definition})")
    assert (column.required, column.key) == (required, False)


@pytest.mark.parametrize(
    ("check", "good", "bad"),
    [
        (r"a ~ '^\d{5}$'", "12345", "123456"),
        ("a ~ '@'", "me@home", "me"),
        ("a ~ '^x|y$'", "xa", "ax"),
        ("a ~* '^[a-c]'", "Bell", "rack"),
        ("a ~ '^[[:alpha:]]+$'", "São", "S4o"),
        ("`a` regexp '^b'", "Bell", "rack"),
    ],
)
def test_a_pattern_matches_what_the_database_would(check, good, bad):
    matches = matcher(columns_of(f"CREATE TABLE t (a text CHECK ({check}))")[0].pattern)
    assert matches(good)
    assert not matches(bad)


@pytest.mark.parametrize(
    "check",
    [
        "n < m",
        "n > 0 OR m > 0",
        "n < 0 OR n > 5",
        "n NOT IN (1, 2)",
        "n NOT BETWEEN 1 AND 2",
        "n <> 3",
        "n % 2 = 0",
        "n > 'many'",
        "n IN (SELECT 1)",
        "a > 'm'",
        "a::int > 5",
        "a LIKE 'x%'",
        "a !~ 'x'",
        "a ~ '(?=x)'",
        "lower(a) IN ('x')",
        "a <> ALL (ARRAY['x'])",
        "n >",
    ],
)
def test_a_check_that_no_rule_holds_is_named(check):
    found = parse_create_table(f"CREATE TABLE t (n int, m int, a text,\nCHECK ({check}))")
    assert found.columns == (Column("n", "integer"), Column("m", "integer"), Column("a"))
    assert list(map(str, found.problems)) == [f"line 2: Not all of “CHECK ({check})” can be checked."]


def test_the_rest_of_such_a_check_still_holds():
    found = parse_create_table("CREATE TABLE t (n int, m int CHECK (m >= 1 AND m > n))")
    assert (found.columns[1].minimum, len(found.problems)) == ("1", 1)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("CREATE TABLE t (a print_state)", "a: The type “print_state” is not known"),
        ("CREATE TABLE t (a int UNIQUE, b int UNIQUE)", "“b” is not checked for repeats"),
        ("CREATE TABLE t (a text); CREATE UNIQUE INDEX i ON t (lower(a))", "ON t (lower(a))” is not among"),
        ("CREATE TABLE t (a int); CREATE UNIQUE INDEX i ON t (a) WHERE a > 1", "WHERE a > 1” is not among"),
        ("CREATE TABLE t (a int); ALTER TABLE t RENAME a TO b", "“RENAME a TO b” was not made"),
    ],
)
def test_whatever_else_is_left_out_is_named(sql, message):
    (problem,) = parse_create_table(sql).problems
    assert message in problem.message


def test_a_domain_may_have_the_name_of_its_type():
    sql = "CREATE DOMAIN my.text AS text CHECK (VALUE ~ '^a$'); CREATE TABLE t (a my.text)"
    assert columns_of(sql) == [Column("a", pattern="^a$")]


def test_inherited_columns_come_first():
    sql = "CREATE TABLE p (a int PRIMARY KEY NOT NULL); CREATE TABLE c (b text) INHERITS (p);"
    assert parse_create_table(sql, "c").columns == (Column("a", "integer", required=True), Column("b"))


def test_a_dump_of_several_tables_asks_which():
    sql = "CREATE TABLE a.Bikes (x int)\nCREATE TABLE a.parts (y int); CREATE TABLE b.parts (z int);"
    sql += "ALTER TABLE b.parts ADD PRIMARY KEY (z); GRANT CREATE TABLE TO shop;"
    with pytest.raises(SeveralTables, match=r"several tables.*: Bikes, a\.parts, b\.parts\.") as raised:
        read_target(io.BytesIO(sql.encode()), "dump.sql")
    assert raised.value.names == ["Bikes", "a.parts", "b.parts"]
    assert read_target(io.BytesIO(sql.encode()), "dump.sql", table="bikes").name == "Bikes"
    assert parse_create_table(sql, "a.Bikes").name == "Bikes"
    assert parse_create_table(sql, "a.parts").columns == (Column("y", "integer"),)
    assert parse_create_table(sql, "b.parts").columns == (Column("z", "integer", required=True, key=True),)
    with pytest.raises(SeveralTables, match="several tables"):
        parse_create_table(sql, "parts")
    with pytest.raises(UnreadableFile, match=r"no table named “cars”.*: Bikes, a\.parts"):
        parse_create_table(sql, "cars")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("CREATE TABLE t (a int NOT NULL\n b text)", "line 2, near “b text"),
        ("CREATE TABLE t (a varchar(9) b int)", "line 1, near “b int"),
        ("CREATE TABLE t (a int, b text", "line 1, near “CREATE TABLE t"),
        ("CREATE TABLE t (LIKE u)", "must list its columns"),
        ("CREATE TABLE t (a int) INHERITS (u)", "inherits columns from “u”"),
        ("CREATE TABLE t ()", "no columns"),
    ],
)
def test_no_column_is_lost_unseen(sql, message):
    with pytest.raises(UnreadableFile, match=message):
        parse_create_table(sql)


@pytest.mark.parametrize("sql", [POSTGRESQL, MYSQL, SQL_SERVER, ORACLE], ids=range(4))
def test_a_damaged_script_is_read_or_refused(sql):
    draw, outcomes = random.Random(0), set()
    for _ in range(100):
        start = draw.randrange(len(sql))
        try:
            outcomes.add(bool(parse_create_table(sql[:start] + sql[start + draw.randint(1, 20) :]).columns))
        except UnreadableFile:
            outcomes.add(False)
    assert outcomes == {True, False}
