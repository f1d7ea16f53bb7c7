from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from labelwright.jobs import kinds
from labelwright.projects.workflows import Tab, Workflow, register


class ExtractionConfig(AppConfig):
    name = "extraction"

    def ready(self) -> None:
        from extraction import approvals, decisions, intakes, targets, upkeep, workflow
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
                upkeep.READ,
                _("Importing"),
                "extraction.reading.read_intakes",
                part_function="extraction.reading.store_part",
                finish_function="extraction.reading.read_on",
            ),
            kinds.JobKind(upkeep.MAP, _("Mapping"), "extraction.learning.propose", quick=True),
            kinds.JobKind(
                upkeep.CHECK,
                _("Checking the rows"),
                "extraction.findings.check_rows",
                part_function="extraction.findings.check_part",
                finish_function="extraction.findings.finish_checking",
            ),
            kinds.JobKind(upkeep.MEASURE, _("Measuring"), "extraction.learning.measure"),
        ):
            kinds.register(kind)
        history.register_undo("extraction.create", targets.undo_creation)
        history.register_undo("extraction.edit", targets.undo_edit)
        history.register_undo("extraction.intake", intakes.undo)
        history.register_undo("extraction.remove", intakes.undo, to_bin=True)
        history.register_undo("extraction.choose", decisions.undo_choice)
        history.register_undo("extraction.correct", decisions.undo_correction)
        history.register_undo("extraction.approve", approvals.undo_approval)
        history.register_undo("extraction.reopen", approvals.undo_reopening)
