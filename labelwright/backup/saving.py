"""Writes a backup from one moment of the database, while others go on writing to it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection, transaction

from labelwright import environment
from labelwright.backup import archive, tables
from labelwright.errors import LabelwrightError
from labelwright.progress import Progress, silent
from labelwright.projects.models import Project
from labelwright.serving.startup import database_error, known_migrations


def save(path: Path, progress: Progress = silent) -> str:
    """Returns what was saved, in words."""
    _refuse_our_own_files(path)
    try:
        with _snapshot():
            return tables.describe(_write(path, progress))
    except DatabaseError as error:
        raise database_error("The database cannot be read, so no backup was written", error) from error


def _refuse_our_own_files(path: Path) -> None:
    """They may be empty or absent just now, and so pass for a free name."""
    databases = [settings.DATA_FOLDER / "broker.sqlite3"]
    if connection.vendor == "sqlite":
        databases.append(Path(connection.settings_dict["NAME"]))
    own = {file for database in databases for file in environment.sqlite_files(database.resolve())}
    if path.resolve() in own:
        raise LabelwrightError(f"{path} is part of the site, so it was left alone. Choose another name.")


def _write(path: Path, progress: Progress) -> Counter[str]:
    migrations, present = tables.applied_tables()
    if not migrations:
        raise LabelwrightError(
            "There is no data to back up here. Set LABELWRIGHT_HOME or DATABASE_URL as the server has them."
        )
    if migrations - known_migrations():
        raise LabelwrightError("The database was last used by a newer Labelwright. Back it up with that one.")
    counts: Counter[str] = Counter()
    erased = _erased_projects(present)
    with archive.writing(path, migrations) as add:
        for table in present:
            add({"table": table.name, "columns": table.columns, "last_id": table.last_id()})
            for row in () if table.name in tables.NOT_SAVED else table.rows(erased):
                if counts[table.name] % 100 == 0:
                    progress("Saving rows", counts.total())
                add(row)
                counts[table.name] += 1
    return counts


def _erased_projects(present: list[tables.Table]) -> list[int]:
    """Those whose rows are still being deleted. Each keeps its nameless row, as others may point at it."""
    if not any(table.name == Project._meta.db_table and "erased_at" in table.columns for table in present):
        return []
    return list(Project.with_erased.exclude(erased_at=None).values_list("pk", flat=True))


@contextmanager
def _snapshot() -> Iterator[None]:
    if connection.vendor != "sqlite":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
        return
    # Not `atomic`, which is set up to take the write lock at once and would stall the server.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.connection.rollback()
