from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from labelwright.jobs import kinds


class RelationsConfig(AppConfig):
    name = "labelwright.relations"

    def ready(self) -> None:
        from labelwright.projects import erasing
        from labelwright.relations import edits, history_kinds, samples  # noqa: F401  They register kinds.
        from labelwright.relations.models import JOB_KIND, REFRESH_JOB
        from labelwright.relations.parts import cache

        kinds.register(kinds.JobKind(JOB_KIND, _("Exporting"), "labelwright.relations.tasks.run_export"))
        kinds.register(
            kinds.JobKind(
                REFRESH_JOB,
                _("Making the table"),
                "labelwright.relations.parts.tasks.refresh",
                part_function="labelwright.relations.parts.tasks.take_steps",
                finish_function="labelwright.relations.parts.tasks.swap",
            )
        )
        erasing.clearing_caches.connect(cache.clear)
