"""What the review page shows of each column."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User

from labeling.engine.choosing import BARS_SHOWN
from labeling.models import Column, Decision, Suggestion, Table
from labeling.selectors import approved_names
from labeling.selectors.tables import columns_of
from labelwright.projects import history


@dataclass
class Card:
    column: Column
    suggestion: Suggestion | None
    decision: Decision | None
    # For a form to send back with a decision.
    version: int = 0
    # The numbers of the other columns that have, or are offered, this one's name.
    repeats: list[int] = field(default_factory=list)

    @property
    def number(self) -> int:
        return (self.column.position or 0) + 1

    @property
    def proposed(self) -> str:
        return self.suggestion.label if self.suggestion else ""

    @property
    def name(self) -> str:
        """The name that it has, or would have if it were approved. Empty for an ignored column."""
        return self.decision.name if self.decision else self.proposed

    @property
    def leading(self) -> list[dict[str, Any]]:
        return self.suggestion.candidates[:BARS_SHOWN] if self.suggestion else []

    @property
    def further(self) -> list[dict[str, Any]]:
        return self.suggestion.candidates[BARS_SHOWN:] if self.suggestion else []

    @property
    def is_early(self) -> bool:
        return bool(not self.decision and self.suggestion and self.suggestion.early)

    @property
    def is_confident(self) -> bool:
        return bool(not self.decision and self.suggestion and self.suggestion.confident)


def cards_of(table: Table, user: User) -> list[Card]:
    columns = (
        columns_of(table)
        .select_related("suggestion", "decision")
        .defer("fingerprint", "suggestion__evidence", "suggestion__ranking")
    )
    # Read first, so that a change in between makes the form out of date, and is never overwritten.
    versions = versions_of(table)
    cards = [
        Card(
            column,
            getattr(column, "suggestion", None),
            getattr(column, "decision", None),
            versions.get(column.pk, 0),
        )
        for column in columns
    ]
    # Asked after they are read, so that a run that saves in between cannot get past.
    if not approved_names.may_see_suggestions(table, user):
        for card in cards:
            card.suggestion = None
    by_name = defaultdict(list)
    for card in cards:
        by_name[card.name.casefold()].append(card.number)
    for card in cards:
        if card.name:
            card.repeats = [number for number in by_name[card.name.casefold()][:6] if number != card.number]
    return cards


def versions_of(table: Table) -> dict[int, int]:
    """By column id. Reading the table again changes them all, as a number may then mean another column."""
    if not table.file:
        return {}
    things = {column.pk: column.thing for column in columns_of(table).only("table")}
    found = history.versions(table.project, [table.file.thing, *things.values()])
    return {pk: max(found[thing], found[table.file.thing]) for pk, thing in things.items()}


def next_undecided(cards: list[Card], after: int) -> Card | None:
    """The first undecided column after the one with this number, going round to the start."""
    return next((card for card in cards[after:] + cards[:after] if not card.decision), None)
