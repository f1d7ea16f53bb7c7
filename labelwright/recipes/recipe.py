"""A recipe as a file: a ZIP of one JSON document and, for ads, a saved tagger. Loading runs no code."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, BinaryIO, Literal, TypeVar

from pydantic import TypeAdapter

from labelwright.errors import LabelwrightError
from labelwright.files.limits import OverLimit
from labelwright.later_files.sources import Known
from labelwright.translation import gettext as _

FORMAT = 1
EXTENSION = "recipe"
_KIND = "labelwright recipe"
_DOCUMENT, _MODEL = "recipe.json", "model"
_LARGEST = 500_000_000

_Details = TypeVar("_Details")


class UnreadableRecipe(LabelwrightError):
    """It is damaged, no recipe at all, or from a later release."""


@dataclass(frozen=True)
class Source:
    known: Known
    #: Its workflow's, as JSON.
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Recipe:
    workflow: Literal["labeling", "annotation", "extraction"]
    name: str
    sources: list[Source]
    #: Its workflow's, as JSON.
    details: dict[str, Any] = field(default_factory=dict)
    model: bytes = b""


def write(recipe: Recipe, out: BinaryIO) -> None:
    """The same recipe always gives the same bytes."""
    document = {"kind": _KIND, "format": FORMAT, **asdict(recipe)}
    model = document.pop("model")
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), json.dumps(document), zipfile.ZIP_DEFLATED)
        if model:
            archive.writestr(zipfile.ZipInfo(_MODEL), model, zipfile.ZIP_DEFLATED, 1)


def read(stream: BinaryIO) -> Recipe:
    is_zip = stream.read(2) == b"PK"
    stream.seek(0)
    no_recipe = UnreadableRecipe(_("This is not a recipe. A project gives one on its page “Recipe”."))
    if not is_zip:
        raise no_recipe
    with reading(), zipfile.ZipFile(stream) as archive:
        if _DOCUMENT not in archive.namelist():
            raise no_recipe
        if sum(member.file_size for member in archive.infolist()) > _LARGEST:
            raise UnreadableRecipe(_("The recipe is larger than 500 MB once it is unpacked."))
        document = json.loads(archive.read(_DOCUMENT))
        if document["kind"] != _KIND:
            raise no_recipe
        if document["format"] > FORMAT:
            text = _(
                "The recipe is in format %(saved)s, and this Labelwright reads up to %(read)s. Upgrade it."
            )
            raise UnreadableRecipe(text % {"saved": document["format"], "read": FORMAT})
        model = archive.read(_MODEL) if _MODEL in archive.namelist() else b""
        return parse(Recipe, document | {"model": model})


def parse(cls: type[_Details], stored: Any) -> _Details:
    """A dataclass from JSON, with every type checked. Call it while `reading`."""
    return TypeAdapter(cls).validate_python(stored)


@contextmanager
def reading() -> Iterator[None]:
    """For whatever takes a recipe apart."""
    try:
        yield
    except (UnreadableRecipe, OverLimit):
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        LookupError,
        TypeError,
        ValueError,
        LabelwrightError,
    ) as error:
        raise damaged() from error


def damaged() -> UnreadableRecipe:
    return UnreadableRecipe(_("The recipe is damaged. Download it from its project again."))
