"""What a command does before it uses the database. Django is imported late, so that --help is quick."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from labelwright.errors import LabelwrightError

# Any number, so long as every machine takes the same.
_MIGRATION_LOCK = 0x4C57


def start_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "labelwright.settings"
    django.setup()


def prepare_database() -> None:
    from django.core.management import call_command

    with _one_at_a_time():
        _refuse_newer_database()
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def _connect() -> None:
    from django.db import DatabaseError, connection

    try:
        connection.ensure_connection()
    except DatabaseError as error:
        raise database_error("The database cannot be opened", error) from error


def database_error(what: str, error: Exception) -> LabelwrightError:
    """With the first line of the driver's message, which may go on to quote the query."""
    cause = str(error).strip().partition("\n")[0]
    return LabelwrightError(f"{what}: {cause}")


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    from django.db import connection
    from filelock import FileLock

    if connection.vendor == "sqlite":
        # Beside the database, which several data folders may share. Connecting comes second, since of two
        # that turn on a new file's write-ahead log, one fails without waiting.
        with FileLock(Path(connection.settings_dict["NAME"]).with_name("migrate.lock")):
            _connect()
            yield
        return
    _connect()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()


def known_migrations() -> set[tuple[str, str]]:
    """Those that were squashed into one are still known."""
    from django.db.migrations.loader import MigrationLoader

    on_disk = MigrationLoader(None).disk_migrations
    return {*on_disk, *((app, name) for each in on_disk.values() for app, name in each.replaces)}


def _refuse_newer_database() -> None:
    from django.db import connection
    from django.db.migrations.loader import MigrationLoader

    loader = MigrationLoader(connection)
    unknown = set(loader.applied_migrations) - known_migrations()
    if any(app in loader.migrated_apps for app, _name in unknown):
        raise LabelwrightError("The database was last used by a newer Labelwright. Upgrade this one.")


def prepare_broker() -> None:
    """Makes the SQLite broker's tables before three processes race to."""
    from django.conf import settings

    path = settings.BROKER_URL.removeprefix("sqla+sqlite:///")
    if path == settings.BROKER_URL:
        return
    from labelwright.celery import app
    from labelwright.jobs.models import Lane

    with app.connection_for_write() as broker:
        for lane in Lane.values:
            broker.default_channel.queue_declare(f"labelwright.{lane}")
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as store:
        store.execute("PRAGMA journal_mode=WAL")
