from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from labelwright.jobs import kinds
from labelwright.projects.workflows import Tab, Workflow, register


class ExtractionConfig(AppConfig):
    name = "extraction"

    def ready(self) -> None:
        from extraction import workflow
        from extraction.services import approvals, jobs, sources  # noqa: F401
        from labelwright.projects import history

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
                    Tab(_("Sites"), "extraction:sites", "analyst"),
                    Tab(_("Sources"), "extraction:sources", "analyst"),
                    Tab(_("Target"), "extraction:target", "analyst"),
                    Tab(_("Rows"), "extraction:rows", "analyst"),
                    Tab(_("Quality"), "extraction:quality", "analyst"),
                ],
                load_sample=workflow.load_sample,
                summary=workflow.summary,
                relations=workflow.relations,
                waiting=workflow.waiting,
            )
        )
        for kind in (
            kinds.JobKind(
                jobs.READ,
                _("Importing"),
                "extraction.tasks.importing.read_intakes",
                part_function="extraction.tasks.importing.store_part",
                finish_function="extraction.tasks.importing.read_on",
            ),
            kinds.JobKind(jobs.MAP, _("Mapping"), "extraction.tasks.training.suggest", quick=True),
            kinds.JobKind(
                jobs.CHECK,
                _("Checking the rows"),
                "extraction.tasks.findings.check_rows",
                part_function="extraction.tasks.findings.check_part",
                finish_function="extraction.tasks.findings.finish_checking",
            ),
            kinds.JobKind(jobs.MEASURE, _("Measuring"), "extraction.tasks.training.measure"),
        ):
            kinds.register(kind)
        history.register_undo("extraction.intake", sources.undo)
        history.register_undo("extraction.remove", sources.undo, to_bin=True)
