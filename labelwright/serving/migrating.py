"""Changes the database's schema only in transactions that also record the change."""

from collections.abc import Collection

from django.db import connection
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState


class RunDeferredSQL(Operation):
    """Django records a migration inside its transaction only if it has left no SQL to run at the end."""

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        pass

    def database_forwards(
        self, app_label: str, schema_editor: BaseDatabaseSchemaEditor, *states: ProjectState
    ) -> None:
        _run_deferred_sql(schema_editor)


def has_no_tables() -> bool:
    return set(connection.introspection.table_names()) <= {"django_migrations"}


def create_tables(executor: MigrationExecutor, migrations: Collection[tuple[str, str]]) -> None:
    """In an empty database, as these migrations would leave them. Running each takes ten times as long."""
    graph = executor.loader.graph
    models = executor.loader.project_state(list(migrations)).apps.get_models()
    executor.recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in models:
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        _run_deferred_sql(editor)
        for key in migrations:
            executor.record_migration(graph.nodes[key])


def record_if_committed(migration: Migration) -> bool:
    """For one that failed because its columns are all there: 0.1.0 could be killed before it recorded one."""
    executor = MigrationExecutor(connection)
    loader = executor.loader
    before = loader.project_state([key for key in loader.graph.nodes if key in loader.applied_migrations])
    after = migration.mutate_state(before)
    added = _columns_of(after) - _columns_of(before)
    if not added or not added <= _columns_present():
        return False
    executor.record_migration(migration)
    return True


def _run_deferred_sql(editor: BaseDatabaseSchemaEditor) -> None:
    while editor.deferred_sql:
        editor.execute(editor.deferred_sql.pop(0), None)


def _columns_of(state: ProjectState) -> set[tuple[str, str | None]]:
    models = state.apps.get_models(include_auto_created=True)
    return {(model._meta.db_table, each.column) for model in models for each in model._meta.concrete_fields}


def _columns_present() -> set[tuple[str, str]]:
    introspection = connection.introspection
    with connection.cursor() as cursor:
        return {
            (table, column.name)
            for table in introspection.table_names()
            for column in introspection.get_table_description(cursor, table)
        }
