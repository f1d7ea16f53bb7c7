from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from labelwright.jobs import kinds


class LinkingConfig(AppConfig):
    name = "labelwright.linking"

    def ready(self) -> None:
        from labelwright.linking import derived, services  # noqa: F401  It registers kinds of history entry.
        from labelwright.linking.models import JOB_KIND
        from labelwright.relations import catalogue

        catalogue.DERIVERS.append(derived.relations)
        kinds.register(kinds.JobKind(JOB_KIND, _("Linking"), "labelwright.linking.tasks.link"))
