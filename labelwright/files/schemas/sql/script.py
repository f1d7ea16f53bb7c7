"""Picks out of a script the statements that define tables, and has sqlglot split each into tokens.

sqlglot cannot take a dump whole: COPY's rows, GO, DELIMITER and backslash commands are not SQL, and the rows
may be most of the file. Nor does it parse the options that databases add, so it is given only conditions.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqlglot import Dialect, TokenType
from sqlglot.errors import SqlglotError

from labelwright.files.errors import UnreadableFile
from labelwright.translation import gettext as _

# It logs the text of each statement that it does not know, and that text is the user's.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

_FLAGS = re.IGNORECASE | re.MULTILINE | re.DOTALL | re.VERBOSE
_COMMENT = r"--[^\n]* | /\*.*?(?:\*/|\Z)"
_STRING = r"'[^']*'"
_ESCAPED_STRING = r"'(?:[^'\\]|\\.)*+'?"
_SIGNS = re.compile(
    rf"""(?P<postgres> ^--\ PostgreSQL | ::\w | \$\w*\$\s | \w\[\] | \bcreate\ domain\b )
    | (?P<mysql> ^--\ (?:MySQL|MariaDB) | /\*M?!\d | \bengine\s*= | \bauto_increment\b | ^delimiter\s )
    | (?P<tsql> ^go[ \t]*$ | \[dbo\] | \bdbo\. | (?<!as\ )\bidentity\s*\( | \bn?varchar\]?\s*\(max\) )
    | (?P<oracle> \bn?varchar2\b | [\w"]\s+number\s*\(\s*[\d*] | \bnull\ enable\b
        | [(,]\s*[\w"]+\s+number\s*(?:[,)]|not\b|primary\b|default\b|generated\b) )
    | (?P<sqlite> ^pragma\s | \bautoincrement\b | \bwithout\ rowid\b )
    | (?P<backtick> ` ) | (?P<bracket> (?:[(,]|\btable)\s*\[[^\W\d] ) | {_COMMENT} | {_STRING}""",
    _FLAGS,
)
_DOLLAR_QUOTED = r"(?<![\w$])(?P<tag>\$\w*\$).*?(?:(?P=tag)|\Z)"
_QUOTED = {
    "": _STRING,
    "postgres": rf"\be{_ESCAPED_STRING} | {_STRING} | {_DOLLAR_QUOTED}",
    "mysql": rf"{_ESCAPED_STRING} | `[^`]*` | \#[^\n]*",
    "tsql": rf"{_STRING} | \[[^\[\]\n]*\]",
    "oracle": _STRING,
    "sqlite": rf"{_STRING} | `[^`]*` | \[[^\[\]\n]*\]",
}
_ROUTINE = r"\bcreate\s+(?:or\s+\w+\s+)?(?:\w*editionable\s+)?(?:proc|procedure|function|trigger|package)\b"
# What a routine's body makes is no table of the database.
_NOT_DEFINITIONS = {
    "mysql": r"^delimiter[ \t]+(?!;\s)\S+.*?(?:^delimiter[ \t]+;\s|\Z)",
    "tsql": rf"{_ROUTINE}.*?(?:^[ \t]*go[ \t]*$|\Z)",
    "oracle": rf"{_ROUTINE}.*?(?:^[ \t]*/[ \t]*$|\Z)",
}
_COPY = r"^copy\s[^\n]*\sfrom\s+stdin\b[^\n]*\n.*?(?:^\\\.[ \t]*$|\Z) | ^\\[^\n]*"
_START = r"""\b(?: create\s+(?:(?:or|replace|global|local|private|temp|temporary|unlogged|foreign)\s+)*table
    | create\s+(?:domain|type|unique) | alter\s+(?:table|domain|type) )\b"""
# SQL Server needs no semicolons, and tables that were copied one by one have none.
_END = r"; | ^[ \t]*(?:go|/)[ \t]*$ | ^[ \t]*(?:create|insert|grant|exec|drop\s+table)\s"


@dataclass
class Piece:
    """A word, a quoted name, a literal, a sign, or a pair of brackets with what it holds."""

    text: str
    word: str
    """In capitals, as SQL reads it. "(" for brackets, and "" for what is in quotes."""
    start: int
    end: int
    is_string: bool = False
    inner: list["Piece"] = field(default_factory=list)

    @property
    def is_name(self) -> bool:
        """Or a keyword. SQLite also takes a string for a name."""
        return not self.word or self.word[0].isalnum() or self.word[0] == "_"


Pieces = Sequence[Piece]


class Script:
    def __init__(self, sql: str) -> None:
        self.sql = sql.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
        self.database = _database(self.sql)
        """sqlglot's name for it, or "" if nothing tells."""
        self.dialect = Dialect.get_or_raise(self.database or "postgres")

    def statements(self) -> Iterator[list[Piece]]:
        skipped = _NOT_DEFINITIONS.get(self.database, _COPY)
        marks = rf"""{_COMMENT} | {_QUOTED[self.database]} | "[^"]*" | (?P<other>{skipped})
            | (?P<start>(?:^[ \t]*)?{_START}) | (?P<end>{_END})"""
        start = None
        for mark in re.finditer(marks, self.sql, _FLAGS):
            if mark.lastgroup in ("start", "end", "other"):
                if start is not None:
                    yield self._pieces(start, mark.start())
                start = mark.start() if mark.lastgroup == "start" else None
        if start is not None:
            yield self._pieces(start, len(self.sql))

    def source(self, pieces: Pieces) -> str:
        return self.sql[pieces[0].start : pieces[-1].end] if pieces else ""

    def excerpt(self, pieces: Pieces) -> str:
        sql = " ".join(self.source(pieces).split())
        return sql if len(sql) <= 200 else f"{sql[:200]}…"

    def line(self, position: int) -> int:
        return self.sql.count("\n", 0, position) + 1

    def refusal(self, position: int) -> UnreadableFile:
        near = self.sql[position : position + 60].strip().partition("\n")[0]
        message = _("The SQL could not be read at line %(line)s, near “%(text)s”.")
        return UnreadableFile(message % {"line": self.line(position), "text": near})

    def _pieces(self, start: int, end: int) -> list[Piece]:
        try:
            tokens = self.dialect.tokenize(self.sql[start:end])
        except SqlglotError as error:
            raise self.refusal(start) from error
        opened = [Piece("", "", start, end)]
        for token in tokens:
            kind, place = token.token_type, (start + token.start, start + token.end + 1)
            if kind in (TokenType.L_PAREN, TokenType.L_BRACKET):
                opened[-1].inner.append(Piece(token.text, token.text, *place))
                opened.append(opened[-1].inner[-1])
            elif kind in (TokenType.R_PAREN, TokenType.R_BRACKET):
                if len(opened) == 1:
                    raise self.refusal(place[0])
                opened.pop().end = place[1]
            elif kind == TokenType.IDENTIFIER or kind.name.endswith("STRING"):
                opened[-1].inner.append(Piece(token.text, "", *place, is_string=kind != TokenType.IDENTIFIER))
            else:
                # One token may be several words, as PRIMARY KEY is.
                for word in re.finditer(r"\S+", self.sql[slice(*place)]):
                    span = (place[0] + word.start(), place[0] + word.end())
                    opened[-1].inner.append(Piece(word[0], word[0].upper(), *span))
        if len(opened) > 1:
            raise self.refusal(start)
        return opened[0].inner


def _database(sql: str) -> str:
    """By its first sure sign. SQLite takes the quotes of both MySQL and SQL Server."""
    quotes = set()
    for sign in _SIGNS.finditer(sql):
        if sign.lastgroup in _QUOTED:
            return str(sign.lastgroup)
        quotes.add(sign.lastgroup)
    return "sqlite" if "bracket" in quotes else "mysql" if "backtick" in quotes else ""


def words(pieces: Pieces) -> str:
    """With a space at each end, for finding a phrase. What is in quotes is a question mark."""
    return f" {' '.join(piece.word or '?' for piece in pieces)} "


def after(pieces: Pieces, *phrases: str) -> Pieces:
    """Without each of these phrases in turn, where it comes first."""
    for phrase in phrases:
        if starts(pieces, phrase):
            pieces = pieces[len(phrase.split()) :]
    return pieces


def starts(pieces: Pieces, *phrases: str) -> bool:
    return words(pieces[:5]).startswith(tuple(f" {phrase} " for phrase in phrases))


def items(pieces: Pieces) -> list[list[Piece]]:
    """What the commas part."""
    found: list[list[Piece]] = [[]]
    for piece in pieces:
        if piece.word == ",":
            found.append([])
        else:
            found[-1].append(piece)
    return [item for item in found if item]


def bracketed(pieces: Pieces) -> Pieces:
    """What the first brackets hold."""
    return next((piece.inner for piece in pieces if piece.word == "("), [])


def split_name(pieces: Pieces) -> tuple[tuple[str, ...], Pieces]:
    """The parts of a name such as shop.goods, and what follows it."""
    pieces, length = after(pieces, "#", "#"), 1
    while length + 1 < len(pieces) and pieces[length].word == ".":
        length += 2
    return tuple(piece.text for piece in pieces[:length:2]), pieces[length:]
