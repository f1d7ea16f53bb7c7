"""A later file is read as its source's last one was, where a person had to choose."""

from labelwright.errors import LabelwrightError
from labelwright.imports.importer import importer_of
from labelwright.imports.later.importer import LaterImporter
from labelwright.imports.later.recognising import Recognised, Recogniser
from labelwright.imports.models import File
from labelwright.later_files.reading_choices import inherited

_MOST_TRIED = 4


def inherit(file: File) -> None:
    """For a file that has just come. Choices that came with it stay."""
    importer = importer_of(file)
    if not isinstance(importer, LaterImporter):
        return
    earlier = [(each.reference, each.reading) for each in reversed(Recogniser(importer).offered)]
    if not earlier:
        return
    try:
        doubts = importer.preview().doubts
    except LabelwrightError:
        doubts = {}
    as_it_is = _recognised(file)
    tried = {str(options): options for _reference, own in earlier if (options := inherited(own, doubts))}
    for options in list(tried.values())[:_MOST_TRIED]:
        found = _recognised(file.read_with(options | file.options))
        theirs = [reference for reference, own in earlier if inherited(own, doubts) == options]
        if not (found and found.reference in theirs and found.match.likeness.is_alike):
            continue
        if not as_it_is or found.match.likeness >= as_it_is.match.likeness:
            file.options = options | file.options
            file.save(update_fields=["options"])
            return


def _recognised(file: File) -> Recognised | None:
    importer = importer_of(file)
    try:
        return Recogniser(importer).first() if isinstance(importer, LaterImporter) else None
    except LabelwrightError:
        return None
