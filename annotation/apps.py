from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.relation import relations
        from annotation.sample.loading import load_sample
        from annotation.selectors.overview import summary, waiting
        from annotation.services import attributes, files, jobs, reviewing, settings  # noqa: F401
        from labelwright.jobs import kinds
        from labelwright.projects import workflows

        tabs = [
            workflows.Tab(_("Tag"), "annotation:tag"),
            workflows.Tab(_("Quality"), "annotation:quality", "analyst"),
            workflows.Tab(_("Table"), "annotation:table", "analyst"),
            workflows.Tab(_("Review"), "annotation:review", "analyst"),
            workflows.Tab(_("Attributes"), "annotation:attributes", "analyst"),
            workflows.Tab(_("Ads"), "annotation:ads", "analyst"),
            workflows.Tab(_("Set-up"), "annotation:setup", "analyst"),
        ]
        workflows.register(
            workflows.Workflow(
                key=self.name,
                title=_("Tag ads"),
                description=_(
                    "Tag a few dozen ads or other short texts. A model extracts the rest into a table."
                ),
                sample_name=_("Homes to rent (sample)"),
                tabs=tabs,
                load_sample=load_sample,
                summary=summary,
                relations=relations,
                waiting=waiting,
                banner_template="annotation/unsent.html",
            )
        )
        for kind in jobs.KINDS:
            kinds.register(kind)
