"""Takes the tests' own database back to an earlier schema."""

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from labelwright.serving import migrating


def start_from(migrations):
    """With empty tables, which is ten times as quick as migrating backwards. Returns their models."""
    executor = MigrationExecutor(connection)
    executor.recorder.flush()
    with connection.schema_editor() as editor:
        for table in set(connection.introspection.table_names()) - {"django_migrations"}:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    migrating.create_tables(executor, migrations)
    return executor.loader.project_state(list(migrations)).apps


def all_but_later_ones_of(*apps):
    """Every migration, without those that come after the first of these apps."""
    graph = MigrationExecutor(connection).loader.graph
    later = [key for key in graph.nodes if key[0] in apps and key[1] != "0001_initial"]
    return set(graph.nodes).difference(*map(graph.backwards_plan, later))
