from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from labelwright.jobs import kinds
from labelwright.projects import workflows


class LabelingConfig(AppConfig):
    name = "labeling"

    def ready(self) -> None:
        """Importing a service registers its kinds of file and of history entry."""
        from labeling import relation, workflow
        from labeling.services import about, decisions, file_kinds, jobs, rules, setup, tables  # noqa: F401
        from labeling.services.erasing import clear_caches, forget
        from labelwright.projects import erasing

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
                    workflows.Tab(_("Files"), "labeling:tables", also=["imports:preview"]),
                    workflows.Tab(_("Your names"), "labeling:names"),
                    workflows.Tab(_("Approve"), "labeling:next"),
                ],
                front_page="labeling:tables",
                advanced="labeling:setup",
                load_sample=workflow.load_sample,
                summary=workflow.summary,
                relations=relation.relations_of,
                waiting=workflow.waiting,
                recipe="labeling.recipe.Recipes",
            )
        )
        kinds.register(jobs.NAME)
        kinds.register(jobs.INDEX)
        erasing.clearing_caches.connect(clear_caches)
        erasing.erased.connect(forget)
