"""A table's columns while its statements are read."""

import re
from dataclasses import replace
from itertools import takewhile
from typing import Any

from labelwright.files.errors import Problem
from labelwright.files.schemas.sql.catalogue import Catalogue, Definition
from labelwright.files.schemas.sql.checks import apply_check
from labelwright.files.schemas.sql.column_types import TYPES, built_in
from labelwright.files.schemas.sql.script import Pieces, after, bracketed, items, split_name, starts, words
from labelwright.files.schemas.types import Column, Target, check_names
from labelwright.translation import gettext as _

_OPTIONS = {
    "NOT", "NULL", "DEFAULT", "PRIMARY", "UNIQUE", "CHECK", "CONSTRAINT", "REFERENCES", "FOREIGN", "COLLATE",
    "GENERATED", "AS", "IDENTITY", "AUTO_INCREMENT", "AUTOINCREMENT", "COMMENT", "ON",
}  # fmt: skip
_BEFORE_A_NAME = {"DEFAULT", "REFERENCES", "COLLATE", "CONSTRAINT", "ON", "SET", "CHARSET", "."}
_NO_NAMES = _OPTIONS | TYPES.keys() | {"WITH", "WITHOUT", "LOCAL", "AT", "VARYING"}
_GENERATED = re.compile(r" (GENERATED|AS|IDENTITY|AUTO_?INCREMENT) ")
_NEW_ID = re.compile(r"\bnextval\b|\bnext value\b|(uuid\w*|guid|new(sequential)?id)\"?\s*\(", re.IGNORECASE)
_MOST_DOMAINS = 50


class Draft:
    """A column is known by its name with letter case folded."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._types, self._script = catalogue.types, catalogue.script
        self.columns: dict[str, Column] = {}
        self.generated: set[str] = set()
        self.keys: list[tuple[bool, set[str], Pieces]] = []
        """Whether each is the primary one, its columns, and where it was declared."""
        self.checks: list[Pieces] = []
        self._defaults: dict[str, str] = {}
        self._problems: list[Problem] = []

    def finish(self, table: str) -> Target:
        check_names([column.name for column in self.columns.values()])
        for check in self.checks:
            self._check(check)
        # No site will supply what the database fills, so it is neither required nor the key.
        generated = self.generated | {name for name, sql in self._defaults.items() if _NEW_ID.search(sql)}
        key, optional = self._key(generated), generated | self._defaults.keys()
        columns = (
            replace(column, required=column.required and name not in optional, key=name in key)
            for name, column in self.columns.items()
        )
        problems = sorted(dict.fromkeys(self._problems), key=lambda problem: problem.line)
        return Target(tuple(columns), name=table, problems=problems)

    def add_column(self, item: Pieces) -> None:
        if lost := _second_column(item) if item[0].is_name else item:
            raise self._script.refusal(lost[0].start)
        name = item[0].text.casefold()
        self.columns[name] = Column(item[0].text)
        self._defaults.pop(name, None)
        self.define(name, item[1:])

    def define(self, name: str, pieces: Pieces, domains: tuple[Definition, ...] = ()) -> None:
        """From a type and its options, as they follow the name of a column, or of the last of its domains."""
        declared = before_options(pieces)
        if declared:
            required = self.columns[name].required
            self._set_type(name, declared, domains)
            self.change(name, required=required or self.columns[name].required)
        self._set_options(name, pieces[len(declared) :], bool(domains))

    def set_default(self, name: str, pieces: Pieces) -> None:
        sql = self._script.source(before_options(after(pieces, "ON NULL")))
        if sql.strip("() ").upper() in ("", "NULL"):
            self._defaults.pop(name, None)
        else:
            self._defaults[name] = sql

    def change(self, name: str, **rules: Any) -> None:
        if name in self.columns:
            self.columns[name] = replace(self.columns[name], **rules)

    def leave_out(self, pieces: Pieces) -> None:
        message = _("“%s” is not among the rules that can be checked, so it was left out.")
        self.note(pieces, message % self._script.excerpt(pieces))

    def note(self, pieces: Pieces, message: str) -> None:
        self._problems.append(Problem(self._script.line(pieces[0].start), message))

    def _set_options(self, name: str, options: Pieces, of_domain: bool) -> None:
        said = words(options)
        if " NOT NULL " in said:
            self.change(name, required=True)
        if _GENERATED.search(said):
            self.generated.add(name)
        if " PRIMARY KEY " in said or " UNIQUE " in said:
            self.keys.append((" PRIMARY KEY " in said, {name}, options))
        for at, piece in enumerate(options):
            if piece.word == "DEFAULT" and not (at and options[at - 1].word == "SET"):
                self.set_default(name, options[at + 1 :])
            elif piece.word == "CHECK" and of_domain:
                self._check(options[at:], name)
            elif piece.word == "CHECK":
                self.checks.append(options[at:])

    def _set_type(self, name: str, declared: Pieces, domains: tuple[Definition, ...]) -> None:
        title, database = self.columns[name].name, self._script.database
        type_name, rest = split_name(declared)
        names = [type_name[-1].upper(), *(piece.word for piece in rest if piece.word.isalnum())]
        sizes = [item[0].text for item in items(bracketed(declared))]
        own = self._types.find(type_name)
        # A domain may have the name of the type that it narrows.
        if own in domains or len(domains) > _MOST_DOMAINS:
            own = None
        if own and starts(own.body, "AS ENUM"):
            added = (change for change in own.changes if starts(change, "ADD VALUE"))
            self.columns[name] = Column(title, allowed=_strings(bracketed(own.body), *added))
        elif own and not starts(own.body, "AS (", "AS TABLE", "AS RANGE", "AS OBJECT", "("):
            self.define(name, after(own.body, "AS", "FROM"), (*domains, own))
            for change in own.changes:
                if starts(change, "ADD", "SET"):
                    self._set_options(name, change[1:], of_domain=True)
        elif names[0] in ("ENUM", "SET"):
            repeats = names[0] == "SET" or None
            self.columns[name] = Column(title, allowed=_strings(bracketed(declared)), repeats=repeats)
        elif column := built_in(title, names, sizes, database):
            self.columns[name] = column
        else:
            message = _("%(column)s: The type “%(type)s” is not known, so it was taken for text.")
            self.note(declared, message % {"column": title, "type": ".".join(type_name)})
        is_row_version = database == "tsql" and names[0] in ("TIMESTAMP", "ROWVERSION")
        if is_row_version or (not own and re.fullmatch(r"(SMALL|BIG)?SERIAL\d?", names[0])):
            self.generated.add(name)
        if any(piece.word in ("[", "ARRAY") for piece in rest):
            self.change(name, repeats=True)

    def _check(self, check: Pieces, domain_column: str = "") -> None:
        """A domain's CHECK calls its column VALUE."""
        end = next((at for at, piece in enumerate(check) if piece.word == "("), len(check)) + 1
        condition = self._script.source(bracketed(check))
        results = apply_check(condition, self._script.dialect, lambda n: self.columns.get(domain_column or n))
        for column in results:
            if column:
                self.columns[column.name.casefold()] = column
            else:
                message = _("Not all of “%s” can be checked.")
                self.note(check, message % self._script.excerpt(check[:end]))

    def _key(self, generated: set[str]) -> set[str]:
        """The primary key, else the first unique one. It also makes the primary key's columns required."""
        key: set[str] = set()
        for is_primary, names, pieces in sorted(self.keys, key=lambda each: not each[0]):
            for name in names if is_primary else ():
                self.change(name, required=True)
            if not names & generated:
                key = key or names
                if not key <= names:
                    listed = ", ".join(each.name for name, each in self.columns.items() if name in names)
                    self.note(pieces, _("A table has one key, so “%s” is not checked for repeats.") % listed)
        return key


def before_options(pieces: Pieces) -> Pieces:
    return list(takewhile(lambda piece: piece.word not in _OPTIONS, pieces))


def _second_column(item: Pieces) -> Pieces:
    """A name and a type after the column's own. Unknown options are skipped, so it would be lost unseen."""
    has_type = False
    for at in range(2, len(item) - 1):
        before, piece, following = item[at - 1 : at + 2]
        has_type = has_type or before.text.upper() in TYPES
        is_name = piece.is_name and piece.word not in _NO_NAMES and before.word not in _BEFORE_A_NAME
        is_type = not following.is_string and following.text.upper() in TYPES
        if has_type and is_name and is_type and not starts(item[at + 1 : at + 3], "SET", "CHARACTER SET"):
            return item[at:]
    return []


def _strings(*lists: Pieces) -> tuple[str, ...]:
    strings = (piece.text for pieces in lists for piece in pieces if piece.is_string)
    return tuple(dict.fromkeys(filter(None, strings)))
