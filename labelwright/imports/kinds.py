"""The kinds of file. Each app registers its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class LaterSample:
    """One of a sample's files, and next month's."""

    first: Path
    later: Path


@dataclass(frozen=True)
class FileKind:
    key: str
    workflow: str
    #: The URL name of the page that lists such files. It takes the project's id.
    page: str
    #: The dotted path of its `Importer`, which is loaded only when it is needed.
    importer: str
    #: What pasted text is called. Without it, nothing can be pasted.
    pasted_name: "StrOrPromise" = ""
    #: The caption of the preview's button, if "Import" will not do.
    accept_caption: "StrOrPromise" = ""
    #: False for a file with no options: it is imported, or refused, as it is uploaded.
    previewed: bool = True
    #: True if it can be a copy of another project's table.
    takes_tables: bool = False
    #: False if no two files share a source unless they have one `subject`, so that others need not wait.
    takes_turns: bool = True
    #: True if its importer is a `LaterImporter`.
    comes_again: bool = False
    later_sample: LaterSample | None = None
    #: The history's things that must be there for such a file to be, such as "target".
    needs: Sequence[str] = ()
    #: A template that is shown with `file` under each present file in the list.
    details_template: str = ""


KINDS: dict[str, FileKind] = {}


def register(kind: FileKind) -> FileKind:
    KINDS[kind.key] = kind
    return kind


def get(key: str) -> FileKind:
    return KINDS[key]
