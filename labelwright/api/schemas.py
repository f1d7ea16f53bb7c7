"""Shapes that several routers share."""

from typing import Annotated, Literal

from ninja import Field, Schema
from pydantic import AfterValidator, StringConstraints

from labelwright.files.tables import TableOptions
from labelwright.files.text import storable

Text = Annotated[str, AfterValidator(storable)]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(storable)
]


class JobOut(Schema):
    """Background work. Ask for it again until its state is done, failed or cancelled."""

    id: int
    kind: str
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    step: str
    done: int
    total: int
    error: str
    notices: list[str]


class ApprovedOut(Schema):
    approved: int


class Constraints(Schema):
    """A column's rules besides its type. A cell that breaks one is flagged."""

    unit: Text = Field("", description="Such as kg or USD. Other units of its dimension are converted.")
    minimum: Text = Field("", description="A plain number, or an ISO date.")
    maximum: Text = ""
    exclusive_minimum: bool = False
    exclusive_maximum: bool = False
    min_length: int | None = Field(None, ge=0)
    max_length: int | None = Field(None, ge=0)
    pattern: Text = Field("", description="In RE2's syntax. The whole value must match.")
    allowed: list[Text] = []
    spellings: list[tuple[Text, Text]] = Field([], description="Pairs of a spelling and its value.")


class TableOptionsIn(Schema):
    """How to read a table. What is left empty is guessed."""

    encoding: Text = ""
    separator: Text = ""
    sheet: Text = ""
    first_row: Literal["", "data", "header", "skip"] = ""
    start_line: Text = ""
    totals: Literal["", "skip", "keep"] = Field("", description="Rows of totals, and notes below the table.")

    def options(self) -> TableOptions:
        return TableOptions(**self.model_dump(include=set(TableOptionsIn.model_fields)))
