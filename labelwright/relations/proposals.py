"""What a stored column's cells suggest: rules that it lacks, and spellings to merge."""

from dataclasses import replace
from typing import Any, NamedTuple

from labelwright.relations import rules as column_rules
from labelwright.relations.parts import fields
from labelwright.relations.query import Query
from labelwright.relations.relation import Column
from labelwright.relations.selection import Selection
from labelwright.relations.table import Table
from labelwright.values import mentions, proposals
from labelwright.values.flags import Cause
from labelwright.values.inference import likely_type
from labelwright.values.rules import Rules
from labelwright.values.spellings import Merge, Spellings, ranked_merges
from labelwright.values.types import QUANTITIES, TEXTUAL, ColumnType

_MOST_TEXTS = 5000
_LONGEST = 80
_FIRST_TEXTS = 100


class Proposed(NamedTuple):
    rules: Rules
    remarks: list[str]


def propose(table: Table, column: Column) -> Proposed | None:
    """It only adds to what the person has set."""
    current = column_rules.plain(column)
    counts, is_whole = _texts(table, column)
    proposal = proposals.propose(column.name, counts, lambda _word: ())
    wanted = proposal.rules
    added: dict[str, Any] = {}
    if current.type == ColumnType.TEXT and not current.constraints() and wanted.type not in TEXTUAL:
        added = wanted.constraints() | {"type": wanted.type}
    elif current.type in QUANTITIES and wanted.type == ColumnType.YEAR and not current.constraints():
        added = {"type": wanted.type}
    elif current.type in QUANTITIES and wanted.type in QUANTITIES and not current.constraints():
        added = wanted.constraints()
    elif (
        current.type in TEXTUAL
        and wanted.type in TEXTUAL
        and is_whole
        and not (current.allowed or current.pattern)
    ):
        spellings = {
            spelling: dict(wanted.spellings).get(value, value) for spelling, value in current.spellings
        }
        kept = [pair for pair in spellings.items() if not wanted.allowed or pair[1] in wanted.allowed]
        added = wanted.constraints() | {"spellings": (*kept, *wanted.spellings)}
    if is_whole and wanted.key and not table.keys:
        added |= {"key": True, "required": True}
    rules = replace(current, **added)
    return None if rules == current else Proposed(rules, proposal.remarks)


def proposed_type(table: Table, column: Column) -> ColumnType | None:
    """The one that `propose` gives a column of text, at a small part of its cost."""
    if column.type != ColumnType.TEXT or column_rules.plain(column).constraints():
        return None
    texts = list(_texts(table, column)[0])
    # Most columns of text show in their first few that they are nothing else.
    if likely_type(column.name, texts[:_FIRST_TEXTS], 0.5) in TEXTUAL:
        return None
    found = likely_type(column.name, texts)
    return None if found in TEXTUAL else found


def merges(table: Table, column: Column) -> list[Merge]:
    """Surest first. With allowed values, also the flagged texts that are like one of those."""
    if column.type not in TEXTUAL:
        return []
    counts = {text: count for text, count in _texts(table, column)[0].items() if 0 < len(text) <= _LONGEST}
    if not (allowed := column.rules.allowed):
        return ranked_merges(counts)  # Not by meaning: WordNet is too large for the web process.
    known = Spellings((value, value) for value in allowed)
    found = ranked_merges({text: count for text, count in counts.items() if text in allowed})
    for text in counts.keys() - set(allowed):
        found += [
            Merge(text, each.value, each.reason, each.score, counts[text]) for each in known.matches(text)[:1]
        ]
    return sorted(found, key=lambda merge: (-merge.score, -merge.count, merge.spelling))


def _texts(table: Table, column: Column) -> tuple[dict[str, int], bool]:
    """The commonest, with their counts, and whether they are all. A number's raw text shows its unit."""
    value, flag, raw = fields.name(column.id, "value"), fields.name(column.id, "flag"), fields.raw(column.id)
    if column.type in TEXTUAL:
        text, wanted = f"coalesce({value}, {raw})", f"{value} IS NOT NULL OR {flag} IS NULL"
        wanted += f" OR starts_with({flag}, '{Cause.NOT_ALLOWED.name} ')"
    else:
        text, wanted = raw, f"{flag} IS NULL OR starts_with({flag}, '{Cause.MIXED_UNITS.name} ')"
        wanted = f"({wanted}) AND NOT contains({raw}, '{mentions.SEPARATOR}')"
    query = Query(table, Selection(min_confidence=0))
    counted = f"SELECT left({text}, 200), count(*) FROM {query.rows} WHERE {wanted} GROUP BY 1"
    found = query.remembered(f"{counted} ORDER BY 2 DESC, 1 LIMIT ?", _MOST_TEXTS + 1)
    return dict(found[:_MOST_TEXTS]), len(found) <= _MOST_TEXTS
