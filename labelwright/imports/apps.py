from django.apps import AppConfig

from labelwright.jobs import kinds


class ImportsConfig(AppConfig):
    name = "labelwright.imports"

    def ready(self) -> None:
        from labelwright.imports import jobs, presence  # noqa: F401  It registers its kinds of history entry.

        kinds.register(jobs.IMPORT)
        kinds.register(jobs.COMPARE)
