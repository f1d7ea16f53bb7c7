from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.relation import relations
        from annotation.sample.loading import load_sample
        from annotation.selectors.overview import summary, waiting
        from annotation.services import amending, attributes, files, jobs, reviewing, settings  # noqa: F401
        from labelwright.jobs import kinds
        from labelwright.projects import workflows

        tabs = [
            workflows.Tab(_("Files"), "annotation:ads", also=["imports:preview"]),
            workflows.Tab(_("Attributes"), "annotation:attributes"),
            workflows.Tab(_("Tag"), "annotation:tag", "annotator"),
            workflows.Tab(_("Quality"), "annotation:quality", also=["annotation:review"]),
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
                front_page="annotation:tag",
                advanced="annotation:setup",
                load_sample=load_sample,
                summary=summary,
                relations=relations,
                waiting=waiting,
                recipe="annotation.recipe.Recipes",
                banner_template="annotation/unsent.html",
            )
        )
        for kind in jobs.KINDS:
            kinds.register(kind)
