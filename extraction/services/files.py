"""This workflow's kinds of file, and what follows when one comes or goes."""

import zlib
from collections.abc import Container
from itertools import count
from pathlib import Path

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from extraction.models import Kind, Site, Target
from extraction.selectors import things
from extraction.services import jobs
from labelwright.files import schemas
from labelwright.files.content import is_packed
from labelwright.files.errors import UnreadableFile
from labelwright.files.records.reading import LONGEST_SOURCE
from labelwright.files.schemas.descriptors import read_descriptor
from labelwright.files.text import TextFile
from labelwright.imports import kinds
from labelwright.imports.models import File, Source
from labelwright.projects import kinds as history_kinds
from labelwright.projects.uploads import open_upload

_DETAILS = "extraction/file_details.html"
SAMPLE = Path(__file__).parent.parent / "sample"
RECORDS = kinds.register(
    kinds.FileKind(
        Kind.RECORDS.value,
        "extraction",
        "extraction:sources",
        "extraction.tasks.site_records.RecordsImporter",
        pasted_name=gettext_lazy("Pasted records"),
        comes_again=True,
        later_sample=kinds.LaterSample(
            SAMPLE / "sites/paper-barn.csv", SAMPLE / "later/paper-barn-april.csv"
        ),
        takes_tables=True,
        needs=[things.TARGET],
        details_template=_DETAILS,
    )
)
LABELLED = kinds.register(
    kinds.FileKind(
        Kind.LABELLED.value,
        "extraction",
        "extraction:sources",
        "extraction.tasks.importers.LabelledImporter",
        needs=[things.TARGET],
        details_template=_DETAILS,
    )
)
ROWS = kinds.register(
    kinds.FileKind(
        Kind.ROWS.value,
        "extraction",
        "extraction:target",
        "extraction.tasks.target_rows.RowsImporter",
        pasted_name=gettext_lazy("Pasted rows"),
        takes_tables=True,
        needs=[things.TARGET],
        details_template=_DETAILS,
    )
)

#: The entries of release 0.1.0 that are undone, or whose file was never imported. They keep their words.
OLD_ENTRY = history_kinds.register(history_kinds.Kind("extraction.intake", gettext_lazy("Files"), ""))


def is_table(file: File) -> bool:
    """False for a CREATE TABLE or a Table Schema."""
    stream = open_upload(file.upload)
    if is_packed(stream):
        return True
    try:
        text = TextFile(stream, file.options.get("encoding", ""))
        return not schemas.holds_sql(text, file.name) and not read_descriptor(text, file.name, "")
    except UnreadableFile:
        return False


def recount(target: Target, user: User, file: File) -> None:
    """After the file has come or gone. Records keep their decisions either way."""
    for source in Source.objects.filter(holdings__file=file):
        _recount_sets(source)
    _settle_sites(target)
    file.details["sites"] = list(
        target.sites.filter(source__holdings__file=file).values_list("name", flat=True)
    )
    file.save(update_fields=["details"])
    jobs.refresh(target, user)


def _recount_sets(source: Source) -> None:
    """A set whose records stay keeps its revision, and so its parts of the table."""
    from labelwright.imports.holdings import there

    is_there, present = there(source), list(source.files().values_list("pk", flat=True))
    for record_set in source.record_sets.only("source", "file", "start", "total", "size", "revision"):
        own = is_there[record_set.start : record_set.start + record_set.total]
        # A record whose own file has gone is read as from another.
        files = [] if record_set.file_id in present else present
        found = int(own.sum()), zlib.crc32(own.tobytes() + str(files).encode()) >> 1
        if found != (record_set.size, record_set.revision):
            record_set.size, record_set.revision = found
            record_set.save(update_fields=["size", "revision"])


def _settle_sites(target: Target) -> None:
    """A site is there for as long as it has records. One that finds its name taken gets another."""
    target.sites.filter(live=True, source__size=0).update(live=False)
    taken = set(target.sites.filter(live=True).values_list("name", flat=True))
    for site_id, name in target.sites.filter(live=False, source__size__gt=0).values_list("id", "name"):
        free = free_name(name, taken)
        taken.add(free)
        Site.objects.filter(pk=site_id).update(name=free, live=True)
        target.all_sets.filter(site=site_id).update(name=free)


def free_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name[: LONGEST_SOURCE - 10]} ({number})" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name


def notes(file: File) -> list[str]:
    """What its import has to tell, beside the problems of its lines."""
    found = list(file.details.get("remarks", []))  # Release 0.1.0 stored them in words.
    if file.details.get("unused_labels"):
        found.append(_("Its labels were not used. To learn from them, add it as labelled records."))
    for site in file.details.get("to_look_at", []):
        found.append(_("%s is approved, so the rows are in the table, but its fields have changed.") % site)
    for site, new_fields in file.details.get("approved", []):
        found.append(_("%s is approved and its layout is the same, so the rows are in the table.") % site)
        if new_fields:
            text = ngettext(
                "%d rare field is new, and is left out until you reopen the site.",
                "%d rare fields are new, and are left out until you reopen the site.",
                new_fields,
            )
            found.append(text % new_fields)
    return found
