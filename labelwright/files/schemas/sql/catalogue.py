"""The tables and types that a script makes, each with the later statements that change it."""

from dataclasses import dataclass, field

from labelwright.files.schemas.sql.script import Pieces, Script, after, split_name, starts

Name = tuple[str, ...]


@dataclass(eq=False)
class Definition:
    name: Name
    body: Pieces
    """What follows the name."""
    changes: list[Pieces] = field(default_factory=list)


class Definitions:
    def __init__(self) -> None:
        self._by_last_part: dict[str, dict[Name, Definition]] = {}

    def add(self, name: Name, body: Pieces) -> None:
        self._by_last_part.setdefault(name[-1].casefold(), {})[name] = Definition(name, body)

    def find(self, name: Name) -> Definition | None:
        """A schema counts only where both names have one."""
        namesakes = self._by_last_part.get(name[-1].casefold(), {}) if name else {}
        return namesakes.get(name) or next(
            (
                definition
                for other, definition in namesakes.items()
                if all(a.casefold() == b.casefold() for a, b in zip(name[::-1], other[::-1], strict=False))
            ),
            None,
        )

    def by_short_name(self) -> dict[str, Definition]:
        """With its schema only where two share a name."""
        return {
            ".".join(name) if len(namesakes) > 1 else name[-1]: definition
            for namesakes in self._by_last_part.values()
            for name, definition in namesakes.items()
        }


class Catalogue:
    def __init__(self, script: Script) -> None:
        self.script, self.tables, self.types = script, Definitions(), Definitions()
        for statement in script.statements():
            if starts(statement, "CREATE UNIQUE"):
                self._add_index(statement)
            else:
                self._add(statement)

    def _add(self, statement: Pieces) -> None:
        kinds = {"TABLE": self.tables, "TYPE": self.types, "DOMAIN": self.types}
        at = next((at for at, piece in enumerate(statement) if piece.word in kinds), None)
        if at is None:
            raise self.script.refusal(statement[0].start)
        definitions = kinds[statement[at].word]
        name, body = split_name(after(statement[at + 1 :], "IF NOT EXISTS", "IF EXISTS", "ONLY"))
        if starts(statement, "ALTER"):
            if changed := definitions.find(name):
                changed.changes.append(body)
        # GRANT CREATE TABLE TO makes no table, and SQLite lists tables of its own.
        elif name and not starts(statement[at + 1 :], "TO", ",") and not name[-1].startswith("sqlite_"):
            definitions.add(name, body)

    def _add_index(self, statement: Pieces) -> None:
        """As the change `UNIQUE … (columns) …`."""
        at = next((at for at, piece in enumerate(statement) if piece.word == "ON"), len(statement))
        name, _body = split_name(after(statement[at + 1 :], "ONLY"))
        if table := self.tables.find(name):
            table.changes.append(statement[1:])
