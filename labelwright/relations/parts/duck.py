"""The process's DuckDB, which can read the cache of parts and nothing else."""

import atexit
import errno
import os
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.relations.parts.cache import root

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# More at once would share the same cores, and need more memory.
_turns = threading.BoundedSemaphore(2)
_starting = threading.Lock()
# A sort spills to disk at the limit. But a query also holds a block for each column, which cannot spill.
_MEGABYTES, _MEGABYTES_IF_WIDE, _WIDE = 300, 1000, 250


@cache
def _database(folder: Path, megabytes: int) -> "DuckDBPyConnection":
    import duckdb  # It takes a moment, which the server should not wait for at its start.

    spilled = folder / f"sorting-{os.getpid()}-{megabytes}"
    atexit.register(shutil.rmtree, spilled, ignore_errors=True)
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "memory_limit": f"{megabytes}MB",
        "threads": 2,
        "temp_directory": str(spilled),
    }
    database = duckdb.connect(config=settings)
    database.execute("SET GLOBAL enable_external_file_cache = false")
    database.execute("SET GLOBAL parquet_metadata_cache = true")
    database.execute("SET allowed_directories = ?", [[str(folder)]])
    database.execute("SET enable_external_access = false")
    database.execute("SET lock_configuration = true")
    return database


@contextmanager
def cursor(tables: Mapping[str, Any] | None = None, width: int = 0) -> Iterator["DuckDBPyConnection"]:
    """One for each use: threads that share one get each other's results.

    `tables` are Arrow's, by name. `width` is the number of the relation's columns that are written or sorted.
    """
    import duckdb

    with _starting:
        own = _database(root(), _MEGABYTES_IF_WIDE if width > _WIDE else _MEGABYTES).cursor()
    try:
        for name, table in (tables or {}).items():
            own.register(name, table)
        yield own
    except duckdb.OutOfMemoryException as error:
        raise LabelwrightError(
            _("That needs more memory than a table may use. Choose fewer columns.")
        ) from error
    except duckdb.IOException as error:
        # DuckDB gives only the system's words for the cause.
        for number in (errno.ENOSPC, errno.EDQUOT):
            if os.strerror(number) in str(error):
                raise OSError(number, os.strerror(number)) from error
        raise
    finally:
        own.close()


def run(
    sql: str, values: Sequence[Any] = (), tables: Mapping[str, Any] | None = None, width: int = 0
) -> list[Any]:
    with _turns, cursor(tables, width) as own:
        return own.execute(sql, values).fetchall()


def by_column(sql: str, values: Sequence[Any], tables: Mapping[str, Any]) -> list[list[Any]]:
    """Far faster than a tuple for each row. The columns' names must differ. A list comes as an array."""
    with _turns, cursor(tables) as own:
        return [column.tolist() for column in own.execute(sql, values).fetchnumpy().values()]


def arrow(columns: Mapping[str, tuple[str, Sequence[Any]]]) -> Any:
    """A table from the type and the values of each column: string, int64, float64 or bool."""
    from arro3.core import Array, DataType, Table

    return Table.from_pydict(
        {name: Array(list(values), getattr(DataType, kind)()) for name, (kind, values) in columns.items()}
    )


def literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def scan(files: Sequence[Path]) -> str:
    """The parts as one table, in which `part` and `place` give the rows' order."""
    listed = ", ".join(map(literal, files))
    source = f"read_parquet([{listed}], hive_partitioning = false)"
    return f"(SELECT *, file_index AS part, file_row_number AS place FROM {source})"
