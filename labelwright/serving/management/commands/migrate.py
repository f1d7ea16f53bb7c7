"""Django's `migrate`, made safe to kill at any moment, and quick on an empty database."""

from typing import Any

from django.core.management.commands import migrate
from django.db import DatabaseError, connection
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor

from labelwright.serving import migrating

_NOT_SIMPLY_ALL = ["app_label", "check_unapplied", "fake", "plan", "prune"]


class Command(migrate.Command):
    _applying: Migration | None = None

    def handle(self, *args: Any, **options: Any) -> None:
        if not any(options[name] for name in _NOT_SIMPLY_ALL) and migrating.has_no_tables():
            executor = MigrationExecutor(connection)
            migrating.create_tables(executor, executor.loader.graph.nodes)
        try:
            super().handle(*args, **options)
        except DatabaseError:
            if not (self._applying and migrating.record_if_committed(self._applying)):
                raise
            super().handle(*args, **options)

    def migration_progress_callback(self, action: str, migration: Any = None, fake: bool = False) -> None:
        self._applying = migration if action == "apply_start" else None
        if self._applying:
            migration.operations.append(migrating.RunDeferredSQL())
        super().migration_progress_callback(action, migration, fake)
