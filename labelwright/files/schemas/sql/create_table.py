"""One table of a script, from its CREATE TABLE and the statements that change it."""

from labelwright.files.errors import UnreadableFile
from labelwright.files.schemas.sql.catalogue import Catalogue, Definition
from labelwright.files.schemas.sql.draft import Draft, before_options
from labelwright.files.schemas.sql.script import (
    Pieces,
    Script,
    after,
    bracketed,
    items,
    split_name,
    starts,
    words,
)
from labelwright.files.schemas.types import Target, check_names, choose_table
from labelwright.translation import gettext as _

_CONSTRAINTS = ("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK", "DEFAULT", "NOT NULL")
_INDEXES = ("KEY", "INDEX", "FULLTEXT", "SPATIAL", "EXCLUDE", "PERIOD FOR", "SUPPLEMENTAL LOG")
_MOST_ANCESTORS = 50


def parse(sql: str, wanted: str = "") -> Target:
    catalogue = Catalogue(Script(sql))
    tables = catalogue.tables.by_short_name()
    if not tables:
        raise UnreadableFile(_("No CREATE TABLE statement was found."))
    table = catalogue.tables.find(tuple(wanted.split("."))) if "." in wanted else None
    table = table or list(tables.values())[choose_table(list(tables), wanted)]
    draft = Draft(catalogue)
    _create(draft, table, catalogue, [])
    for change in table.changes:
        _alter(draft, change, catalogue.script)
    return draft.finish(table.name[-1])


def _create(draft: Draft, table: Definition, catalogue: Catalogue, ancestors: list[Definition]) -> None:
    listed = items(table.body[0].inner) if starts(table.body, "(") else None
    if listed is None or any(starts(item, "LIKE") for item in listed):
        raise UnreadableFile(
            _("The CREATE TABLE statement could not be read. It must list its columns in brackets.")
        )
    for item in items(bracketed(table.body[1:])) if starts(table.body[1:], "INHERITS") else ():
        parent = catalogue.tables.find(split_name(item)[0])
        if not parent or len(ancestors) > _MOST_ANCESTORS:
            message = _("The table inherits columns from “%s”. Add its CREATE TABLE.")
            raise UnreadableFile(message % catalogue.script.excerpt(item))
        if parent not in ancestors:
            ancestors.append(parent)
            _create(draft, parent, catalogue, ancestors)
            draft.keys.clear()  # Keys are not inherited.
    if columns := [item for item in listed if not _is_constraint(item)]:
        check_names([item[0].text for item in columns])
    for item in columns:
        draft.add_column(item)
    for item in filter(_is_constraint, listed):
        _add_constraint(draft, item)


def _is_constraint(item: Pieces) -> bool:
    """A column may be named `key`: then its brackets, if it has any, hold no names."""
    if not starts(item, *_INDEXES):
        return starts(item, *_CONSTRAINTS)
    listed = bracketed(before_options(item))
    return bool(listed) and not (listed[0].is_string or listed[0].word.isdigit() or starts(listed, "MAX"))


def _add_constraint(draft: Draft, item: Pieces) -> None:
    if starts(item, "CONSTRAINT"):
        item = item[1:] if starts(item[1:], *_CONSTRAINTS) else item[2:]
    if starts(item, "CHECK"):
        draft.checks.append(item)
    elif starts(item, "PRIMARY KEY", "UNIQUE"):
        names = {part[0].text.casefold() for part in items(bracketed(item))}
        if names and names <= draft.columns.keys() and " WHERE " not in words(item):
            draft.keys.append((starts(item, "PRIMARY KEY"), names, item))
        else:
            draft.leave_out(item)
    elif starts(item, "NOT NULL") and len(item) > 2:
        draft.change(item[2].text.casefold(), required=True)
    elif starts(item, "DEFAULT"):
        if ends := [at for at, piece in enumerate(item[:-1]) if piece.word == "FOR"]:
            draft.set_default(item[ends[-1] + 1].text.casefold(), item[1 : ends[-1]])
    elif starts(item, "EXCLUDE"):
        draft.leave_out(item)


def _alter(draft: Draft, change: Pieces, script: Script) -> None:
    change, verb = after(change, "WITH CHECK", "WITH NOCHECK"), "ADD"
    for action in items(change):
        if starts(action, "ADD", "MODIFY", "ALTER", "DROP", "RENAME", "CHANGE"):
            verb, rest = action[0].word, after(action[1:], "COLUMN", "IF NOT EXISTS")
        elif starts(change, "UNIQUE") or (script.database == "tsql" and starts(change, "ADD")):
            rest = action
        else:
            continue  # Such as OWNER TO, or AUTO_INCREMENT = 5.
        for item in items(rest[0].inner if starts(rest, "(") else rest):
            if not _carry_out(draft, verb, item, script):
                draft.note(action, _("The change “%s” was not made.") % script.excerpt(action))


def _carry_out(draft: Draft, verb: str, item: Pieces, script: Script) -> bool:
    name, rest = item[0].text.casefold(), item[1:]
    if verb == "ADD" and _is_constraint(item):
        _add_constraint(draft, item)
    elif verb == "ADD" and not starts(item, "PARTITION"):
        draft.add_column(item)
    elif name not in draft.columns or verb not in ("MODIFY", "ALTER"):
        return False
    elif starts(rest, "SET DEFAULT", "DROP DEFAULT"):
        draft.set_default(name, rest[2:])
    elif starts(rest, "SET NOT NULL", "DROP NOT NULL"):
        draft.change(name, required=starts(rest, "SET"))
    elif starts(rest, "ADD GENERATED"):
        draft.generated.add(name)
    elif verb == "MODIFY" and script.database == "mysql":
        draft.add_column(item)
    elif verb == "MODIFY":
        draft.define(name, rest)  # Oracle keeps what is not said again.
    else:
        return starts(rest, "SET STATISTICS", "SET STORAGE", "SET COMPRESSION", "SET (")
    return True
