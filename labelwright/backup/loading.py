"""Swaps the contents of every table for those of a backup made at the same migrations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.db import connection

from labelwright.backup import archive
from labelwright.backup.tables import SESSIONS, Table
from labelwright.progress import Progress, silent


def load(path: Path, tables: Sequence[Table], progress: Progress = silent) -> Counter[str]:
    """Call it in a transaction: foreign keys are checked at its end. Returns the rows of each table."""
    with connection.cursor() as cursor:
        for table in tables:
            # Not TRUNCATE, which would show empty tables to a reader that began before it.
            cursor.execute(f"DELETE FROM {table.quoted}")
    by_name, counts, last_ids = {table.name: table for table in tables}, Counter[str](), {}

    def counted(name: str, rows: Iterator[Any]) -> Iterator[Any]:
        for row in rows:
            if counts[name] % 100 == 0:
                progress("Loading rows", counts.total())
            counts[name] += 1
            yield row

    with archive.refusing_damage(path):
        head: dict[str, Any] = {}
        for is_head, group in groupby(archive.items(path), lambda item: isinstance(item, dict)):
            if is_head:
                for head in group:
                    last_ids[head["table"]] = head["last_id"]
                continue
            if head["table"] == SESSIONS:
                continue
            try:
                by_name[head["table"]].insert(head["columns"], counted(head["table"], group))
            except ValidationError as error:
                raise ValueError(error) from error
        for table in tables:
            table.continue_after(last_ids[table.name])
    return counts
