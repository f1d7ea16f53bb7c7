"""What the name of a database's type says of a column."""

import re
from collections.abc import Sequence
from decimal import Decimal

from labelwright.files.schemas.types import Column

_NAMES = {
    "integer": """INT INTEGER TINYINT SMALLINT MEDIUMINT BIGINT INT2 INT4 INT8
        SERIAL SMALLSERIAL BIGSERIAL SERIAL2 SERIAL4 SERIAL8""",
    "number": """NUMERIC DECIMAL DEC FIXED NUMBER REAL FLOAT FLOATING FLOAT4 FLOAT8 DOUBLE
        MONEY SMALLMONEY BINARY_FLOAT BINARY_DOUBLE""",
    "year": "YEAR",
    "boolean": "BOOLEAN BOOL BIT",
    "date": "DATE",
    "datetime": "TIMESTAMP TIMESTAMPTZ DATETIME DATETIME2 SMALLDATETIME DATETIMEOFFSET",
    "text": """CHAR CHARACTER NCHAR VARCHAR NVARCHAR VARCHAR2 NVARCHAR2 BPCHAR TEXT NTEXT TINYTEXT MEDIUMTEXT
        LONGTEXT CITEXT STRING CLOB NCLOB LONG ENUM SET TIME TIMETZ INTERVAL UUID UNIQUEIDENTIFIER
        JSON JSONB XML XMLTYPE INET CIDR MACADDR TSVECTOR BLOB TINYBLOB MEDIUMBLOB LONGBLOB BYTEA
        BINARY VARBINARY VARBIT RAW IMAGE ROWVERSION POINT GEOMETRY GEOGRAPHY ANY""",
}
TYPES = {name: kind for kind, names in _NAMES.items() for name in names.split()}
# SQLite takes any name. Its last rule, that the rest are numeric, still stores a text as it is.
_AFFINITIES = {"INT": "integer", "CHAR|CLOB|TEXT|BLOB": "text", "REAL|FLOA|DOUB": "number"}
# A wider type is meant to hold any number.
_MOST_DIGITS = 15
_YES_AND_NO = (("yes", "1"), ("no", "0"), ("true", "1"), ("false", "0"))


def built_in(column: str, names: Sequence[str], sizes: Sequence[str], database: str) -> Column | None:
    """Of `names` such as DOUBLE and PRECISION, and the `sizes` in their brackets. None if it is not known."""
    name = next((name for name in names if name in TYPES), "")
    kind = TYPES.get(name) or _by_affinity(" ".join(names), database)
    if not kind:
        return None
    size = int(sizes[0]) if sizes and re.fullmatch("[0-9]{1,10}", sizes[0]) else None
    is_decimal = name in ("NUMERIC", "DECIMAL", "DEC", "FIXED", "NUMBER")
    # No minimum goes with it: mapping takes a range with two ends for a sign of which field fits.
    too_large = _too_large(size, sizes[1:]) if is_decimal and size and database != "sqlite" else ""
    if is_decimal and _is_whole(sizes):
        kind = "integer"
    elif name == "DATE" and database == "oracle":
        kind = "datetime"
    elif name == "TIMESTAMP" and database == "tsql":
        kind = "text"  # A row's version.
    elif name == "BIT" and ((size or 1) > 1 or "VARYING" in names):
        kind = "integer" if database == "mysql" else "text"
    return Column(
        column,
        kind,
        minimum="0" if kind in ("integer", "number") and {"UNSIGNED", "ZEROFILL"} & {*names} else "",
        maximum=too_large,
        exclusive_maximum=bool(too_large),
        max_length=size if kind == "text" and "CHAR" in " ".join(names) else None,
        # MySQL's BOOLEAN is written so, but so is a small count.
        spellings=_YES_AND_NO if name == "TINYINT" and size == 1 else (),
    )


def _by_affinity(name: str, database: str) -> str:
    # Where nothing tells the database, print_state and int4range are likelier to be PostgreSQL's.
    if database != "sqlite" and (database or re.search("_|RANGE|POINT", name)):
        return ""
    return next((kind for part, kind in _AFFINITIES.items() if re.search(part, name)), "")


def _too_large(precision: int, scales: Sequence[str]) -> str:
    """The least number with more digits before the point than the type holds."""
    scale = scales[0] if scales else "0"
    if not re.fullmatch("[0-9]{1,3}", scale) or precision - int(scale) > _MOST_DIGITS:
        return ""
    return f"{Decimal(10) ** (precision - int(scale)):f}"


def _is_whole(sizes: Sequence[str]) -> bool:
    scale = sizes[1] if len(sizes) > 1 else None
    return bool(sizes) and (scale in ("0", "-") or (scale is None and sizes[0] != "*"))
