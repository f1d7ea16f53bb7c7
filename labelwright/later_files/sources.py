"""A known source, and what a file would be to it: how it is followed, and what is proposed."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from labelwright.later_files import keys
from labelwright.later_files.columns import Followed, Following, Proof, follow
from labelwright.later_files.recognition import Likeness, likeness
from labelwright.later_files.row_kinds import RowKind
from labelwright.later_files.sketches import Sketch, sketch
from labelwright.later_files.types import Mode
from labelwright.translation import gettext as _


@dataclass(frozen=True)
class Known:
    """A recipe holds it as JSON."""

    name: str
    file_names: list[str]
    #: Of its last file, in that file's order; then the columns that only other files had.
    sketches: list[Sketch]
    #: What people call its columns.
    titles: dict[str, str] = field(default_factory=dict)
    #: What a person chose in the preview of its last file.
    reading: dict[str, Any] = field(default_factory=dict)
    #: Empty until a person has chosen.
    mode: str = ""
    key: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.mode not in {"", *Mode} or len({len(each.cells) for each in self.sketches}) > 1:
            raise ValueError("A mode is unknown, or the sketches are not of the same rows.")

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Known":
        return cls(**{**stored, "sketches": [Sketch(**each) for each in stored["sketches"]]})

    def columns(self, names: Sequence[str]) -> list[str]:
        """Each is a column's name in the source, its title, or a header that it has had."""
        known = {header: each.name for each in self.sketches for header in each.headers}
        known |= {title: name for name, title in self.titles.items()} | {
            each.name: each.name for each in self.sketches
        }
        return [known.get(each, each) for each in names]

    def title(self, column: str) -> str:
        return self.titles.get(column, column)


@dataclass(frozen=True)
class Match:
    known: Known
    kind: RowKind[Any]
    following: Following
    likeness: Likeness

    @cached_property
    def likeliest_key(self) -> keys.Key | None:
        return keys.propose(self.following, self.known.titles)

    @property
    def proposed_key(self) -> keys.Key | None:
        key = self.likeliest_key
        return None if key and key.repeats else key

    def mode(self, chosen: str = "", *, is_given: bool = False, proposes: bool = False) -> Mode:
        """`is_given` if the source is not just recognised. `proposes` where a person will see the result."""
        if chosen:
            return Mode(chosen)
        if self.known.mode == Mode.REPLACE and not (is_given or self.likeness.has_like_name):
            # Under another name, it may be only an extract of the source's rows.
            return Mode.UPDATE if self.known.key else Mode.ADD
        # Another branch's file may have the same keys too, and must not overwrite this one's rows.
        is_shared = self.proposed_key and self.proposed_key.is_shared and (is_given or self.likeness.is_sure)
        return Mode(self.known.mode or (Mode.UPDATE if proposes and is_shared else Mode.ADD))

    @property
    def is_proved(self) -> bool:
        """False if a column may not be the one that it is taken for, or may be a missing one renamed."""
        return not self.following.doubtful and (self.kind.has_choices or not self.may_be_renamed)

    @property
    def may_be_renamed(self) -> bool:
        return bool(self.following.new and self.following.missing)

    def with_choices(self, chosen: Mapping[str, str]) -> "Match":
        return replace(self, following=self.following.with_choices(chosen))

    def key_problem(self, mode: Mode, key: Sequence[str]) -> str:
        if mode == Mode.UPDATE and not key:
            return _("Choose the key by which its rows are updated.")
        own = {each.known.name for each in self.following.columns if each.known}
        if mode != Mode.ADD and (lacking := [name for name in key if name not in own]):
            return _("The file has no column “%s”, which is the key. Choose another.") % self.known.title(
                lacking[0]
            )
        return ""


def match(known: Known, kind: RowKind[Any], rows: Sequence[Any], file_name: str) -> Match:
    """`rows` are the file's first."""
    headers = {name: [header] for name, header in kind.columns(rows).items()}
    following = follow(sketch(headers, kind.fields(rows)), known.sketches)
    found = likeness(following, file_name, known.file_names)
    if not kind.has_choices:
        following = replace(
            following, columns=[_as_far_as_proved(each, known, kind) for each in following.columns]
        )
    return Match(known, kind, following, found)


def _as_far_as_proved(column: Followed, known: Known, kind: RowKind[Any]) -> Followed:
    name = column.own.name
    if not (kind.is_movable(name) and kind.is_movable(column.known.name if column.known else name)):
        same = next((each for each in known.sketches if each.name == name), None)
        return (
            column if same is column.known else Followed(column.own, same, Proof.GUESS if same else Proof.NEW)
        )
    if column.proof == Proof.GUESS and column.own.headers:
        return Followed(column.own, None, Proof.NEW)
    return column


def best(matches: Sequence[Match]) -> list[int]:
    """The places of those that are alike, and no less so than any other. Two leave it to a person."""
    top = max((each.likeness for each in matches), default=None)
    return [place for place, each in enumerate(matches) if each.likeness == top and each.likeness.is_alike]
