"""Apply a project's recipe from Python: paths in, plain dicts out, and no Django to set up."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from labelwright.errors import LabelwrightError
from labelwright.files.errors import UnreadableFile
from labelwright.later_files.types import Mode

__all__ = ["apply_recipe"]


def apply_recipe(
    recipe: str | os.PathLike[str],
    *files: str | os.PathLike[str],
    source: str = "",
    mode: str = "",
    key: str | Iterable[str] = (),
    suggested: bool = False,
    **reading: str,
) -> dict[str, Any]:
    """What `labelwright apply` writes: `columns`, `rows` as dicts of typed values, and `needs_a_person`.

    Each of the last is a warning too. Raises LabelwrightError for a recipe or a file that cannot be read.
    """
    from labelwright.recipes.applying import Applying, Options
    from labelwright.recipes.recipe import read

    if not files or mode not in {"", *Mode}:
        raise LabelwrightError("Give at least one file, and as `mode` add, update or replace.")
    options = Options(source, mode, [key] if isinstance(key, str) else list(key), suggested, reading)
    with Path(recipe).open("rb") as stream:
        applying = Applying(read(stream), options)
    for path in files:
        try:
            with Path(path).open("rb") as stream:
                applying.add(stream, os.fspath(path))
        except UnreadableFile as error:
            raise UnreadableFile(f"{path}: {error}") from error
    table = applying.finished()
    names = [column.name for column in table.columns]
    rows = [dict(zip(names, values, strict=True)) for values in table.values()]
    for note in [*applying.remarks, *table.needs_a_person]:
        warnings.warn(note, stacklevel=2)
    return {"columns": names, "rows": rows, "needs_a_person": table.needs_a_person}
