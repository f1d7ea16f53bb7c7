"""This app's kinds of file."""

from pathlib import Path

from django.utils.translation import gettext_lazy as _

from labelwright.imports.kinds import FileKind, LaterSample, register

SAMPLE = Path(__file__).parent.parent / "sample"

TABLES = register(
    FileKind(
        "tables",
        "labeling",
        "labeling:tables",
        "labeling.tasks.importing.TableImporter",
        pasted_name=_("Pasted table"),
        accept_caption=_("Name the columns"),
        takes_turns=False,
        comes_again=True,
        later_sample=LaterSample(SAMPLE / "orders-march.csv", SAMPLE / "later/orders-april.csv"),
    )
)
DOCUMENTS = register(
    FileKind(
        "documents",
        "labeling",
        "labeling:setup",
        "labeling.tasks.documents.DocumentImporter",
        previewed=False,
    )
)
NAMES = register(
    FileKind(
        "names",
        "labeling",
        "labeling:names",
        "labeling.tasks.name_lists.NameListImporter",
        previewed=False,
        details_template="labeling/names.html",
    )
)
