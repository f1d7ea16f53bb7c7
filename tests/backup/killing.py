"""`python -m tests.backup.killing [BACKUP]` starts a site again and again, and kills it before each commit.

Each start gets one commit further than the last, so every state that a kill can leave is started from. They
are forks of this process, which spares each the imports. A backup is first loaded as its release had it.
"""

import gc
import json
import os
import signal
import sys
import traceback
from pathlib import Path

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from labelwright.serving.startup import prepare_database, start_django
from tests.backup import whole_site

_NOT_WRITES = ("SELECT", "PRAGMA", "SET ", "BEGIN", "SAVEPOINT", "RELEASE")


def die_after(commits):
    """Just before the next. A transaction that wrote nothing does not count."""
    commit, has_written = connection.commit, False

    def about_to_commit():
        nonlocal commits, has_written
        if has_written:
            if not commits:
                os.kill(os.getpid(), signal.SIGKILL)
            commits, has_written = commits - 1, False

    def watch(execute, sql, *more):
        nonlocal has_written
        has_written |= not sql.lstrip().upper().startswith(_NOT_WRITES)
        if not connection.in_atomic_block:
            about_to_commit()
        return execute(sql, *more)

    connection.execute_wrappers.append(watch)
    connection.commit = lambda: (about_to_commit(), commit())


def is_killed_after(commits):
    connection.close()
    if not (child := os.fork()):
        try:
            die_after(commits)
            prepare_database()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in {0, -signal.SIGKILL}, "It could not start again."
    return bool(status)


def load_as_released(path):
    """By its migrations themselves, as that release made its tables."""
    from labelwright.backup import archive, loading, tables

    executor = MigrationExecutor(connection)
    released = archive.check(path)[1]
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(None, [step for step in plan if (step[0].app_label, step[0].name) in released])
    with transaction.atomic():
        loading.load(path, tables.applied_tables()[1])


def schema():
    """Without the names that Django makes up, and the order of columns."""
    introspection, found = connection.introspection, {}
    with connection.cursor() as cursor:
        for table in introspection.table_names():
            columns = introspection.get_table_description(cursor, table)
            constraints = introspection.get_constraints(cursor, table).values()
            found[table] = sorted(
                [str((each.name, each.type_code, each.display_size, each.null_ok)) for each in columns]
                + [str(sorted(each.items())) for each in map(_plain, constraints)]
            )
    return found


def _plain(constraint):
    columns = sorted(constraint["columns"]) if constraint["check"] else constraint["columns"]
    return {key: str(value) for key, value in (constraint | {"columns": columns}).items()}


def main():
    from django.contrib.auth.models import Permission, User

    for path in sys.argv[1:]:
        load_as_released(Path(path))
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    every = set(executor.loader.graph.nodes)
    # No fork lives long enough to need its cycles collected.
    gc.disable()
    left_at_kills = []
    while is_killed_after(1 if left_at_kills else 0):
        left_at_kills.append(len(every - set(MigrationRecorder(connection).applied_migrations())))
        # A first start then does for each of Django's apps what an upgrade does for ours.
        if len(plan) == len(every) and left_at_kills.count(0) == 2:
            prepare_database()
    return {
        "planned": len(plan),
        "not_atomic": [str(migration) for migration, _backwards in plan if not migration.atomic],
        "left_at_kills": left_at_kills,
        "schema": schema(),
        "permissions": sorted(Permission.objects.values_list("content_type__app_label", "codename")),
        "shown": whole_site.shown() if User.objects.exists() else {},
    }


if __name__ == "__main__":
    start_django()
    json.dump(main(), sys.stdout)
