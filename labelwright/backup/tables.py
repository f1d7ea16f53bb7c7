"""Any model's table as rows of JSON values that mean the same in SQLite and in PostgreSQL."""

import base64
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

from labelwright.backup.archive import Migrations
from labelwright.projects import contents

_AS_THEY_ARE = (models.IntegerField, models.FloatField, models.CharField, models.TextField, models.JSONField)
# One of their values can be megabytes long.
_LARGE = (models.BinaryField, models.JSONField)
# A session's key is all that it takes to be signed in, so no backup gives or takes one.
SESSIONS = "django_session"
# Sent forms go with their sessions. A relation's parts are made again from the rest.
NOT_SAVED = {
    SESSIONS,
    "web_sentform",
    "relations_storedtable",
    "relations_storedpart",
    "relations_changedrows",
}


class Table:
    def __init__(self, model: Any) -> None:
        self._model = model
        self.name: str = model._meta.db_table
        self.quoted = connection.ops.quote_name(self.name)
        self._fields = {each.column: each for each in model._meta.local_concrete_fields if not each.generated}
        self.columns = list(self._fields)

    def rows(self, erased: Sequence[int]) -> Iterator[Sequence[Any]]:
        """Without those of these projects."""
        fields = self._fields.values()
        # JSON stays text: that is quicker, and keeps JSON's null apart from SQL's.
        selected = [
            Cast(each.attname, models.TextField()) if isinstance(each, models.JSONField) else each.attname
            for each in fields
        ]
        at_once = 4 if any(isinstance(each, _LARGE) for each in fields) else 200
        kept = self._model._base_manager.order_by("pk")
        for lookup in contents.lookups(self._model) if erased else ():
            kept = kept.exclude(**{f"{lookup}__in": erased})
        rows = kept.values_list(*selected).iterator(at_once)
        return _converted(rows, fields, lambda field: _as_json)

    def insert(self, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """In plain SQL, since saving a model would set its timestamps anew."""
        names = ", ".join(map(connection.ops.quote_name, columns))
        prepared = _converted(rows, [self._fields[column] for column in columns], _for_database)
        with connection.cursor() as cursor, connection.wrap_database_errors:
            if connection.vendor == "sqlite":
                marks = ", ".join("?" * len(columns))
                # Not through Django's cursor, which keeps every row that it is given until the last is in.
                statement = f"INSERT INTO {self.quoted} ({names}) VALUES ({marks})"
                connection.connection.executemany(statement, prepared)
                return
            with cursor.copy(f"COPY {self.quoted} ({names}) FROM STDIN") as copy:
                for row in prepared:
                    copy.write_row(row)

    def last_id(self) -> int:
        """The highest ever given out. History may still name a deleted row by it."""
        if not (counted := self._model._meta.auto_field):
            return 0
        if connection.vendor == "sqlite":
            return scalar("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", self.name) or 0
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s)::regclass)"
        return scalar(query, self.quoted, counted.column) or 0

    def continue_after(self, last_id: int) -> None:
        """Never backwards: an open page or a running job may still hold an id of the data before."""
        if not (counted := self._model._meta.auto_field):
            return
        highest = self._model._base_manager.aggregate(id=models.Max("pk"))["id"] or 0
        last_id = max(last_id, highest, self.last_id())
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [self.name])
                cursor.execute(
                    "INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [self.name, last_id]
                )
            elif last_id:
                query = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
                cursor.execute(query, [self.quoted, counted.column, last_id])


def applied_tables() -> tuple[Migrations, list[Table]]:
    """As the database's migrations left them, which is not as the code has them just after an upgrade."""
    loader = MigrationLoader(connection)
    applied = set(loader.applied_migrations)
    state = loader.project_state([key for key in loader.graph.nodes if key in applied])
    found = state.apps.get_models(include_auto_created=True)
    tables = [Table(model) for model in found if model._meta.managed and not model._meta.proxy]
    return applied, sorted(tables, key=lambda table: table.name)


def describe(rows: Counter[str]) -> str:
    counts = {"account": rows["auth_user"], "project": rows["projects_project"], "row": rows.total()}
    accounts, projects, total = (f"{n:,} {noun}{'' if n == 1 else 's'}" for noun, n in counts.items())
    return f"{accounts} and {projects} ({total})"


def scalar(query: str, *parameters: Any) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return cursor.fetchone()[0]


def _converted(
    rows: Iterable[Sequence[Any]], fields: Iterable[Any], converter: Callable[[Any], Callable[[Any], Any]]
) -> Iterator[list[Any]]:
    targets = [field.target_field if field.is_relation else field for field in fields]
    steps = [(at, converter(each)) for at, each in enumerate(targets) if not isinstance(each, _AS_THEY_ARE)]
    for row in map(list, rows):
        if len(row) != len(targets):
            raise ValueError("A row does not match its columns.")
        for at, convert in steps:
            if row[at] is not None:
                row[at] = convert(row[at])
        yield row


def _as_json(value: Any) -> Any:
    """What the field's own `to_python` reads back."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value if isinstance(value, bool) else str(value)


def _for_database(field: Any) -> Callable[[Any], Any]:
    if isinstance(field, models.BinaryField):
        return base64.b64decode
    return lambda value: field.get_db_prep_save(field.to_python(value), connection)
