"""This app's kinds of job."""

from django.utils.translation import gettext_lazy as _

from labelwright.jobs import kinds


def register() -> None:
    kinds.register(
        kinds.JobKind("labeling.import", _("Reading the table"), "labeling.tasks.importing.import_table")
    )
    kinds.register(kinds.JobKind("labeling.name", _("Finding names"), "labeling.tasks.naming.name_table"))
    kinds.register(
        kinds.JobKind("labeling.index", _("Indexing the documents"), "labeling.tasks.indexing.index")
    )
