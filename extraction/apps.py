from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from labelwright.jobs import kinds
from labelwright.projects.workflows import Tab, Workflow, register


class ExtractionConfig(AppConfig):
    name = "extraction"

    def ready(self) -> None:
        from extraction import workflow

        # Importing them registers their kinds of history entry and of file.
        from extraction.services import approvals, files, jobs, reshapes, sample, targets  # noqa: F401

        register(
            Workflow(
                key="extraction",
                title=_("Map records"),
                description=_(
                    "Give a target table, and records or saved pages from many sites. Each site's fields are "
                    "matched to its columns; you approve them and get one clean table."
                ),
                sample_name=_("Sample book shops"),
                tabs=[
                    Tab(_("Target"), "extraction:target"),
                    Tab(_("Files"), "extraction:sources", also=["imports:preview"]),
                    Tab(_("Approve"), "extraction:sites"),
                    Tab(_("Quality"), "extraction:quality"),
                ],
                front_page="extraction:sites",
                advanced="extraction:advanced",
                load_sample=sample.load,
                summary=workflow.summary,
                relations=workflow.relations,
                waiting=workflow.waiting,
                recipe="extraction.recipe.Recipes",
            )
        )
        for kind in (
            kinds.JobKind(jobs.MAP, _("Mapping"), "extraction.tasks.training.suggest", quick=True),
            kinds.JobKind(jobs.MEASURE, _("Measuring"), "extraction.tasks.training.measure"),
        ):
            kinds.register(kind)
