"""The kinds of history entry: how each is put into words, and how it is undone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Kind:
    key: str
    #: What History's filter calls it. Kinds with one title are listed as one.
    title: "StrOrPromise"
    #: A lazy text with %(name)s for an entry's values, or a function of those values.
    words: "StrOrPromise | Callable[[dict[str, Any]], str]"
    #: Takes the entry, and only puts back. Without it, the change cannot be undone.
    undo: Callable[[Any], None] | None = None
    #: The change removes something, which the project's bin lists until it is undone.
    to_bin: bool = False
    #: Only an admin may undo it, even if it is someone else's own.
    admins_only: bool = False

    def describe(self, values: dict[str, Any]) -> str:
        return self.words(values) if callable(self.words) else str(self.words) % values


KINDS: dict[str, Kind] = {}


def register(kind: Kind) -> Kind:
    KINDS[kind.key] = kind
    return kind
