from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from labelwright.jobs import kinds


class RelationsConfig(AppConfig):
    name = "labelwright.relations"

    def ready(self) -> None:
        from labelwright.relations import history_kinds  # noqa: F401  It registers them.
        from labelwright.relations.models import JOB_KIND

        kinds.register(kinds.JobKind(JOB_KIND, _("Exporting"), "labelwright.relations.tasks.run_export"))
