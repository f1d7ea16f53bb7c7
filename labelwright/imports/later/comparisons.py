"""Reads a later file once to compare it with what is stored, and keeps the result for people to see."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import chain
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from labelwright.errors import LabelwrightError
from labelwright.imports.later import examples
from labelwright.imports.later.importer import Item, LaterImporter
from labelwright.imports.later.recognising import Recognised, Recogniser
from labelwright.imports.later.series import Series
from labelwright.imports.later.stored_rows import StoredRows
from labelwright.imports.models import File, State
from labelwright.later_files import telling
from labelwright.later_files.later_file import LaterFile
from labelwright.later_files.sketches import MOST_ROWS
from labelwright.progress import Progress, silent
from labelwright.relations.parts.planning import digest

_MOST_HELD = 50_000

#: By what the file calls each known source.
Compared = dict[str, tuple[Series, Recognised, LaterFile]]


def compare(importer: LaterImporter, progress: Progress) -> Compared:
    recogniser, seen, done = Recogniser(importer), set[str](), 0
    compared: Compared = {}
    rest = importer.items()
    if not recogniser.all_series or not (first := next(rest, None)):
        return {}
    for items in _by_source(chain([first], rest)):
        name = items[0].source
        if name not in seen and (found := recogniser.recognise(items, name == first.source)) and found.series:
            if found.key_problem:
                raise LabelwrightError(found.key_problem)
            earlier = StoredRows(found.series, progress)
            compared[name] = found.series, found, LaterFile(found.match, earlier, found.mode, found.key)
        seen.add(name)
        if name in compared:
            compared[name][2].add([each.row for each in items])
        elif importer.has_one_source(items[0]):
            break
        progress(_("Comparing %s") % importer.file, done := done + len(items), 0)
    return compared


def before_import(importer: LaterImporter) -> Compared:
    compared = compare(importer, importer.run.progress)
    for name, (series, found, later) in compared.items():
        if found.match.kind.has_choices and (doubts := telling.doubts(found.match)):
            raise LabelwrightError(_("%s Preview it again, and choose there.") % doubts[0])
        importer.later[name] = series.source, later
    importer.file.comparison = _summary(importer, compared)
    return compared


def make(
    importer: LaterImporter,
    progress: Progress = silent,
    saving: Callable[[], AbstractContextManager[object]] = transaction.atomic,
) -> dict[str, Any]:
    """For the preview."""
    file = importer.file
    made_for = basis(file)
    try:
        summary = _summary(importer, compare(importer, progress))
    except LabelwrightError as error:
        summary = {"error": str(error)}
    file.comparison = summary | {"basis": made_for}
    with saving():
        File.objects.filter(pk=file.pk, state=State.PREVIEW).update(comparison=file.comparison)
    return file.comparison


def basis(file: File) -> str:
    """It changes with anything that a comparison depends on."""
    present = file.project.files.filter(state=State.PRESENT).order_by("pk").values_list("pk", flat=True)
    return digest([file.options, file.later, list(present)])


def _by_source(items: Iterator[Item]) -> Iterator[list[Item]]:
    """Each source's rows stay in order, and its first list is long enough to recognise it by."""
    held: dict[str, list[Item]] = defaultdict(list)
    for count, item in enumerate(items, 1):
        held[item.source].append(item)
        if len(held[item.source]) == MOST_ROWS:
            yield held.pop(item.source)
        if count % _MOST_HELD == 0:
            yield from held.values()
            held.clear()
    yield from held.values()


def _summary(importer: LaterImporter, compared: Compared) -> dict[str, Any]:
    summary = examples.summary(importer, {name: later for name, (_series, _found, later) in compared.items()})
    for series, _found, later in compared.values():
        outcome = later.outcome
        new_versions = outcome.before[(outcome.before > 0) & (outcome.numbers != outcome.before)]
        summary["worked_on"] += importer.count_worked_on(
            series.source, [*outcome.gone.tolist(), *new_versions.tolist()]
        )
        summary["drift"] += later.drifts(series.described.rules)
        summary["sources"].append(later.match.known.name)
    return summary if compared else {}
