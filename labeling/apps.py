from django.apps import AppConfig
from django.db.models.signals import pre_delete
from django.utils.translation import gettext_lazy as _

from labelwright.jobs import kinds
from labelwright.projects import workflows


class LabelingConfig(AppConfig):
    name = "labeling"

    def ready(self) -> None:
        from labeling import decisions, documents, relation, remembering, removal, setup, workflow
        from labelwright.projects import erasing, history

        workflows.register(
            workflows.Workflow(
                key="labeling",
                title=_("Name columns"),
                description=_(
                    "Upload tables that have no header. Each column gets ranked names; you approve them "
                    "and download the labelled table."
                ),
                sample_name=_("Sample tables"),
                tabs=[
                    workflows.Tab(_("Tables"), "labeling:tables", "analyst"),
                    workflows.Tab(_("Names and evidence"), "labeling:setup", "analyst"),
                ],
                load_sample=workflow.load_sample,
                summary=workflow.summary,
                relations=relation.relations_of,
                waiting=workflow.waiting,
            )
        )
        kinds.register(
            kinds.JobKind("labeling.import", _("Reading the table"), "labeling.importing.import_table")
        )
        kinds.register(kinds.JobKind("labeling.name", _("Finding names"), "labeling.tasks.name_table"))
        kinds.register(
            kinds.JobKind("labeling.index", _("Indexing the documents"), "labeling.documents.index")
        )
        history.register_undo("labeling.setup", setup.undo)
        history.register_undo("labeling.decide", decisions.undo)
        history.register_undo("labeling.add", removal.undo_addition)
        history.register_undo("labeling.remove", removal.undo_removal, to_bin=True)
        erasing.clearing_caches.connect(documents.clear_caches)
        pre_delete.connect(remembering.forget, sender="projects.Project")
