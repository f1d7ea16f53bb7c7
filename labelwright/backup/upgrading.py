"""Turns an older release's backup into one of this release: loads it as it was, migrates, and saves it.

That happens in a process and a SQLite database of their own. A data migration works on whatever database
is the default, which must not be the live one.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from labelwright.errors import LabelwrightError
from labelwright.serving import scratch
from labelwright.serving.startup import prepare_database, start_django


@contextmanager
def upgraded(path: Path) -> Iterator[Path]:
    scratch.remove_abandoned()
    with scratch.folder() as home:
        result = home / "upgraded"
        process = subprocess.run(
            [sys.executable, "-P", "-m", __name__, path, result],
            env=os.environ | {"LABELWRIGHT_HOME": str(home), "DATABASE_URL": ""},
            capture_output=True,
            check=False,
        )
        if process.returncode:
            cause = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise LabelwrightError(f"{path} could not be upgraded, so nothing was changed: {cause}")
        yield result


def load_as_it_was(path: Path) -> None:
    """Into an empty database, which is migrated only as far as the backup's was."""
    from django.db import connection, transaction
    from django.db.migrations.executor import MigrationExecutor

    from labelwright.backup import archive, loading, tables
    from labelwright.serving import migrating

    _release, wanted = archive.check(path)
    executor = MigrationExecutor(connection)
    # Told that they are applied, the loader takes a squashed migration only if all its parts are wanted.
    for key in wanted:
        executor.recorder.record_applied(*key)
    executor.loader.build_graph()
    applied = [key for key in executor.loader.graph.nodes if key in executor.loader.applied_migrations]
    executor.recorder.flush()
    migrating.create_tables(executor, applied)
    with transaction.atomic():
        loading.load(path, tables.applied_tables()[1])


if __name__ == "__main__":
    start_django()
    from labelwright.backup import saving

    load_as_it_was(Path(sys.argv[1]))
    prepare_database()
    saving.save(Path(sys.argv[2]))
