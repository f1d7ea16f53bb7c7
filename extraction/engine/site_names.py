"""Which site a record is of. A name that only its file gives never joins it to another file's records."""

from collections import Counter
from collections.abc import Sequence

from labelwright.files.errors import Problem
from labelwright.files.records import Record
from labelwright.files.records.reading import site_name

UNNAMED = "\x00"
"""The `source` to read a file with, to learn which of its records name no site. No text can hold it."""

Items = list[Record | Problem]


def site_of(source: str, default: str) -> str:
    """Of a record that was read with UNNAMED. A workbook adds its sheet's name to the default."""
    return default + source[1:] if source.startswith(UNNAMED) else source


def name_sites(files: Sequence[tuple[str, Items]]) -> None:
    """Calls each file's own site after the file, or by its whole path if another file has that name too."""
    sources = {path: {item.source for item in items if isinstance(item, Record)} for path, items in files}
    uses = Counter(
        name for path, own in sources.items() for name in {site_of(s, site_name(path)) for s in own}
    )
    for path, items in files:
        unnamed = [source for source in sources[path] if source.startswith(UNNAMED)]
        is_shared = any(uses[site_of(source, site_name(path))] > 1 for source in unnamed)
        default = _free(path, uses) if is_shared else site_name(path)
        names = {source: site_of(source, default) for source in unnamed}
        for at, item in enumerate(items if names else ()):
            if isinstance(item, Record) and item.source in names:
                items[at] = Record(names[item.source], *item[1:])


def _free(path: str, taken: Counter[str]) -> str:
    while path in taken:
        path = f"./{path}"
    return path
